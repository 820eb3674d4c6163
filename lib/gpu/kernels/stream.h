// The body of the STREAM kernels.
#pragma once

#include "gpu/kernels/thread.h"

namespace bytepath::gpu {

template <StreamOperation Operation>
BYTEPATH_DEVICE double stream_element(double x, double y, double scalar) {
  if (Operation == StreamOperation::scale) return scalar * x;
  if (Operation == StreamOperation::add) return x + y;
  if (Operation == StreamOperation::triad) return x + scalar * y;
  return x;
}

template <StreamOperation Operation, int Unroll>
BYTEPATH_DEVICE void stream_body(const StreamKernel& kernel, const Thread& thread) {
  constexpr bool reads_y = Operation == StreamOperation::add || Operation == StreamOperation::triad;
  using Pair = Pack<double>;
  const auto* xs = reinterpret_cast<const Pair*>(kernel.x);
  const auto* ys = reinterpret_cast<const Pair*>(kernel.y);
  auto* out = reinterpret_cast<Pair*>(kernel.out);

  for_each_tile<Unroll>(thread, kernel.count / Pair::size, [&](auto tile, std::size_t first) {
    constexpr int n = decltype(tile)::value;
    Pair x[n];
    Pair y[n] = {};
    BYTEPATH_UNROLL
    for (int k = 0; k < n; ++k) {
      x[k] = xs[first + k * thread.lanes];
      if (reads_y) y[k] = ys[first + k * thread.lanes];
    }
    BYTEPATH_UNROLL
    for (int k = 0; k < n; ++k) {
      out[first + k * thread.lanes] = {
          {stream_element<Operation>(x[k].at[0], y[k].at[0], kernel.scalar),
           stream_element<Operation>(x[k].at[1], y[k].at[1], kernel.scalar)}};
    }
  });
  if (kernel.count % Pair::size != 0 && thread.rank() == 0) {
    const std::size_t last = kernel.count - 1;
    kernel.out[last] =
        stream_element<Operation>(kernel.x[last], reads_y ? kernel.y[last] : 0, kernel.scalar);
  }
}

}  // namespace bytepath::gpu
