// What the rules use of one host's entry in the result file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "topology/pci.h"

namespace bytepath {

// A GPU, or an active RDMA port.
struct DeviceState {
  std::string name;  // "GPU 3", "mlx5_0:1"
  std::string model;
  std::vector<PcieHop> links;  // nearest the device first; a GPU's as they were under load
  int node = -1;
};

struct ErrorGrowth {
  std::string place;
  std::string counter;
  std::int64_t count = 0;
};

struct HostState {
  std::string name;
  bool is_virtual = false;
  std::size_t cpus = 0;  // that the process may use
  std::size_t total_cpus = 0;
  std::optional<double> cpu_quota;
  std::vector<int> closed_nodes;
  std::optional<std::size_t> locked_bytes;  // none if no limit binds the process
  std::vector<DeviceState> gpus;            // by index
  std::size_t gpus_on_bus = 0;              // of the same model, whether or not they are visible
  std::vector<DeviceState> ports;
  std::vector<ErrorGrowth> errors;

  bool holds_all_cpus_and_memory() const {
    return cpus >= total_cpus && !(cpu_quota && *cpu_quota < static_cast<double>(total_cpus)) &&
           closed_nodes.empty();
  }
};

HostState host_state_of(const std::string& entry_json);

}  // namespace bytepath
