#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bytepath::survey {

inline constexpr int cannot_start = 127;  // the status of shells and of the loader too

struct Ending {
  int status = 0;    // 128 + the signal, where one ended it
  std::string fate;  // how it ended, unless it exited by itself: "was ended by a signal: ..."
  double seconds = 0;
  std::string output;  // standard output and error
};

// Runs a program as one process outside any MPI job, with no BENCHMARK_ variables.
// It ends when we do, and is killed at the deadline. `tick` gets the seconds so far.
Ending run_child(const std::vector<std::string>& command, double deadline_seconds,
                 const std::function<void(double)>& tick = {});

}  // namespace bytepath::survey
