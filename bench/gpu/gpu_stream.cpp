// STREAM's four kernels in device memory.
#include "bench/gpu/gpu_program.h"
#include "gpu/workloads/device_stream.h"

namespace bytepath {
namespace {

const GpuFamily gpu_stream([](GpuProgram& program) {
  for (const int gpu : program.gpus) {
    for (const auto operation :
         {Operation::copy, Operation::scale, Operation::add, Operation::triad}) {
      for (const Setting& size : program.sizes_or({automatic_size})) {
        const std::size_t bytes = program.device_bytes(gpu, size);
        program.add_named(
            fmt::format("gpu_stream/{}/gpu:{}{}", name_of(operation), gpu, size.key),
            {.check = [=,
                       &program] { check_device_stream(program.system(), gpu, operation, bytes); },
             .make =
                 [=, &program] {
                   return make_device_stream(program.system(), gpu, operation, bytes);
                 }},
            gpu == program.gpus.front() || operation == Operation::triad);
      }
    }
  }
});

}  // namespace
}  // namespace bytepath
