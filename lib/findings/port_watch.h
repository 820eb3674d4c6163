#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/lists.h"
#include "findings/host.h"

namespace bytepath {

// Remembers the error counters of some ports and of their PCIe paths, to tell later how they grew.
class PortWatch {
 public:
  // `root` stands before /sys.
  explicit PortWatch(const std::vector<rdma::Nic>& nics = {}, std::string root = "")
      : root_(std::move(root)) {
    for (const auto& nic : nics) {
      at_start_.push_back(
          {nic, rdma::read_port_errors(nic, root_), read_path_errors(nic.pci_address, root_)});
    }
  }

  std::vector<PortState> states() const {
    return transformed(at_start_, [this](const Counts& start) {
      return PortState{start.nic, rdma::port_errors_since(start.of_port, start.nic, root_),
                       rdma::full_counters(start.of_port), path_errors_since(start.of_path, root_)};
    });
  }

 private:
  struct Counts {
    rdma::Nic nic;
    rdma::PortErrors of_port;
    PathErrors of_path;
  };

  std::string root_;
  std::vector<Counts> at_start_;
};

}  // namespace bytepath
