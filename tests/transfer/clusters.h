#pragma once

#include "transfer/inventory.h"

namespace bytepath {

// Ranks alike: two nodes of 8 CPUs, and GPUs that all reach each other, NIC i nearest GPU i.
inline Cluster make_cluster(int gpus, int nics, int ranks = 1) {
  Inventory inventory{.threads = {{0, 8}, {1, 8}}, .memory_nodes = {0, 1}};
  for (int gpu = 0; gpu < gpus; ++gpu) {
    auto& entry = inventory.gpus.emplace_back();
    entry.node = 2 * gpu / gpus;
    entry.compute_units = 40;
    for (int peer = 0; peer < gpus; ++peer) {
      if (peer != gpu) entry.peers.push_back(peer);
    }
    for (int step = 0; step < nics; ++step) entry.nearest_nics.push_back((gpu + step) % nics);
  }
  for (int nic = 0; nic < nics; ++nic) {
    inventory.nics.push_back({"nic", 2 * nic / nics, gpus == 0 ? -1 : nic % gpus});
  }
  return Cluster(ranks, inventory);
}

}  // namespace bytepath
