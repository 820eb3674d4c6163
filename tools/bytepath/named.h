#pragma once

#include "core/error.h"

namespace bytepath {

// What `parse` returns. Its error becomes bad input, with the place put in front.
auto named(const char* place, const auto& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    throw BadInput("{}: {}", place, error.what());
  }
}

}  // namespace bytepath
