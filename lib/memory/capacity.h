// How much host memory to take, and whether it is there. Past a cgroup's or a node's limit the
// kernel lets a mapping succeed and kills the process at first touch, so this is asked beforehand.
#pragma once

#include <cstddef>
#include <vector>

#include "memory/placement.h"

namespace bytepath {

struct HostNeed {
  std::size_t bytes = 0;  // of one buffer
  std::size_t buffers = 1;
  Placement placement;
};

// What `size:auto` means: the first power of two from 256 MiB on that is 4 times all last-level
// caches, halved until the arrays take at most half of the memory that the process may have.
std::size_t auto_size(const Machine& machine, std::size_t arrays, Placement placement = {});

// Throws BadInput, naming the limit, unless all of them fit at once beside so many threads.
void check_fits(const Machine& machine, const std::vector<HostNeed>& needs,
                std::size_t threads = 1);

}  // namespace bytepath
