#include "core/version.h"

namespace bytepath {

const char* version() { return BYTEPATH_VERSION; }

}  // namespace bytepath
