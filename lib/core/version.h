#pragma once

namespace bytepath {

const char* version();

// The format of the result files that this version writes.
inline constexpr int result_format = 1;

}  // namespace bytepath
