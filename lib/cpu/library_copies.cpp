// Apart from the plain loops, so that a test can show that their object file needs no memcpy.
#include <algorithm>
#include <cstring>

#include "cpu/plain_kernels.h"

namespace bytepath {

Kernel memcpy_kernel() { return block_copy_kernel(largest_size); }

Kernel block_copy_kernel(std::size_t block_bytes) {
  return [block_bytes](const Operands& operands, std::uint64_t passes) {
    for (; passes > 0; --passes) {
      for (std::size_t at = 0; at < operands.bytes; at += block_bytes) {
        std::memcpy(operands.out[0] + at, operands.in[0] + at,
                    std::min(block_bytes, operands.bytes - at));
      }
      end_of_pass();
    }
    return std::uint64_t{0};
  };
}

}  // namespace bytepath
