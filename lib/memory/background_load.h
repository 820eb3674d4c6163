// Runs memory readers beside another workload, and adds their rate to its result as `load_GBps`.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/workload.h"
#include "memory/capacity.h"

namespace bytepath {

struct LoadSpec {
  std::vector<int> cpus;  // none: no load
  std::size_t bytes = 0;  // of the array that they share out
  Placement placement;

  HostNeed need() const { return {bytes, cpus.empty() ? 0U : 1U, placement}; }
};

// The CPUs that readers may take, best first. The measuring thread keeps the first of spread_cpus
// and its SMT siblings, where a reader would contend for the core and not for memory.
std::vector<int> load_cpus(const Machine& machine, std::optional<int> cpu_node = std::nullopt);

// Throws BadInput if those are too few.
LoadSpec plan_load(const Machine& machine, std::size_t threads, Placement placement,
                   std::optional<int> cpu_node = std::nullopt);

std::unique_ptr<Workload> with_load(const Machine& machine, const LoadSpec& spec,
                                    std::unique_ptr<Workload> measured);

}  // namespace bytepath
