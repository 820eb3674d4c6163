// The error counters of the host's memory, which only a soak watches.
#pragma once

#include <string>
#include <vector>

#include "soak/timeline.h"

namespace bytepath::soak {

// Those that the kernel keeps. `root` stands before /sys.
std::vector<ErrorCounter> read_memory_errors(const std::string& host, const std::string& root = "");

// Those that grew, each with its growth.
std::vector<ErrorCounter> growth_between(const std::vector<ErrorCounter>& before,
                                         std::vector<ErrorCounter> after);

}  // namespace bytepath::soak
