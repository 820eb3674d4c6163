// What the rules share: reading facts, and wording numbers.
#pragma once

#include <fmt/format.h>

#include <string>

#include "core/result.h"
#include "core/size.h"

namespace bytepath {

// A shorter copy says more about latency than about its path.
inline constexpr std::size_t least_telling_bytes = MiB;

inline constexpr const char* peer_suspects =
    "Between devices, suspect the IOMMU and ACS, which send such traffic through the root complex: "
    "/sys/kernel/iommu_groups/*/type should say identity (iommu=pt), and `lspci -vvv` should show "
    "ACSCtl with ReqRedir- on each switch.";

template <class Value>
const Value* fact(const Facts& facts, const char* name) {
  const auto found = facts.find(name);
  return found == facts.end() ? nullptr : std::get_if<Value>(&found->second);
}

inline double rate_of(const Part& part) { return part.pass_bytes / part.pass_seconds; }

inline std::string rate_text(double bytes_per_second) {
  const double rate = bytes_per_second / 1e9;
  return rate >= 100 ? fmt::format("{:.0f} GB/s", rate) : fmt::format("{:.3g} GB/s", rate);
}

inline std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

// The figure that passes of this length give: a rate or a latency.
inline std::string figure_text(const Result& result, double pass_seconds) {
  if (result.description.metric == Metric::bandwidth)
    return rate_text(result.rate_of(pass_seconds));
  const double nanoseconds = pass_seconds * 1e9;
  return fmt::format("{:.{}f} ns", nanoseconds, nanoseconds < 10 ? 2 : nanoseconds < 1000 ? 1 : 0);
}

}  // namespace bytepath
