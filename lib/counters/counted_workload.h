// Adds the DRAM traffic of the whole machine during a workload's passes to its description:
//   counters  dram_GBps, dram_read_GBps, dram_write_GBps, dram_ratio, dram_counted_share and
//             dram_timed_share
//   parts     one of kind "socket" and one of kind "channel" for each that was counted
//   labels    counters:not-counted, counters:above-ceiling, counters:untimed-work
// The counters are read before and after each call of run, outside the workload's own clock.
#pragma once

#include <memory>

#include "core/workload.h"
#include "counters/plan.h"
#include "counters/traffic.h"

namespace bytepath {

struct MemoryCounters {
  CounterPlan plan;
  CounterReader read;
};

std::unique_ptr<Workload> with_counters(std::unique_ptr<Workload> workload,
                                        std::shared_ptr<const MemoryCounters> counters);

}  // namespace bytepath
