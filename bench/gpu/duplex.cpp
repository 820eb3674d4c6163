// Both directions between the host and one GPU at once.
#include "bench/gpu/gpu_program.h"

namespace bytepath {
namespace {

const GpuFamily duplex([](GpuProgram& program) {
  for (const auto engine : both_engines) {
    const auto recipe = [&](const gpu::LinkCopy& upload) {
      gpu::LinkCopy download = upload;
      download.direction = Direction::d2h;
      return program.transfers({copy_by(engine, MemoryKind::pinned, upload),
                                copy_by(engine, MemoryKind::pinned, download)});
    };
    program.add_link_copies({.name = "duplex/pinned" + engine_key(engine)}, recipe);
  }
});

}  // namespace
}  // namespace bytepath
