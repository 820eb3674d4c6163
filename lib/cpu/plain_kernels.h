// The loops that ordinary programs have: ordinary stores, the baseline instruction set, no hints.
#pragma once

#include <cstddef>

#include "core/size.h"
#include "cpu/operands.h"

namespace bytepath {

// Copy, scale, add or triad on doubles.
Kernel plain_kernel(Operation operation);

inline constexpr std::size_t mbw_block_bytes = 256 * KiB;

// mbw's three ways to copy.
Kernel memcpy_kernel();
Kernel word_copy_kernel();
Kernel block_copy_kernel(std::size_t block_bytes);

}  // namespace bytepath
