#include "gpu/double/pci_tree.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/error.h"

namespace bytepath::gpu {
namespace {

namespace fs = std::filesystem;

void write(const std::string& folder, const std::string& name, const std::string& line) {
  std::ofstream(folder + "/" + name) << line << '\n';
}

void write_link(const std::string& folder, const std::string& which, double speed, double width) {
  write(folder, which + "_link_speed", fmt::format("{:.1f} GT/s PCIe", speed));
  write(folder, which + "_link_width", fmt::format("{}", width));
}

void write_errors(const std::string& folder, double correctable) {
  write(folder, "aer_dev_correctable",
        fmt::format("RxErr 0\nBadTLP {0:.0f}\nTOTAL_ERR_COR {0:.0f}", correctable));
  write(folder, "aer_dev_nonfatal", "Undefined 0\nTOTAL_ERR_NONFATAL 0");
  write(folder, "aer_dev_fatal", "Undefined 0\nTOTAL_ERR_FATAL 0");
}

}  // namespace

PciTree::PciTree(const Settings& settings) : settings_(settings), states_(settings.gpus.size()) {}

PciTree::~PciTree() {
  if (!root_.empty()) fs::remove_all(root_);
}

const std::string& PciTree::root() {
  if (root_.empty()) {
    root_ = fs::temp_directory_path() / "bytepath-double-XXXXXX";
    if (mkdtemp(root_.data()) == nullptr) throw Failure("cannot make {}", root_);
    fs::create_directories(root_ + "/sys/bus/pci/devices");
    for (int gpu = 0; gpu < std::ssize(states_); ++gpu) write_gpu(gpu);
  }
  return root_;
}

std::string PciTree::address_of(int gpu) const {
  return fmt::format("0000:{:02x}:00.0", 0xa0 + gpu);
}

void PciTree::write_gpu(int gpu) {
  const GpuSettings& set = settings_.gpus[gpu];
  std::string folder = root_ + "/sys/devices/pci0000:00";
  const auto descend = [&](const std::string& address, const char* device_class) {
    folder += "/" + address;
    if (!fs::create_directories(folder)) return;
    fs::create_symlink(folder, root_ + "/sys/bus/pci/devices/" + address);
    write(folder, "class", device_class);
    write(folder, "vendor", "0x1234");
    write(folder, "device", "0x0001");
    write(folder, "numa_node", fmt::format("{}", set.node));
    write_link(folder, "max", set.slot_speed, set.slot_width);
    write_link(folder, "current", set.slot_speed, set.slot_width);
    write_errors(folder, 0);
  };
  const char* bridge = "0x060400";
  const int group = gpu / settings_.gpus_per_link;
  descend(fmt::format("0000:00:{:02x}.0", 1 + group), bridge);
  if (settings_.gpus_per_link > 1) {
    descend(fmt::format("0000:{:02x}:00.0", 0x10 + 2 * group), bridge);
    if (set.uplink_width != 0) write_link(folder, "current", set.slot_speed, set.uplink_width);
    descend(fmt::format("0000:{:02x}:{:02x}.0", 0x11 + 2 * group, gpu), bridge);
  }
  states_[gpu].port_folder = folder;
  descend(address_of(gpu), "0x030200");
  states_[gpu].folder = folder;
  write(folder, "vendor", settings_.vendor == "amd" ? "0x1002" : "0x10de");
  write_link(folder, "max", set.max_speed, set.max_width);
  write_state(gpu);
}

void PciTree::write_state(int gpu) const {
  const State& state = states_[gpu];
  if (state.folder.empty()) return;
  const GpuSettings& set = settings_.gpus[gpu];
  const double speed = state.busy || set.idle_speed == 0 ? set.speed : set.idle_speed;
  write_link(state.folder, "current", speed, set.width);
  write_link(state.port_folder, "current", speed, set.width);
  write_errors(state.folder, 7 + state.errors);  // some are from before the run
}

void PciTree::set_busy(int gpu, bool busy) {
  if (states_[gpu].busy == busy || settings_.gpus[gpu].idle_speed == 0) return;
  states_[gpu].busy = busy;
  write_state(gpu);
}

void PciTree::add_errors(int gpu, double count) {
  if (count == 0) return;
  states_[gpu].errors += count;
  write_state(gpu);
}

}  // namespace bytepath::gpu
