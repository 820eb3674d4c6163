#pragma once

#include <cstdint>
#include <string>

namespace bytepath {

// How a NIC may reach a buffer that lies on a GPU.
struct GpuExport {
  int dma_buf =
      -1;  // a descriptor that is open as long as the buffer lives, if the driver gives one
  std::uint64_t offset = 0;
  std::string why_no_dma_buf;
};

}  // namespace bytepath
