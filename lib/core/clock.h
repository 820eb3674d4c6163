#pragma once

#include <chrono>
#include <functional>

namespace bytepath {

// Seconds on the host's steady clock, counted from the first call so that a double keeps
// nanoseconds however long the machine has been up.
inline double steady_seconds() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

// For code whose tests bring their own time.
using Clock = std::function<double()>;

}  // namespace bytepath
