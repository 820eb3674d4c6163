// The loops that ordinary programs have: ordinary stores, the baseline instruction set, no hints.
#pragma once

#include <cstddef>

#include "cpu/operands.h"

namespace bytepath {

// Copy, scale, add or triad on doubles.
Kernel plain_kernel(Operation operation);

// mbw's three ways to copy.
Kernel memcpy_kernel();
Kernel word_copy_kernel();
Kernel block_copy_kernel(std::size_t block_bytes);

}  // namespace bytepath
