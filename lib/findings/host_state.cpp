#include "findings/host_state.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/numbers.h"
#include "topology/machine_json.h"

namespace bytepath {
namespace {

// A key that is absent gives null, over which a loop runs no times.
const Json& member(const Json& object, const char* key) {
  static const Json null;
  return object.contains(key) ? object.at(key) : null;
}

PcieLink link_of(const Json& link) { return {link.at("GTps"), link.at("width")}; }

std::vector<PcieHop> hops_of(const Json& hops) {
  std::vector<PcieHop> all;
  for (const auto& hop : hops) {
    all.push_back({hop.at("device"), hop.at("port"), link_of(hop.at("link"))});
    if (!hop.at("possible").is_null()) all.back().possible = link_of(hop.at("possible"));
  }
  return all;
}

const Json& pci_device(const Json& entry, const Json& address) {
  for (const auto& device : entry.at("pci")) {
    if (device.at("address") == address) return device;
  }
  return member(Json(), "");
}

void add_errors(HostState& host, const std::string& place, const Json& counters) {
  for (const auto& [counter, count] : counters.items()) {
    if (count.is_number() && count > 0) host.errors.push_back({place, counter, count});
  }
}

void add_gpus(HostState& host, const Json& entry) {
  for (const auto& gpu : member(entry, "gpus")) {
    const auto name = fmt::format("GPU {}", gpu.at("index").get<int>());
    host.gpus.push_back({name, gpu.at("name"), hops_of(gpu.at("links_under_load"))});
    if (member(gpu, "node").is_number()) host.gpus.back().node = gpu.at("node");
    for (const auto& growth : gpu.at("link_error_growth")) {
      add_errors(host,
                 fmt::format("PCIe at {}, on the path of {}",
                             growth.at("device").get<std::string>(), name),
                 growth);
    }
  }
  if (host.gpus.empty()) return;
  const auto& id = member(pci_device(entry, entry.at("gpus").at(0).at("pci_address")), "id");
  for (const auto& device : entry.at("pci")) host.gpus_on_bus += device.at("id") == id ? 1 : 0;
}

void add_ports(HostState& host, const Json& entry) {
  for (const auto& nic : member(entry, "nics")) {
    const auto name =
        fmt::format("{}:{}", nic.at("device").get<std::string>(), nic.at("port").get<int>());
    add_errors(host, name, member(nic, "error_growth"));
    if (!nic.at("active").get<bool>()) continue;
    const auto& device = pci_device(entry, nic.at("pci_address"));
    host.ports.push_back({name, "", hops_of(member(device, "hops"))});
  }
}

}  // namespace

HostState host_state_of(const std::string& entry_json) {
  const auto entry = Json::parse(entry_json);
  HostState host{.name = entry.at("name"),
                 .is_virtual = entry.at("virtual"),
                 .cpus = parse_id_list(entry.at("cpuset").get<std::string>()).size(),
                 .total_cpus = entry.at("total_cpus")};
  const auto& limits = entry.at("limits");
  if (!limits.at("cpu_quota").is_null()) host.cpu_quota = limits.at("cpu_quota").get<double>();
  if (limits.at("locked_limit_binds").get<bool>()) {
    host.locked_bytes = limits.at("locked_bytes").get<std::size_t>();
  }
  for (const auto& node : entry.at("nodes")) {
    if (node.at("allowed") == false && node.at("memory_bytes") > 0 &&
        node.at("kind") != "GPUMemory") {
      host.closed_nodes.push_back(node.at("id"));
    }
  }
  add_gpus(host, entry);
  add_ports(host, entry);
  return host;
}

}  // namespace bytepath
