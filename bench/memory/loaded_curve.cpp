// Latency against bandwidth, for each mix of reads and writes. It runs only if a filter selects it.
#include "memory/loaded_curve.h"

#include "bench/memory/memory_program.h"
#include "memory/background_load.h"
#include "memory/capacity.h"
#include "topology/cpu_choice.h"

namespace bytepath {
namespace {

// Without --load-threads, every CPU beside the chase's core is a loader.
void add_curve(MemoryProgram& program, const Identity& identity, const Setting& size, Mix mix) {
  const Machine& machine = program.machine();
  const Placement placement{program.memory.pages, identity.memory_node};
  const LatencySpec chase{size.value.value_or(auto_size(machine, 2, placement)), placement,
                          spread_cpus(machine, identity.cpu_node).front(), true};
  const auto usable = load_cpus(machine, identity.cpu_node).size();
  for (const int count : program.load_counts(identity.cpu_node)) {
    if (count == 0 && program.load.counts.size() > 1) continue;
    const auto threads = count == 0 ? usable : static_cast<std::size_t>(count);
    const CurveSpec spec{chase, plan_load(machine, threads, placement, identity.cpu_node).cpus, mix,
                         program.latency.delays_ns};
    program.add({.identity = identity.with({LatencyOptions::key_of(mix), size.key,
                                            program.memory.pages_key(), LoadOptions::key(count)}),
                 .check = [&machine, spec] { check_curve(machine, spec); },
                 .make = [&machine, spec] { return make_curve_workload(machine, spec); },
                 .by_default = false,
                 .needs_extras = true,
                 .effort = Effort{.bytes = 2 * chase.bytes,
                                  .seconds = 0.2,
                                  .wall_ratio = static_cast<double>(spec.points())}});
  }
}

void add_curves(MemoryProgram& program, const Identity& identity) {
  for (const auto& size : program.sizes_or({automatic_size})) {
    for (const Mix mix : program.latency.mixes) add_curve(program, identity, size, mix);
  }
}

const MemoryFamily loaded_curve([](MemoryProgram& program) {
  Identity identity{.path = Path::dram, .operation = "loaded_curve", .family = "loaded_curve"};
  if (!program.has_node_flags()) return add_curves(program, identity);
  identity.path = Path::numa;
  for (const int cpu_node : program.cpu_nodes) {
    for (const int memory_node : program.memory_nodes) {
      identity.cpu_node = cpu_node;
      identity.memory_node = memory_node;
      add_curves(program, identity.with({end_key("cpu_node", cpu_node),
                                         end_key("memory_node", memory_node)}));
    }
  }
});

}  // namespace
}  // namespace bytepath
