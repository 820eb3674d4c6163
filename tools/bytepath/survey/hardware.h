// What a survey can learn of the devices without their libraries.
#pragma once

#include <string>
#include <vector>

#include "topology/machine.h"

namespace bytepath::survey {

struct Port {
  std::string device;
  std::string number;
  bool active = false;
};

struct Hardware {
  Machine machine;
  bool has_gpu = false;  // on the PCI bus, whether or not it has a driver
  std::vector<Port> ports;
  bool inside_launcher = false;  // srun or mpirun started this survey
};

// `root` stands before /sys, as for discover_machine.
Hardware find_hardware(const std::string& root = "");

}  // namespace bytepath::survey
