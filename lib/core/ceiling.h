#pragma once

#include <string>

namespace bytepath {

// The most that a path can carry, in the counting of the scenario that uses it.
struct Ceiling {
  double bytes_per_second = 0;
  bool certain = false;  // a link's rate on bare metal is; firmware's word or a formula is not
  std::string source;    // "8 channels of 3200 MT/s, declared"

  Ceiling scaled(double factor) const { return {bytes_per_second * factor, certain, source}; }
};

}  // namespace bytepath
