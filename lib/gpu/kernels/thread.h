// A kernel's body is a function of its arguments and a Thread. No body knows a warp size, shares
// memory or waits for another thread, so the host can run the same code one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/kernels/arguments.h"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BYTEPATH_DEVICE __device__ __forceinline__
#define BYTEPATH_UNROLL _Pragma("unroll")
#else
#define BYTEPATH_DEVICE inline
#define BYTEPATH_UNROLL
#endif

namespace bytepath::gpu {

struct Thread {
  unsigned block;
  unsigned blocks;
  unsigned lane;  // within the block
  unsigned lanes;

  BYTEPATH_DEVICE std::size_t rank() const { return std::size_t{block} * lanes + lane; }
  BYTEPATH_DEVICE std::size_t count() const { return std::size_t{blocks} * lanes; }
};

// Loaded and stored by one instruction.
template <class Element, std::size_t Bytes = vector_bytes>
struct alignas(Bytes) Pack {
  static constexpr int size = Bytes / sizeof(Element);
  Element at[size];
};

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

// Deals `count` items out in tiles of Unroll x lanes, one to a block, so that neighbouring threads
// touch neighbouring addresses. visit(Constant<N>, first) handles the N items first + k * lanes.
template <int Unroll, class Visit>
BYTEPATH_DEVICE void for_each_tile(const Thread& thread, std::size_t count, Visit visit) {
  const std::size_t tile = std::size_t{thread.lanes} * Unroll;
  std::size_t start = thread.block * tile;
  for (; start + tile <= count; start += thread.blocks * tile) {
    visit(Constant<Unroll>{}, start + thread.lane);
  }
  // Only the block that holds the last, partial tile is still below the count.
  for (std::size_t item = start + thread.lane; item < count; item += thread.lanes) {
    visit(Constant<1>{}, item);
  }
}

}  // namespace bytepath::gpu
