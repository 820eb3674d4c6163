#include "findings/rules.h"

#include <fmt/core.h>

#include "core/size.h"
#include "findings/network_rules.h"
#include "topology/machine.h"

namespace bytepath {
namespace {

// Firmware can be wrong by a factor of two, where it gives MHz for MT/s.
constexpr double estimate_tolerance = 3;

std::optional<Finding> above_ceiling(const std::string& what, double rate,
                                     const std::optional<Ceiling>& ceiling) {
  if (!ceiling || rate <= ceiling->bytes_per_second) return std::nullopt;
  const bool error = ceiling->certain || rate > estimate_tolerance * ceiling->bytes_per_second;
  return Finding{.id = "impossible",
                 .severity = error ? Severity::error : Severity::warning,
                 .evidence = fmt::format("{}{:.4g} GB/s is above the {}ceiling of {:.4g} GB/s ({})",
                                         what, rate / 1e9, ceiling->certain ? "" : "estimated ",
                                         ceiling->bytes_per_second / 1e9, ceiling->source),
                 .remedy =
                     "Either the clock or the ceiling is wrong. Check the ceiling's source against "
                     "`bytepath topology`; --dram declares the memory's."};
}

std::optional<Finding> impossible(const Result& result) {
  const auto& description = result.description;
  if (description.metric != Metric::bandwidth) return std::nullopt;
  auto worst = above_ceiling("", result.bytes_per_second(), description.ceiling);
  for (const auto& part : description.parts) {
    auto found = above_ceiling(part.name + ": ", part.pass_bytes / part.pass_seconds, part.ceiling);
    if (found && (!worst || found->severity > worst->severity)) worst = std::move(found);
  }
  return worst;
}

std::optional<Finding> fits_in_cache(const Result& result) {
  const auto& description = result.description;
  const auto needed = cache_multiple * description.cache_bytes;
  if (description.size_bytes >= needed) return std::nullopt;
  return Finding{
      .id = "fits-in-cache",
      .evidence = fmt::format("buffers of {} are under {} times the {} of cache in front of them",
                              format_size(description.size_bytes), cache_multiple,
                              format_size(description.cache_bytes)),
      .remedy =
          "Part of this figure is the cache's. For the memory's, use larger --sizes; if the "
          "size was automatic, give the process more memory."};
}

}  // namespace

std::vector<Finding> judge(const Result& result, const std::vector<Result>& earlier) {
  std::vector<Finding> findings;
  const auto keep = [&](std::optional<Finding> finding) {
    if (!finding) return;
    finding->benchmark = result.name;
    findings.push_back(std::move(*finding));
  };
  for (const auto rule : {impossible, fits_in_cache}) keep(rule(result));
  for (const auto rule : {slow_first_message, registration_cost, slow_parts}) keep(rule(result));
  keep(slow_fresh_buffers(result, earlier));
  return findings;
}

}  // namespace bytepath
