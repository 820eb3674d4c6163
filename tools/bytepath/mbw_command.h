#pragma once

#include <string>
#include <vector>

#include "core/error.h"

namespace bytepath {

// As typed, so that our own parsers judge them.
struct MbwArguments {
  std::string mebibytes;
  std::string runs = "10";
  std::vector<std::string> methods;
  std::string block = "262144";
  bool hide_average = false;
  bool quiet = false;
};

// mbw's flags and lines, from the workloads of bytepath-memory's mbw family.
Status run_mbw(const MbwArguments& arguments);

}  // namespace bytepath
