// What share of its ceiling a healthy path reaches. None reaches all of it.
#pragma once

#include <optional>

#include "findings/name.h"

namespace bytepath {

enum class Medium { pcie, peer_pcie, gpu_memory, dram, port, gpu_to_port };

struct Norm {
  Medium medium = Medium::pcie;
  int low_percent = 0;
  int high_percent = 0;
  int alarm_percent = 0;  // well under what any healthy machine is known to give
};

// None where something other than the path sets the pace: one thread, pageable memory, a load.
std::optional<Norm> norm_of(const Name& name);

}  // namespace bytepath
