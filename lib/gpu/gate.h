// A kernel that holds a stream back until the host has queued a whole batch, so that the cost of
// queueing stays out of the time. While it is closed the host must not wait for a device: no
// pageable copy, no allocation, no first launch of a kernel, and no more than the queue holds.
#pragma once

#include "gpu/buffer.h"

namespace bytepath::gpu {

inline constexpr int most_gated_operations = 16;  // copies and kernels, on one stream
inline constexpr int gate_timeout_seconds = 10;

class Gate {
 public:
  Gate(Runtime& runtime, int device);

  // The stream's earlier gate must have ended.
  void close(StreamHandle stream);
  void open() noexcept;

  // Once the stream is done: throws a Failure if the device gave up waiting.
  void check() const;

 private:
  volatile GateFlags& flags() const;

  Runtime& runtime_;
  Buffer flags_;
  GateKernel kernel_;
};

}  // namespace bytepath::gpu
