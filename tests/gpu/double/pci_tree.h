// The double's PCI devices, as a sysfs tree in a temporary folder. A GPU hangs on a root port of
// its own, or with its neighbours on a switch whose uplink has the slot's speed and width.
#pragma once

#include <string>
#include <vector>

#include "gpu/double/settings.h"

namespace bytepath::gpu {

class PciTree {
 public:
  explicit PciTree(const Settings& settings);
  PciTree(const PciTree&) = delete;
  PciTree& operator=(const PciTree&) = delete;
  ~PciTree();

  // Written on first use.
  const std::string& root();
  std::string address_of(int gpu) const;

  void set_busy(int gpu, bool busy);
  void add_errors(int gpu, double count);

 private:
  struct State {
    bool busy = false;
    double errors = 0;
    std::string folder, port_folder;
  };

  void write_gpu(int gpu);
  void write_state(int gpu) const;

  const Settings& settings_;
  std::vector<State> states_;
  std::string root_;
};

}  // namespace bytepath::gpu
