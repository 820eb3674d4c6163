#include "gpu/gate.h"

#include <atomic>

#include "core/error.h"

namespace bytepath::gpu {
namespace {

// A running kernel sees the host's writes only in coherent memory. Under CUDA all pinned memory is.
Memory flag_memory(const Runtime& runtime) {
  return runtime.capabilities().offers(Memory::pinned_coherent) ? Memory::pinned_coherent
                                                                : Memory::pinned;
}

}  // namespace

Gate::Gate(Runtime& runtime, int device)
    : runtime_(runtime),
      flags_(runtime, flag_memory(runtime), device, sizeof(GateFlags)),
      kernel_{reinterpret_cast<GateFlags*>(flags_.address_on(device)),
              gate_timeout_seconds * 1'000'000'000ULL} {}

volatile GateFlags& Gate::flags() const { return *reinterpret_cast<GateFlags*>(flags_.data()); }

void Gate::close(StreamHandle stream) {
  flags().open = 0;
  flags().expired = 0;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  runtime_.launch(stream, Grid{}, kernel_);
}

void Gate::open() noexcept {
  flags().open = 1;
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void Gate::check() const {
  std::atomic_thread_fence(std::memory_order_acquire);  // not before the stream's end was read
  if (flags().expired == 0) return;
  throw Failure(
      "the gate on GPU {} did not open within {} s, so the time is void; run without a profiler, "
      "a debugger, CUDA_LAUNCH_BLOCKING or AMD_SERIALIZE_KERNEL",
      flags_.device(), gate_timeout_seconds);
}

}  // namespace bytepath::gpu
