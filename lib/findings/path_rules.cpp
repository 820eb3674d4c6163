// Rules that hold a figure against its ceiling, or against a sibling that differs in one thing.
#include <algorithm>

#include "findings/evidence.h"
#include "findings/norms.h"
#include "findings/run_view.h"

namespace bytepath {
namespace {

// What starting a transfer may cost, which a short one cannot earn back.
constexpr double start_seconds = 10e-6;
constexpr double much_faster = 1.3;
constexpr double remote_share = 0.8;

std::string remedy_for(Medium medium) {
  constexpr const char* port =
      "Check that the NIC's PCIe link can carry the port's rate (`bytepath topology`), and the "
      "MTU, flow control and other traffic on the way.";
  switch (medium) {
    case Medium::pcie:
      return "Look for a narrower link that the device does not show (a riser, a switch, or the "
             "host under a virtual machine), a small MaxPayload in `lspci -vvv`, an IOMMU that "
             "translates (try iommu=pt), and too few memory modules.";
    case Medium::peer_pcie:
      return std::string(peer_suspects) + " GPUs on different sockets are slow by design.";
    case Medium::gpu_memory:
      return "Check the GPU's memory clock and temperature, and that no other process uses it.";
    case Medium::dram:
      return "Check that every channel has a module and that firmware interleaves them. A CPU with "
             "few cores cannot fill its channels.";
    case Medium::port:
      return port;
    case Medium::gpu_to_port:
      break;
  }
  return fmt::format("{} {}", peer_suspects, port);
}

bool ceiling_applies(const RunView& run, Medium medium, const Description& description) {
  // A guest, or a job on a few cores, has only a share of the memory that firmware describes.
  if (medium == Medium::dram) {
    return std::ranges::all_of(run.hosts, [](const HostState& host) {
      return !host.is_virtual && host.holds_all_cpus_and_memory();
    });
  }
  // Software RDMA, and an adapter's loopback, are not bound to reach the port's rate.
  return medium != Medium::port || description.ceiling->certain;
}

// "That is the rate of a x4 link", where the path is one PCIe link's.
std::string lanes_text(const RunView& run, const Name& name, const Figure& figure,
                       const Norm& norm) {
  const auto gpu = name.number("gpu");
  if (norm.medium != Medium::pcie || name.is("duplex") || !gpu || run.hosts.empty() ||
      *gpu >= std::ssize(run.hosts.front().gpus)) {
    return "";
  }
  const auto& links = run.hosts.front().gpus[*gpu].links;
  const auto slowest = std::ranges::find_if(links, [&](const PcieHop& hop) {
    return figure.last->description.ceiling->source.ends_with(hop.device);
  });
  if (slowest == links.end()) return "";
  PcieLink link = slowest->link;
  for (link.width /= 2; link.width > 0; link.width /= 2) {
    const double share = figure.best_rate / link.bytes_per_second();
    if (share > 0.65 && share < 1) return fmt::format("; it is what x{} would give", link.width);
  }
  return "";
}

// Where one kind of buffer is much slower than another.
std::optional<Finding> gap(const char* id, const Figure& slow, const Figure* fast, const char* what,
                           const char* remedy) {
  if (fast == nullptr || !slow.is_telling() || fast->rate < much_faster * slow.rate) {
    return std::nullopt;
  }
  return Finding{id, Severity::note, slow.benchmark(),
                 fmt::format("{}; {} {}, {:.1f} times as much", rate_text(slow.rate), what,
                             rate_text(fast->rate), fast->rate / slow.rate),
                 remedy};
}

std::optional<Finding> buffer_cost(const RunView& run, const Name& name, const Figure& figure) {
  if (name.is("h2d/pageable") || name.is("d2h/pageable")) {
    return gap(
        "pageable-gap", figure, run.find(name.with_variant("pinned")), "pinned memory gives",
        "Allocate with cudaMallocHost or hipHostMalloc, or register the buffer once. The "
        "staged benchmarks show what a small pinned ring gives data that must stay pageable.");
  }
  if (name.is("h2d/allocating") || name.is("d2h/allocating")) {
    return gap("allocation-cost", figure, run.find(name.with_variant("pageable")),
               "reusing the buffer gives",
               "Allocate the destination once and copy into it, or take it from a pool.");
  }
  if (name.is("rdma") && name.value("buffer") == "fresh") {
    return gap("cold-start", figure, run.find(name.with("buffer", "warm")),
               "a buffer that is registered already gives",
               "Register buffers once and reuse them; copy small messages into registered memory.");
  }
  return std::nullopt;
}

}  // namespace

// By the best sample, since other work can only slow a path down.
Findings below_ceiling(const RunView& run) {
  Findings findings;
  for (const auto& [name, figure] : run.figures) {
    const auto& description = figure.last->description;
    const auto norm = norm_of(name);
    if (!norm || !description.ceiling || !figure.is_telling() ||
        !ceiling_applies(run, norm->medium, description)) {
      continue;
    }
    const double ceiling = description.ceiling->bytes_per_second;
    const double shortest = static_cast<double>(description.pass_bytes) / ceiling;
    const double reachable = figure.last->rate_of(shortest + start_seconds);
    if (100 * figure.best_rate >= norm->alarm_percent * reachable) continue;
    findings.push_back({.id = "below-ceiling",
                        .benchmark = figure.benchmark(),
                        .evidence = fmt::format(
                            "at best {}, which is {} of {} ({}) where {} to {}% is normal{}",
                            rate_text(figure.best_rate), percent_text(figure.best_rate / ceiling),
                            rate_text(ceiling), description.ceiling->source, norm->low_percent,
                            norm->high_percent, lanes_text(run, name, figure, *norm)),
                        .remedy = remedy_for(norm->medium)});
  }
  return findings;
}

Findings buffer_costs(const RunView& run) {
  Findings findings;
  for (const auto& [name, figure] : run.figures) {
    if (auto finding = buffer_cost(run, name, figure)) findings.push_back(std::move(*finding));
  }
  return findings;
}

Findings remote_numa(const RunView& run) {
  // A GPU's nearest node is taken to be its fastest.
  std::map<Name, Name> best_placed;
  for (const auto& [name, figure] : run.figures) {
    if (!name.keys.contains("host_node")) continue;
    auto& best = best_placed.try_emplace(name.without("host_node"), name).first->second;
    if (figure.rate > run.find(best)->rate) best = name;
  }
  Findings findings;
  for (const auto& [name, figure] : run.figures) {
    if (!name.is("numa") && !name.keys.contains("host_node")) continue;
    const char* key = name.is("numa") ? "memory_node" : "host_node";
    const Name near = name.is("numa") ? name.with(key, name.value("cpu_node"))
                                      : best_placed.at(name.without(key));
    const Figure* local = run.find(near);
    if (local == nullptr || !figure.is_telling() || figure.rate >= remote_share * local->rate) {
      continue;
    }
    findings.push_back(
        {"remote-numa", Severity::note, figure.benchmark(),
         fmt::format("{} with memory of node {}, {} of the {} with that of node {}",
                     rate_text(figure.rate), name.value(key),
                     percent_text(figure.rate / local->rate), rate_text(local->rate),
                     near.value(key)),
         "Keep threads, devices and their buffers on one node: numactl "
         "--cpunodebind=N --membind=N, or first touch by the thread that uses the data."});
  }
  return findings;
}

}  // namespace bytepath
