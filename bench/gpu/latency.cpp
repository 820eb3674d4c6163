// How long a program waits for one small copy.
#include "bench/gpu/gpu_program.h"

namespace bytepath {
namespace {

const GpuFamily latency([](GpuProgram& program) {
  const auto recipe = [&](const gpu::LinkCopy& copy) {
    return program.host_timed(copy, 0,
                              [&program, copy] { return make_latency(program.system(), copy); });
  };
  for (const Direction direction : both_directions) {
    program.add_link_copies({"copy_latency/" + name_of(direction), "", direction, {8, 4 * KiB}},
                            recipe);
  }
});

}  // namespace
}  // namespace bytepath
