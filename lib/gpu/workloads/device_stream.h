// STREAM in device memory. As in STREAM, a pass counts its reads and its writes.
#pragma once

#include <memory>

#include "cpu/operands.h"
#include "gpu/system.h"

namespace bytepath::gpu {

// What `size:auto` means in device memory: the first power of two from 1 GiB on that is 8 times
// the cache, halved until three arrays take at most half of the memory.
std::size_t auto_size(const Device& device);

// Throws BadInput unless the arrays are whole doubles and fit.
void check_device_stream(const System& system, int gpu, Operation operation, std::size_t bytes);

// The operation is copy, scale, add or triad.
std::unique_ptr<Workload> make_device_stream(System& system, int gpu, Operation operation,
                                             std::size_t bytes);

}  // namespace bytepath::gpu
