// One direction alone, on the tuned kernels.
#include "bench/memory/memory_program.h"

namespace bytepath {
namespace {

const MemoryFamily read_write([](MemoryProgram& program) {
  for (const auto operation : {Operation::read, Operation::write}) {
    for (const auto& threads : program.threads_or({thread_setting(1), all_threads})) {
      for (const auto& size : program.sizes_or({automatic_size})) {
        const auto name = fmt::format("memory/{}{}{}", name_of(operation), threads.key, size.key);
        program.add(program.arrays(name, {.operation = operation}, size, threads));
      }
    }
  }
});

}  // namespace
}  // namespace bytepath
