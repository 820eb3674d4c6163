#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "counters/discovery.h"

namespace bytepath {

struct WatchArguments {
  std::string interval = "1";        // seconds, or with the unit s or ms
  std::optional<std::string> count;  // of intervals
  std::optional<std::string> csv;    // a path; "-" is standard output
  std::optional<std::string> json;
  std::optional<std::string> dram;
  bool list = false;
  PlatformChoice choice;
  std::vector<std::string> command;
};

// The status may be any that the command returned.
Status run_watch(const WatchArguments& arguments);

}  // namespace bytepath
