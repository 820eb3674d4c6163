#include "tools/bytepath/survey/hardware.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/files.h"
#include "ranks/launcher.h"

namespace bytepath::survey {
namespace {

// A server's management controller is a display device too.
bool is_compute_gpu(const PciDevice& device) {
  constexpr unsigned nvidia = 0x10de;
  constexpr unsigned amd = 0x1002;
  return (device.vendor == nvidia || device.vendor == amd) &&
         (device.kind() == "GPU" || device.kind() == "accelerator");
}

}  // namespace

Hardware find_hardware(const std::string& root) {
  Hardware hardware{.machine = discover_machine(root),
                    .inside_launcher = launched_ranks().has_value()};
  hardware.has_gpu = std::ranges::any_of(hardware.machine.pci, is_compute_gpu);
  for (const auto& device : list_folder(root + "/sys/class/infiniband")) {
    const auto ports = fmt::format("{}/sys/class/infiniband/{}/ports", root, device);
    for (const auto& number : list_folder(ports)) {
      const auto state = read_attribute(fmt::format("{}/{}/state", ports, number));
      hardware.ports.push_back({device, number, state.ends_with(" ACTIVE")});
    }
  }
  return hardware;
}

}  // namespace bytepath::survey
