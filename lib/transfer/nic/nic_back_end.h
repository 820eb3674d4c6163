// Executors I and N: RDMA writes from the source's rank, or reads from the destination's. Their
// numbers count a rank's active ports in the order of their PCI addresses, or of settings.devices.
// Sub-executors are queue pairs, each of which takes an equal run of the bytes.
#pragma once

#include <memory>

#include "rdma/settings.h"
#include "transfer/back_end.h"

namespace bytepath {

// In a build without RDMA it has no NICs, and says so.
std::unique_ptr<BackEnd> make_nic_back_end(const Machine& machine, Ranks& ranks,
                                           const rdma::Settings& settings = {});

}  // namespace bytepath
