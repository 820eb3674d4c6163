#pragma once

#include <memory>

#include "cpu/variant.h"
#include "topology/machine.h"
#include "transfer/back_end.h"

namespace bytepath {

// Host memory, and pinned threads on the tuned kernels. A node's CPUs are dealt out to its
// transfers in turn, and are shared only once there are more threads than CPUs.
std::unique_ptr<BackEnd> make_cpu_back_end(const Machine& machine, PinnedVariants variants);

}  // namespace bytepath
