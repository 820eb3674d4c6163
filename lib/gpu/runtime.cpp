#include "gpu/runtime.h"

#include <algorithm>
#include <array>

namespace bytepath::gpu {

const char* memory_name(Memory memory) {
  static constexpr std::array names{
      "device",         "fine-grained device", "uncached device",     "managed",        "pinned",
      "write-combined", "coherent pinned",     "non-coherent pinned", "uncached pinned"};
  return names.at(static_cast<std::size_t>(memory));
}

bool Capabilities::offers(Memory kind) const { return std::ranges::count(memory, kind) > 0; }

}  // namespace bytepath::gpu
