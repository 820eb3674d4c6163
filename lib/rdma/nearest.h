#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "rdma/nic.h"
#include "topology/pci.h"

namespace bytepath::rdma {

// For each GPU, the places of the usable NICs in the list, nearest first: behind the same PCIe
// switches, then on the same NUMA node, then the faster. GPUs that are equally near to several
// NICs take them in turn.
std::vector<std::vector<std::size_t>> nics_by_distance(
    const std::vector<PciDevice>& devices, const std::vector<std::string>& gpu_addresses,
    const std::vector<Nic>& nics);

}  // namespace bytepath::rdma
