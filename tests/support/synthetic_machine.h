#pragma once

#include <cstdlib>

#include "topology/machine.h"

namespace bytepath {

// The machine that hwloc makes of a description such as "package:2 [numa] l3:2 core:4 pu:2".
inline Machine synthetic_machine(const char* description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  auto machine = discover_machine();
  unsetenv("HWLOC_SYNTHETIC");
  return machine;
}

// This machine's CPUs in turn, so that a test may have more threads than there are.
inline std::vector<int> any_cpus(std::size_t count) {
  static const auto usable = discover_machine().cpu_ids();
  std::vector<int> cpus(count);
  for (std::size_t i = 0; i < count; ++i) cpus[i] = usable[i % usable.size()];
  return cpus;
}

}  // namespace bytepath
