#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bytepath::survey {

struct Ending {
  int status = 0;    // 128 + the signal, where one ended it
  std::string fate;  // how it ended, unless it exited by itself: "was killed: Segmentation fault"
  double seconds = 0;
  std::string output;  // standard output and error
};

// Runs a program by its path, as one process outside any MPI job, with no BENCHMARK_ variables.
// It ends when we do, and is killed at the deadline. `tick` gets the seconds so far.
Ending run_child(const std::vector<std::string>& command, double deadline_seconds,
                 const std::function<void(double)>& tick = {});

}  // namespace bytepath::survey
