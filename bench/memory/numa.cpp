// Every node with CPUs against every node with memory, which holds all the buffers.
#include "bench/memory/memory_program.h"

namespace bytepath {
namespace {

const MemoryFamily numa([](MemoryProgram& program) {
  for (const int cpu_node : program.cpu_nodes) {
    for (const int memory_node : program.memory_nodes) {
      for (const auto& size : program.sizes_or({automatic_size})) {
        const auto pair =
            fmt::format("/cpu_node:{}/memory_node:{}{}", cpu_node, memory_node, size.key);
        program.add_chases("numa/latency" + pair, size, cpu_node, memory_node);
      }
    }
  }
});

}  // namespace
}  // namespace bytepath
