// How much CPU time the process wanted and did not get.
#pragma once

#include <string>

#include "core/result.h"

namespace bytepath {

// Totals in seconds, of which only differences mean anything. What the kernel does not keep is 0.
struct CpuTimes {
  double running = 0;  // this process's threads
  double waiting = 0;
  double throttled = 0;     // its cgroup
  double machine_busy = 0;  // all CPUs
  double machine_stolen = 0;
};

CpuTimes read_cpu_times(const std::string& root = "");

// Losses too short for the kernel's clock ticks to tell apart from chance count as none.
Disturbance disturbance_between(const CpuTimes& before, const CpuTimes& after);

}  // namespace bytepath
