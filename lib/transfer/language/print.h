// Tests as text: for files, for people and for benchmark names.
#pragma once

#include <string>

#include "transfer/inventory.h"
#include "transfer/transfer.h"

namespace bytepath {

// The line that parses back into this test on that cluster.
std::string line_of(const TransferList& test, const Cluster& cluster);

// "G0->G0->G1 x4 1048576", or "default" for a size of 0.
std::string expansion_of(const Transfer& transfer);

// "NUMA node 0: 512 MiB, GPU 1: 256 MiB". Every size is set.
std::string memory_of(const TransferList& test, const Cluster& cluster);

// "C0-G0-G0x4_G1-D1-C0x1", with each size after an @ where they differ. A long one is its start
// and a hash of the whole.
std::string name_of(const TransferList& test);

}  // namespace bytepath
