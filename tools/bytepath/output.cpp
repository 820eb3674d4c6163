#include "tools/bytepath/output.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "core/error.h"

namespace bytepath {

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0) return;
  if (errno == EPIPE) std::_Exit(static_cast<int>(Status::failed));
  throw Failure("cannot write the output: {}", system_message(errno));
}

}  // namespace bytepath
