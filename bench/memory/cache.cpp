// Read bandwidth against size, which shows each level of cache as a step.
#include "bench/memory/memory_program.h"

namespace bytepath {
namespace {

const MemoryFamily cache([](MemoryProgram& program) {
  for (const auto& threads : program.threads_or({thread_setting(1)})) {
    for (const auto& size : program.sweep_sizes()) {
      const auto name = "cache/read" + size.key + (threads.value == 1U ? "" : threads.key);
      auto scenario = program.arrays(name, {.operation = Operation::read}, size, threads);
      scenario.sweeps_caches = true;
      program.add(std::move(scenario));
    }
  }
});

}  // namespace
}  // namespace bytepath
