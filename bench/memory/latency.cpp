// The latency of a dependent load against size, alone or beside memory readers.
#include "bench/memory/memory_program.h"

namespace bytepath {
namespace {

const MemoryFamily latency([](MemoryProgram& program) {
  for (const auto& size : program.sweep_sizes()) program.add_chases("latency" + size.key, size);
});

}  // namespace
}  // namespace bytepath
