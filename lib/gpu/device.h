// A GPU as plain data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "topology/link_errors.h"
#include "topology/pci.h"

namespace bytepath::gpu {

// What lies between two ends.
enum class Interconnect { unknown, pcie, other };

struct Device {
  int index = 0;
  std::string name;
  std::string architecture;  // "sm_90", "gfx90a"
  std::string uuid;
  std::string pci_address;  // as sysfs spells it: "0000:3b:00.0"
  std::size_t memory_bytes = 0;
  std::size_t cache_bytes = 0;  // all that stands in front of the memory
  int compute_units = 1;
  double memory_peak = 0;  // bytes a second, reads plus writes, from clock and bus; 0 if unknown
  Interconnect host_link = Interconnect::unknown;
  bool is_integrated = false;      // part of the processor, whose memory it uses
  bool can_prefetch = false;       // managed memory moves on request
  bool has_watchdog = false;       // it ends long kernels, as where it drives a display
  std::optional<int> memory_node;  // the NUMA node that is this GPU's memory
};

// What a management library knows at this moment; nothing where there is none.
struct Telemetry {
  std::optional<int> active_nvlinks;
  std::vector<std::string> throttle_reasons;
};

// One link that is not PCIe.
struct FabricLink {
  enum class End { unknown, gpu, fabric_switch, host };

  std::string kind;  // "NVLink", "xGMI" or "C2C"
  bool is_up = true;
  double bytes_per_second = 0;  // one way; 0 if unknown
  End end = End::unknown;
  std::string peer_address;  // of the GPU at its end
};

// What the driver says of a GPU's condition. It takes longer to read than Telemetry.
struct Health {
  std::string firmware;  // the VBIOS
  std::string serial;
  std::string driver;        // of the kernel: "570.133.20"
  bool is_module = false;    // its model comes only on boards that link all their GPUs
  bool is_isolated = false;  // a partition, a virtual GPU or a confidential one
  std::vector<FabricLink> links;
  std::map<std::string, std::int64_t> link_errors;  // by counter, over all links
  std::optional<std::int64_t> uncorrected_errors;   // of its memory, since the driver started
  bool has_no_spare_rows = false;                   // a bad row of memory could not be replaced
};

// A GPU as a run has seen it.
struct GpuState {
  Device device;
  std::optional<int> node;
  std::vector<PcieHop> links;  // nearest first, each in its fastest state under load
  PathErrors error_growth;
  std::optional<int> active_nvlinks;
  Health health;                           // its link errors count from the start of the run
  std::set<std::string> throttle_reasons;  // all that were seen
  std::vector<int> unreachable_peers;      // the other GPUs to which it has no peer access
};

struct SystemState {
  std::string api;
  std::string runtime_version;
  std::string driver_version;
  std::vector<GpuState> gpus;  // by index
};

}  // namespace bytepath::gpu
