#include "findings/norms.h"

namespace bytepath {

std::optional<Norm> norm_of(const Name& name) {
  for (const char* handicap : {"load", "host_node", "depth"}) {
    if (name.keys.contains(handicap)) return std::nullopt;
  }
  for (const std::string direction : {"h2d", "d2h"}) {
    for (const char* memory : {"/pinned", "/registered", "/write_combined"}) {
      if (!name.is(direction + memory)) continue;
      return name.value("engine") == "dma" ? Norm{Medium::pcie, 75, 92, 60}
                                           : Norm{Medium::pcie, 50, 90, 35};
    }
  }
  if (name.is("duplex")) return Norm{Medium::pcie, 55, 90, 35};
  if (name.is("peer/push") || name.is("peer/pull")) return Norm{Medium::peer_pcie, 55, 90, 35};
  if (name.is("gpu_stream") || name.is("d2d")) return Norm{Medium::gpu_memory, 70, 93, 45};
  if (name.value("threads") == "all" &&
      (name.value("kernel") == "tuned" || name.is("memory/read"))) {
    return Norm{Medium::dram, 60, 90, 35};
  }
  if ((name.is("rdma/write") || name.is("rdma/read")) && name.value("buffer") == "warm") {
    return Norm{name.value("buffers") == "gpu" ? Medium::gpu_to_port : Medium::port, 85, 98, 60};
  }
  if (name.is("rdma/rails")) return Norm{Medium::gpu_to_port, 80, 98, 45};
  return std::nullopt;
}

}  // namespace bytepath
