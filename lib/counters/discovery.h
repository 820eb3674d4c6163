#pragma once

#include <optional>
#include <string>

#include "counters/plan.h"
#include "topology/machine.h"

namespace bytepath {

// What the user asked for. With neither, the first built-in platform that fits is taken.
struct PlatformChoice {
  std::optional<std::string> platform;  // a built-in name, or a JSON file
  std::optional<std::string> cmn_nodes;
};

struct CounterHost {
  std::string root;  // stands before /sys and /proc
  bool virtual_machine = false;
  Dram dram;
};

inline CounterHost counter_host(const Machine& machine) {
  return {.virtual_machine = machine.is_virtual, .dram = machine.dram};
}

// Opens nothing. Throws Unavailable with what is missing and the remedy, or BadInput.
CounterPlan discover_counters(const PlatformChoice& choice, const CounterHost& host);

}  // namespace bytepath
