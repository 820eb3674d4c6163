#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "core/error.h"

namespace bytepath::gpu {

// What a driver would reject, deadlock on or race on.
inline void demand(bool holds, const char* rule) {
  if (!holds) throw Failure("misuse of the GPU double: {}", rule);
}

// The same where nothing may be thrown.
inline void demand_or_die(bool holds, const char* rule) noexcept {
  if (holds) return;
  std::fprintf(stderr, "misuse of the GPU double: %s\n", rule);
  std::abort();
}

}  // namespace bytepath::gpu
