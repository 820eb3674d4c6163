// Rules that hold the GPUs of one host against each other.
#include <algorithm>

#include "core/numbers.h"
#include "core/text.h"
#include "findings/evidence.h"
#include "findings/norms.h"
#include "findings/run_view.h"

namespace bytepath {
namespace {

constexpr double contended_share = 0.75;
constexpr double lagging_share = 0.8;

const DeviceState* gpu_state(const RunView& run, int gpu) {
  const bool known = !run.hosts.empty() && gpu < std::ssize(run.hosts.front().gpus);
  return known ? &run.hosts.front().gpus[gpu] : nullptr;
}

// The links that cannot carry all that the GPUs behind them reach alone.
std::vector<std::string> overbooked_links(const RunView& run, const std::map<int, double>& alone) {
  struct Demand {
    PcieLink link;
    std::vector<int> gpus;
    double rate = 0;
  };
  std::map<std::string, Demand> demands;
  for (const auto& [gpu, rate] : alone) {
    const auto* state = gpu_state(run, gpu);
    if (state == nullptr) continue;
    for (const auto& hop : state->links) {
      if (hop.link.bytes_per_second() < rate) continue;  // a hypervisor's invention
      auto& demand = demands.try_emplace(hop.device, Demand{hop.link}).first->second;
      demand.gpus.push_back(gpu);
      demand.rate += rate;
    }
  }
  std::vector<std::string> links;
  for (const auto& [address, demand] : demands) {
    if (demand.gpus.size() < 2 || demand.rate <= demand.link.bytes_per_second()) continue;
    links.push_back(fmt::format("GPUs {} share {} at {}", format_id_list(demand.gpus),
                                demand.link.text(), address));
  }
  return links;
}

// What each GPU of a concurrent copy reaches by itself; empty unless that is known of all.
std::map<int, double> rates_alone(const RunView& run, const Name& name, const Figure& figure) {
  const auto* gpus = fact<std::string>(figure.last->description.facts, "gpus");
  if (gpus == nullptr) return {};
  Name single = name.without("gpus");
  single.kind = name.is("multi_gpu/host_to_all") ? "h2d/pinned" : "d2h/pinned";
  std::map<int, double> rates;
  for (const int gpu : parse_id_list(*gpus)) {
    const auto* alone = run.find(single.with("gpu", std::to_string(gpu)));
    if (alone == nullptr) return {};
    rates[gpu] = alone->rate;
  }
  return rates;
}

struct Member {
  std::vector<int> gpus;  // one, or the two of a pair
  const Figure* figure;
};

// Over PCIe, two GPUs below one switch, or on one socket, are nearer than others by design.
std::string nearness(const RunView& run, const std::vector<int>& gpus) {
  const auto* one = gpus.size() == 2 ? gpu_state(run, gpus[0]) : nullptr;
  const auto* other = one ? gpu_state(run, gpus[1]) : nullptr;
  if (!other) return "";
  const auto shared = std::ranges::count_if(one->links, [&](const PcieHop& hop) {
    return std::ranges::count(other->links, hop.device, &PcieHop::device) > 0;
  });
  return fmt::format("{} links shared, one node: {}", shared, one->node == other->node);
}

// Benchmarks that differ only in their GPUs, which are of the same model and linked in one way.
std::vector<std::vector<Member>> groups_of_peers(const RunView& run) {
  std::map<std::pair<Name, std::string>, std::vector<Member>> groups;
  for (const auto& [name, figure] : run.figures) {
    if (name.is("rdma") || !norm_of(name) || !figure.is_telling()) continue;
    Member member{.figure = &figure};
    Name common = name;
    std::string likeness;
    for (const char* key : {"gpu", "from_gpu", "to_gpu"}) {
      const auto gpu = name.number(key);
      if (!gpu) continue;
      member.gpus.push_back(*gpu);
      common = common.without(key);
      if (const auto* state = gpu_state(run, *gpu)) likeness += "/" + state->model;
    }
    const bool over_pcie = name.is("peer") && figure.last->description.ceiling;
    if (over_pcie) likeness += nearness(run, member.gpus);
    if (!member.gpus.empty()) groups[{common, likeness}].push_back(member);
  }
  std::vector<std::vector<Member>> all;
  all.reserve(groups.size());
  for (auto& [key, members] : groups) all.push_back(std::move(members));
  return all;
}

std::vector<int> gpus_in_all(const std::vector<Member>& members) {
  auto common = members.front().gpus;
  for (const auto& member : members) {
    std::erase_if(common, [&](int gpu) { return std::ranges::count(member.gpus, gpu) == 0; });
  }
  return common;
}

Finding lagging_gpu(const Member& member, double usual) {
  const double rate = member.figure->rate;
  return {
      .id = "outlier",
      .benchmark = member.figure->benchmark(),
      .evidence = fmt::format("GPU {} gives {}, {} of the {} that its peers give", member.gpus[0],
                              rate_text(rate), percent_text(rate / usual), rate_text(usual)),
      .remedy =
          "Compare its link, clocks and temperature with theirs, and look for another process on "
          "it. Swapping two cards tells the card from its slot."};
}

// Where the slow pairs have no GPU in common, the wiring has near and far pairs by design.
std::optional<Finding> lagging_pairs(const std::vector<Member>& slow, double usual) {
  const auto common = gpus_in_all(slow);
  if (common.empty()) return std::nullopt;
  const auto& worst =
      *std::ranges::min_element(slow, {}, [](auto& one) { return one.figure->rate; });
  const auto who = common.size() == 1
                       ? fmt::format("{} pairs with GPU {} give", slow.size(), common[0])
                       : fmt::format("the pair of GPUs {} and {} gives", common[0], common[1]);
  Finding finding{
      .id = "outlier",
      .benchmark = worst.figure->benchmark(),
      .evidence = fmt::format("{} as little as {}, where others give {}", who,
                              rate_text(worst.figure->rate), rate_text(usual)),
      .remedy = fmt::format(
          "Check that all its links are up (nvidia-smi nvlink -s, rocm-smi --showtopo). {}",
          peer_suspects)};
  for (const auto& member : slow) finding.also_concerns.push_back(member.figure->benchmark());
  return finding;
}

}  // namespace

Findings shared_link(const RunView& run) {
  Findings findings;
  for (const auto& [name, figure] : run.figures) {
    if (!name.is("multi_gpu/host_to_all") && !name.is("multi_gpu/all_to_host")) continue;
    const auto alone = rates_alone(run, name, figure);
    if (alone.size() < 2 || !figure.is_telling()) continue;
    // All move the same bytes, so without any contention the slowest sets the pace.
    double slowest = alone.begin()->second;
    for (const auto& [gpu, rate] : alone) slowest = std::min(slowest, rate);
    const double uncontended = slowest * static_cast<double>(alone.size());
    if (figure.rate >= contended_share * uncontended) continue;
    const auto links = overbooked_links(run, alone);
    findings.push_back(
        {"shared-link", Severity::note, figure.benchmark(),
         fmt::format("{} GPUs at once get {} each, and {} or more alone; {}", alone.size(),
                     rate_text(figure.rate / static_cast<double>(alone.size())), rate_text(slowest),
                     links.empty()
                         ? "no visible link explains it, so they share host memory, a root "
                           "complex or a hidden switch"
                         : join(links, "; ")),
         "Plan with the figure for all at once. Give a job that needs only some GPUs those that "
         "share nothing, or stagger their copies."});
  }
  return findings;
}

Findings gpu_outliers(const RunView& run) {
  Findings findings;
  for (auto& members : groups_of_peers(run)) {
    std::ranges::sort(members, {}, [](const Member& member) { return member.figure->rate; });
    // One slow GPU in four is in half of all pairs, so their median could be a slow one.
    const bool are_pairs = members.front().gpus.size() == 2;
    const double usual = members[members.size() * (are_pairs ? 3 : 2) / 4].figure->rate;
    std::erase_if(members, [&](auto& one) { return one.figure->rate >= lagging_share * usual; });
    if (members.empty()) continue;
    if (!are_pairs) {
      for (const auto& member : members) findings.push_back(lagging_gpu(member, usual));
    } else if (auto finding = lagging_pairs(members, usual)) {
      findings.push_back(std::move(*finding));
    }
  }
  return findings;
}

}  // namespace bytepath
