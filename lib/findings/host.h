// One rank's host after a run: what the rules judge, and its entry in the result file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/component.h"
#include "core/json.h"
#include "gpu/device.h"
#include "rdma/port_errors.h"
#include "soak/timeline.h"
#include "topology/link_errors.h"
#include "topology/machine.h"
#include "topology/volume.h"

namespace bytepath {

struct PortState {
  rdma::Nic nic;
  rdma::PortErrors error_growth;
  std::vector<std::string> full_counters;  // that cannot grow any more
  PathErrors link_error_growth;

  bool is_active() const { return nic.problem.empty(); }
};

struct MpiState {
  std::string library;
  std::map<std::string, std::string> variables;
  std::optional<gpu::Device> gpu;  // that holds this rank's messages
};

// A program fills in the devices that it uses.
struct Host {
  Machine machine;
  gpu::SystemState gpu_system;
  std::optional<std::vector<PortState>> ports;
  std::optional<MpiState> mpi;
  std::vector<Volume> volumes;
  std::optional<soak::Timeline> soak;

  // None if there is no such GPU.
  const gpu::GpuState* gpu(int index) const;
  std::vector<PortState> active_ports() const;

  // What a finding can blame.
  Component itself() const;
  Component gpu_component(int index) const;
  Component nic_component(const rdma::Nic& nic) const;
  Component drive_component(const Drive& drive) const;
  Component memory_component(std::optional<int> node = std::nullopt) const;
  Component in_full(Component part) const;  // with all that this host knows of it
};

void to_json(Json& json, const Host& host);

}  // namespace bytepath
