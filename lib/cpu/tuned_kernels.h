// Vector kernels, compiled for each instruction set and chosen when the program runs. They take
// any length. Pointers need only the alignment of an element; reads and copies need none.
#pragma once

#include <string>

#include "cpu/operands.h"
#include "cpu/variant.h"

namespace bytepath {

Kernel tuned_kernel(Operation operation, const Variant& variant);

bool can_run(const Variant& variant, Operation operation);

// The one in use: "AVX2", "AVX3" (AVX-512), "NEON", "SVE", ...
std::string instruction_set();

}  // namespace bytepath
