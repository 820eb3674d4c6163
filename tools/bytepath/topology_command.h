#pragma once

#include <optional>
#include <string>

#include "core/error.h"

namespace bytepath {

struct TopologyArguments {
  bool json = false;
  std::optional<std::string> dram;
};

Status run_topology(const TopologyArguments& arguments);

}  // namespace bytepath
