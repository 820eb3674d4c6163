#include <nlohmann/json.hpp>

#include "gpu/system.h"

namespace bytepath::gpu {
namespace {

const char* name_of(Interconnect link) {
  return link == Interconnect::pcie ? "pcie" : link == Interconnect::other ? "other" : "unknown";
}

Json or_null(std::optional<int> value) { return value ? Json(*value) : Json(); }

Json error_growth(const std::map<std::string, LinkErrors>& at_start, const std::string& root) {
  auto json = Json::array();
  for (const auto& [address, before] : at_start) {
    const auto now = read_link_errors(address, root);
    if (!now) continue;
    const LinkErrors grown = now->since(before);
    json.push_back({{"device", address},
                    {"correctable", grown.correctable},
                    {"nonfatal", grown.nonfatal},
                    {"fatal", grown.fatal}});
  }
  return json;
}

}  // namespace

// It asks the runtime nothing that can fail, since it also describes a run that lost its GPU.
void System::describe_host(Json& host) const {
  const Versions versions = runtime_.versions();
  host["gpu_runtime"] = {{"api", runtime_.capabilities().api},
                         {"version", versions.runtime},
                         {"driver", versions.driver}};
  for (const Gpu& gpu : gpus_) {
    const Device& device = gpu.device;
    host["gpus"].push_back(
        {{"index", device.index},
         {"name", device.name},
         {"architecture", device.architecture},
         {"uuid", device.uuid},
         {"pci_address", device.pci_address},
         {"node", gpu.pci_node < 0 ? Json() : Json(gpu.pci_node)},
         {"memory_node", or_null(device.memory_node)},
         {"memory_bytes", device.memory_bytes},
         {"cache_bytes", device.cache_bytes},
         {"compute_units", device.compute_units},
         {"memory_peak_GBps", device.memory_peak > 0 ? Json(device.memory_peak / 1e9) : Json()},
         {"host_link", name_of(device.host_link)},
         {"active_nvlinks", or_null(runtime_.telemetry(device.index).active_nvlinks)},
         {"links_under_load", gpu.links},
         {"link_error_growth", error_growth(gpu.errors_at_start, root_)}});
  }
}

}  // namespace bytepath::gpu
