// The body of the kernel that holds a stream back.
#pragma once

#include "gpu/kernels/thread.h"

namespace bytepath::gpu {

template <class Nanoseconds>
BYTEPATH_DEVICE void gate_body(const GateKernel& kernel, Nanoseconds now) {
  const std::uint64_t start = now();
  while (kernel.flags->open == 0) {
    if (now() - start > kernel.timeout_ns) {
      kernel.flags->expired = 1;
      return;
    }
  }
}

}  // namespace bytepath::gpu
