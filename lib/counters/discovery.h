#pragma once

#include <optional>
#include <string>

#include "core/ceiling.h"
#include "counters/plan.h"

namespace bytepath {

// What the user asked for. With neither, the first built-in platform that fits is taken.
struct PlatformChoice {
  std::optional<std::string> platform;  // a built-in name, or a JSON file
  std::optional<std::string> cmn_nodes;
};

struct CounterHost {
  std::string root;  // stands before /sys and /proc
  bool virtual_machine = false;
  std::optional<Ceiling> dram_ceiling;
  int dram_channels = 0;  // populated; 0 if unknown
};

// Opens nothing. Throws Unavailable with what is missing and the remedy, or BadInput.
CounterPlan discover_counters(const PlatformChoice& choice, const CounterHost& host);

}  // namespace bytepath
