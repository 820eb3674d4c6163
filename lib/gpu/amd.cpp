#include "gpu/amd.h"

#include <map>

#include "core/error.h"
#include "core/files.h"
#include "core/numbers.h"
#include "core/size.h"
#include "core/text.h"

namespace bytepath::gpu {
namespace {

using Properties = std::map<std::string, std::uint64_t>;

// Lines of "name number".
Properties read_properties(const std::string& folder) {
  const std::string text = read_attribute(folder + "/properties");
  const auto fields = words(text);
  Properties properties;
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    properties[std::string(fields[i])] = to_number<std::uint64_t>(fields[i + 1]).value_or(0);
  }
  return properties;
}

// Without the function, in which the driver numbers a GPU's partitions.
std::string slot_of(Properties node) {
  const std::uint64_t location = node["location_id"];
  return fmt::format("{:04x}:{:02x}:{:02x}.", node["domain"], location >> 8, (location >> 3) & 31);
}

Interconnect host_link(const std::string& nodes, const std::string& pci_address) {
  constexpr std::uint64_t pcie_link_type = 2;
  for (const std::string& node : list_folder(nodes)) {
    Properties properties = read_properties(nodes + node);
    if (properties["simd_count"] == 0 || !pci_address.starts_with(slot_of(properties))) continue;
    const std::string links = nodes + node + "/io_links/";
    for (const std::string& name : list_folder(links)) {
      Properties link = read_properties(links + name);
      if (read_properties(nodes + std::to_string(link["node_to"]))["cpu_cores_count"] > 0) {
        return link["type"] == pcie_link_type ? Interconnect::pcie : Interconnect::other;
      }
    }
  }
  return Interconnect::unknown;
}

}  // namespace

void complete_amd_device(Device& device, const std::string& system_root) {
  // "gfx90a:sramecc+:xnack-"
  device.architecture = std::string(split(device.architecture, ':').front());
  const std::string& chip = device.architecture;
  if (chip.starts_with("gfx94") || chip.starts_with("gfx95")) {
    device.memory_peak *= 2;  // HBM3 moves four bits for each tick of the clock that is reported
    device.cache_bytes += 256 * MiB;
  } else if (chip != "gfx906" && chip != "gfx908" && chip != "gfx90a") {
    device.memory_peak = 0;           // the clock reported for GDDR does not give its data rate
    device.cache_bytes += 128 * MiB;  // the largest Infinity Cache of a Radeon
  }
  if (device.host_link == Interconnect::pcie) {
    device.host_link =
        host_link(system_root + "/sys/class/kfd/kfd/topology/nodes/", device.pci_address);
  }
}

}  // namespace bytepath::gpu
