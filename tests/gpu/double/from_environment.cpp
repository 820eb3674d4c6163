// Makes the double a program's runtime. BYTEPATH_DOUBLE holds its settings.
#include <cstdlib>

#include "gpu/double/double.h"

namespace bytepath::gpu {

Runtime& runtime() {
  const char* settings = std::getenv("BYTEPATH_DOUBLE");
  static Double instance(settings != nullptr ? settings : "");
  return instance;
}

}  // namespace bytepath::gpu
