// Results and hosts with set figures.
#pragma once

#include <gmock/gmock.h>

#include <ostream>

#include "core/size.h"
#include "findings/rules.h"

namespace bytepath {

inline void PrintTo(const Finding& finding, std::ostream* out) {
  *out << name_of(finding.severity) << ' ' << finding.id << ' ' << finding.benchmark << ": "
       << finding.evidence;
}

// One sample at each rate, in GB/s.
inline Result sampled(const std::string& name, const std::vector<double>& rates,
                      std::size_t bytes = 256 * MiB) {
  Result result{.name = name + std::string(name_suffix),
                .description = {.size_bytes = bytes, .pass_bytes = bytes}};
  for (const double rate : rates) result.samples.push_back(static_cast<double>(bytes) / rate / 1e9);
  result.first_seconds = result.samples.front();
  return result;
}

inline Result steady(const std::string& name, double rate, double ceiling = 0,
                     std::size_t bytes = 256 * MiB) {
  auto result = sampled(name, std::vector(10, rate), bytes);
  if (ceiling > 0) result.description.ceiling = {ceiling * 1e9, true, "PCIe at card0"};
  return result;
}

inline PcieHop hop_at(const std::string& device, PcieLink link = {16, 16}) {
  return {device, "above " + device, link, PcieLink{16, 16}};
}

inline HostState whole_host(int gpus = 0) {
  HostState host{.name = "node1", .cpus = 64, .total_cpus = 64};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    const auto number = std::to_string(gpu);
    host.gpus.push_back({"GPU " + number, "A100", {hop_at("card" + number)}});
  }
  return host;
}

// Matches a list of exactly one finding.
inline auto only(const std::string& id, Severity severity, const std::string& evidence) {
  using namespace testing;
  return ElementsAre(AllOf(Field(&Finding::id, id), Field(&Finding::severity, severity),
                           Field(&Finding::evidence, HasSubstr(evidence)),
                           Field(&Finding::remedy, Not(IsEmpty()))));
}

inline auto nothing() { return testing::IsEmpty(); }

}  // namespace bytepath
