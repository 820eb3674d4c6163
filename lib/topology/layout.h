#pragma once

#include "topology/machine.h"

namespace bytepath {

// CPUs, nodes and caches from hwloc; of a loaded topology, its name and PCI devices too.
Machine read_layout();

}  // namespace bytepath
