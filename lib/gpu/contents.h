// A Pattern in a Buffer. The host makes and checks the bytes, piece by piece, so that no kernel
// vouches for a kernel.
#pragma once

#include <string_view>

#include "gpu/buffer.h"
#include "memory/pattern.h"

namespace bytepath::gpu {

void fill(Buffer& buffer, const Pattern& pattern);
void poison(Buffer& buffer, const Pattern& pattern);

// Throws a Failure that holds `name`, the first bad offset and both values.
void verify(const Buffer& buffer, const Pattern& pattern, std::string_view name);

}  // namespace bytepath::gpu
