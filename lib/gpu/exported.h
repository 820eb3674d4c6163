#pragma once

#include <unistd.h>

#include <cstddef>

#include "core/error.h"
#include "core/size.h"
#include "gpu/buffer.h"
#include "memory/gpu_export.h"

namespace bytepath::gpu {

// A buffer for a NIC is a multiple of this, and so a whole number of any host's pages.
inline constexpr std::size_t export_unit = 64 * KiB;

// Device memory as a dma-buf, or why it is none.
class Exported {
 public:
  Exported(Runtime& runtime, const Buffer& buffer) {
    try {
      const DmaBuf made = runtime.export_dma_buf(buffer.device(), buffer.data(), buffer.size());
      export_ = {made.descriptor, made.offset};
    } catch (const Error& error) {
      export_.why_no_dma_buf = error.what();
    }
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    if (export_.dma_buf >= 0) close(export_.dma_buf);
  }

  GpuExport from(std::size_t offset) const {
    return {export_.dma_buf, export_.offset + offset, export_.why_no_dma_buf};
  }

 private:
  GpuExport export_;
};

}  // namespace bytepath::gpu
