// `bytepath survey`. It runs the benchmark programs as child processes, so that it needs none of
// their libraries and survives whatever befalls them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/error.h"

namespace bytepath {

struct SurveyArguments {
  std::string out;  // empty: a name from the host and the time
  std::string runs = "1";
  std::optional<std::string> only;
  std::optional<std::string> size;
  std::optional<std::string> min_time;
  std::optional<std::string> dram;
  bool full = false;
  bool dry_run = false;
};

Status run_survey(const SurveyArguments& arguments,
                  const std::function<void(const std::string&)>& print);

}  // namespace bytepath
