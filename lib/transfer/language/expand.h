// Wildcards meet the machine. Each is independent of the others, so they multiply; the sources
// change slowest, then the destinations, then the executor. An entry that leaves out a rank is
// repeated for every rank.
#pragma once

#include <vector>

#include "transfer/inventory.h"
#include "transfer/language/statement.h"

namespace bytepath::language {

// Valid transfers, whose size may be 0. They are counted before they are made. Throws a
// PlacedError.
TransferList expand(const std::vector<Entry>& entries, const Cluster& cluster);

}  // namespace bytepath::language
