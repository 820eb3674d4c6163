// The files that users keep. docs/watch.md describes both formats; fields are only ever added.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bytepath/watch/summary.h"

namespace bytepath {

inline constexpr int recording_format = 1;

struct WatchStart {
  double unix_time = 0;
  double interval_seconds = 0;
  std::string host;
  std::vector<std::string> command;
};

// One line each.
std::string json_start(const CounterPlan& plan, const WatchStart& start);
std::string json_sample(const CounterPlan& plan, const Reading& reading);
std::string json_summary(const CounterPlan& plan, const Summary& summary,
                         std::optional<int> command_status);

std::string csv_heading();
std::string csv_rows(const CounterPlan& plan, const Reading& reading);

}  // namespace bytepath
