#pragma once

#include "gpu/runtime.h"

namespace bytepath::gpu {

// Lets `device` reach the memory of `peer` while it lives. Access that stayed on would use up the
// device's few peers and slow every later allocation. What was on before stays on.
class PeerAccess {
 public:
  PeerAccess(Runtime& runtime, int device, int peer)
      : runtime_(runtime),
        device_(device),
        peer_(peer),
        is_ours_(runtime.enable_peer_access(device, peer)) {}
  PeerAccess(const PeerAccess&) = delete;
  PeerAccess& operator=(const PeerAccess&) = delete;
  ~PeerAccess() {
    if (is_ours_) runtime_.disable_peer_access(device_, peer_);
  }

 private:
  Runtime& runtime_;
  int device_;
  int peer_;
  bool is_ours_;
};

}  // namespace bytepath::gpu
