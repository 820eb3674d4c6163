#include "findings/network_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "findings/evidence.h"

namespace bytepath {
namespace {

constexpr double markedly_slower = 1.3;
constexpr double slow_part_share = 0.8;
constexpr double large_registration_share = 0.25;
constexpr std::size_t parts_named = 4;

const char* first_use_cause(const Result& result) {
  return std::ranges::count(result.description.labels, "path:network") != 0
             ? "between hosts that is, as a rule, the library registering the buffer with the NIC"
             : "on one host no NIC is involved, so that is pinning or mapping pages, and cold "
               "caches";
}

constexpr const char* first_use_remedy =
    "An application gets the warm figure only from buffers that it has sent before. Keep message "
    "buffers in a pool and do not unmap them, leave the library's registration cache on "
    "(UCX_RCACHE_ENABLE, mpi_leave_pinned), and use huge pages for large ones.";

double median_rate(const Result& result) { return result.rate_of(quantile(result.samples, 0.5)); }

const Result* sibling(const Result& fresh, const char* key, const std::vector<Result>& earlier) {
  constexpr std::string_view own_key = "buffer:fresh";
  std::string name = fresh.name;
  if (name.find(own_key) == std::string::npos) return nullptr;
  name.replace(name.find(own_key), own_key.size(), key);
  const auto found = std::find_if(earlier.rbegin(), earlier.rend(),
                                  [&](const Result& other) { return other.name == name; });
  return found == earlier.rend() ? nullptr : &*found;
}

// The sender or receiver that is in every one of several slow pairs, if there is one.
std::string common_end(const std::vector<const Part*>& slow) {
  std::map<std::string, std::size_t> counts;
  for (const Part* part : slow) {
    for (const char* end : {"from", "to"}) {
      if (const auto* host = fact<std::string>(part->facts, end)) ++counts[*host];
    }
  }
  std::erase_if(counts, [&](const auto& entry) { return entry.second < slow.size(); });
  return counts.size() == 1 ? fmt::format("; {} is in all of them", counts.begin()->first) : "";
}

}  // namespace

std::optional<Finding> slow_first_message(const Result& result) {
  const auto& description = result.description;
  const auto* reused = fact<double>(description.facts, "reused_message_seconds");
  if (reused == nullptr || description.metric != Metric::bandwidth ||
      description.size_bytes < least_telling_bytes ||
      result.first_seconds < markedly_slower * *reused) {
    return std::nullopt;
  }
  return Finding{
      .id = "cold-start",
      .severity = Severity::note,
      .evidence = fmt::format("the first message ran at {:.3g} GB/s, and a later single one from "
                              "the same buffer at {:.3g}; {}",
                              result.rate_of(result.first_seconds) / 1e9,
                              result.rate_of(*reused) / 1e9, first_use_cause(result)),
      .remedy = first_use_remedy};
}

std::optional<Finding> slow_fresh_buffers(const Result& result,
                                          const std::vector<Result>& earlier) {
  if (result.description.metric != Metric::bandwidth ||
      result.description.size_bytes < least_telling_bytes) {
    return std::nullopt;
  }
  const Result* warm = sibling(result, "buffer:warm", earlier);
  const Result* rotating = sibling(result, "buffer:rotating", earlier);
  if (warm == nullptr || rotating == nullptr) return std::nullopt;
  const double fresh = median_rate(result);
  const double reused = median_rate(*warm);
  if (reused < markedly_slower * fresh) return std::nullopt;
  // Rotating buffers are as cold as fresh ones, but known to the library.
  const double known = median_rate(*rotating);
  const bool first_use = 1 / fresh - 1 / known > 1 / known - 1 / reused;
  return Finding{
      .id = first_use ? "cold-start" : "fits-in-cache",
      .severity = Severity::note,
      .evidence =
          fmt::format("{:.3g} GB/s warm, {:.3g} rotating, {:.3g} fresh: most of the loss {}",
                      reused / 1e9, known / 1e9, fresh / 1e9,
                      first_use ? fmt::format("is first use; {}", first_use_cause(result))
                                : "comes with leaving the caches, not with first use"),
      .remedy = first_use ? first_use_remedy
                          : "The warm figure is that of one buffer in a cache. For data that is "
                            "not, plan with the rotating one."};
}

std::optional<Finding> registration_cost(const Result& result) {
  const auto* share = fact<double>(result.description.facts, "registration_share");
  if (share == nullptr || *share < large_registration_share) return std::nullopt;
  return Finding{
      .id = "allocation-cost",
      .severity = Severity::note,
      .evidence =
          fmt::format("registering the two buffers takes {:.0f}% of the time", *share * 100),
      .remedy =
          "Register buffers once and reuse them; copy small messages into registered memory."};
}

std::optional<Finding> slow_parts(const Result& result) {
  const auto& parts = result.description.parts;
  if (!result.description.facts.contains("parts_are_alike") || parts.size() < 2)
    return std::nullopt;
  std::vector<double> rates(parts.size());
  std::ranges::transform(parts, rates.begin(), rate_of);
  // One slow host in four is in half of all pairs, so the median could be a slow one.
  const double usual = quantile(rates, 0.75);
  std::vector<const Part*> slow;
  for (const Part& part : parts) {
    if (rate_of(part) < slow_part_share * usual) slow.push_back(&part);
  }
  if (slow.empty()) return std::nullopt;
  std::ranges::sort(slow, {}, [](const Part* part) { return rate_of(*part); });
  std::vector<std::string> named(std::min(slow.size(), parts_named));
  for (std::size_t i = 0; i < named.size(); ++i) {
    named[i] = fmt::format("{} at {:.3g}", slow[i]->name, rate_of(*slow[i]) / 1e9);
  }
  const std::string& kind = parts.front().kind;
  return Finding{
      .id = "outlier",
      .evidence = fmt::format("{} of {} {}s fall well short of the usual {:.3g} GB/s: {}{}{}",
                              slow.size(), parts.size(), kind, usual / 1e9, join(named, ", "),
                              slow.size() > named.size() ? ", ..." : "", common_end(slow)),
      .remedy =
          fmt::format("Check the cable, the port's rate and error counters, and the PCIe links "
                      "(`bytepath topology`) of what the slow ones share.{}",
                      kind == "rail" ? std::string(" ") + peer_suspects : "")};
}

}  // namespace bytepath
