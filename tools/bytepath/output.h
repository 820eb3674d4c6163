#pragma once

#include <string>

namespace bytepath {

// Writes to standard output at once. Throws a Failure if it cannot, and ends the process quietly
// with that status if the reader has gone.
void print(const std::string& text);

}  // namespace bytepath
