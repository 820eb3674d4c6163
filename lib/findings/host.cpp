#include "findings/host.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/lists.h"
#include "findings/cards.h"
#include "topology/machine_json.h"

namespace bytepath {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json fabric_json(const gpu::FabricLink& link) {
  constexpr std::array ends{"unknown", "gpu", "switch", "host"};
  return {{"kind", link.kind},
          {"up", link.is_up},
          {"GBps", link.bytes_per_second > 0 ? Json(link.bytes_per_second / 1e9) : Json()},
          {"to", ends.at(static_cast<std::size_t>(link.end))},
          {"peer", text_or_null(link.peer_address)}};
}

Json growth_json(const PathErrors& growth) {
  auto all = Json::array();
  for (const auto& [address, grown] : growth) {
    Json entry = {{"device", address}};
    for (const auto& [counter, count] : grown.by_name()) entry[counter] = count;
    all.push_back(entry);
  }
  return all;
}

Json gpu_json(const gpu::GpuState& state, bool is_virtual) {
  const gpu::Device& device = state.device;
  return {{"index", device.index},
          {"name", device.name},
          {"architecture", device.architecture},
          {"uuid", device.uuid},
          {"serial", text_or_null(state.health.serial)},
          {"firmware", text_or_null(state.health.firmware)},
          {"driver", text_or_null(state.health.driver)},
          {"pci_address", device.pci_address},
          {"node", or_null(state.node)},
          {"memory_node", or_null(device.memory_node)},
          {"memory_bytes", device.memory_bytes},
          {"cache_bytes", device.cache_bytes},
          {"compute_units", device.compute_units},
          {"memory_peak_GBps", device.memory_peak > 0 ? Json(device.memory_peak / 1e9) : Json()},
          {"host_link", device.host_link == gpu::Interconnect::pcie    ? "pcie"
                        : device.host_link == gpu::Interconnect::other ? "other"
                                                                       : "unknown"},
          {"integrated", device.is_integrated},
          {"active_nvlinks", or_null(state.active_nvlinks)},
          {"fabric_links", transformed(state.health.links, fabric_json)},
          {"fabric_error_growth", state.health.link_errors},
          {"uncorrected_ecc_errors", or_null(state.health.uncorrected_errors)},
          {"links_under_load", hops_json(state.links, is_virtual)},
          {"link_error_growth", growth_json(state.error_growth)}};
}

Json port_json(const PortState& port) {
  const rdma::Nic& nic = port.nic;
  return {{"device", nic.device},
          {"port", nic.port},
          {"active", port.is_active()},
          {"link_layer", nic.ethernet ? "Ethernet" : "InfiniBand"},
          {"GBps", nic.bytes_per_second / 1e9},
          {"mtu_bytes", nic.mtu_bytes},
          {"firmware", nic.firmware},
          {"error_growth", port.error_growth},
          {"link_error_growth", growth_json(port.link_error_growth)},
          {"pci_address", nic.pci_address},
          {"node", or_null(nic.node)}};
}

Json volume_json(const Volume& volume, bool is_virtual) {
  const auto drive_json = [&](const Drive& drive) {
    return Json{{"name", drive.name},
                {"model", text_or_null(drive.model)},
                {"serial", text_or_null(drive.serial)},
                {"pci_address", text_or_null(drive.pci_address)},
                {"links_under_load", hops_json(drive.links, is_virtual)},
                {"link_error_growth", growth_json(drive.error_growth)}};
  };
  return {{"path", volume.path},
          {"file_system", volume.file_system},
          {"device", volume.device},
          {"layers", volume.layers},
          {"in_ram", volume.is_ram},
          {"text", volume.text()},
          {"drives", transformed(volume.drives, drive_json)}};
}

Json mpi_json(const MpiState& mpi) {
  Json json = {{"library", mpi.library}, {"variables", mpi.variables}};
  if (mpi.gpu) {
    json["gpu"] = {{"index", mpi.gpu->index},
                   {"name", mpi.gpu->name},
                   {"uuid", mpi.gpu->uuid},
                   {"pci_address", mpi.gpu->pci_address}};
  }
  return json;
}

}  // namespace

const gpu::GpuState* Host::gpu(int index) const {
  return index < std::ssize(gpu_system.gpus) ? &gpu_system.gpus[index] : nullptr;
}

std::vector<PortState> Host::active_ports() const {
  auto active = ports.value_or(std::vector<PortState>());
  std::erase_if(active, [](const PortState& port) { return !port.is_active(); });
  return active;
}

Component Host::itself() const {
  return {Component::Kind::host, "host " + machine.host_name, machine.host_name};
}

Component Host::gpu_component(int index) const {
  const auto* state = gpu(index);
  const gpu::Device device = state ? state->device : gpu::Device();
  return {Component::Kind::gpu, fmt::format("GPU {}", index),        machine.host_name,
          device.pci_address,   machine.slot_of(device.pci_address), device.uuid};
}

Component Host::nic_component(const rdma::Nic& nic) const {
  return {Component::Kind::nic, nic.name(), machine.host_name, nic.pci_address,
          machine.slot_of(nic.pci_address)};
}

Component Host::drive_component(const Drive& drive) const {
  return {Component::Kind::drive,
          "drive " + drive.name,
          machine.host_name,
          drive.pci_address,
          machine.slot_of(drive.pci_address),
          drive.serial};
}

Component Host::memory_component(std::optional<int> node) const {
  return {Component::Kind::memory,
          node ? fmt::format("the memory of node {}", *node) : "the memory", machine.host_name};
}

Component Host::in_full(Component part) const {
  if (part.host != machine.host_name) return part;
  for (const auto& state : gpu_system.gpus) {
    const Component known = gpu_component(state.device.index);
    if (known.name == part.name && known.pci_address == part.pci_address) return known;
  }
  for (const auto& port : active_ports()) {
    if (part.kind == Component::Kind::nic && port.nic.name() == part.name)
      return nic_component(port.nic);
  }
  for (const Drive& drive : drives_of(*this)) {
    if (const Component known = drive_component(drive); known.name == part.name) return known;
  }
  part.slot = machine.slot_of(part.pci_address);
  return part;
}

void to_json(Json& json, const Host& host) {
  json = host.machine;
  if (host.soak) json["soak"] = *host.soak;
  if (const auto& system = host.gpu_system; !system.gpus.empty()) {
    json["gpu_runtime"] = {{"api", system.api},
                           {"version", system.runtime_version},
                           {"driver", system.driver_version}};
    for (const auto& gpu : system.gpus) {
      json["gpus"].push_back(gpu_json(gpu, host.machine.is_virtual));
    }
  }
  if (host.ports) {
    json["nics"] = Json::array();
    for (const auto& port : *host.ports) json["nics"].push_back(port_json(port));
  }
  for (const Volume& volume : host.volumes) {
    json["storage"].push_back(volume_json(volume, host.machine.is_virtual));
  }
  if (host.mpi) json["mpi"] = mpi_json(*host.mpi);
}

}  // namespace bytepath
