#pragma once

#include <optional>
#include <vector>

#include "counters/traffic.h"

namespace bytepath {

// One interval.
struct Reading {
  double elapsed_seconds = 0;  // from the start of the watch to the end of the interval
  double seconds = 0;
  double unix_time = 0;  // at its end
  Traffic traffic;
};

// A whole watch.
struct Summary {
  double seconds = 0;
  Traffic traffic;                           // totals and means; flagged if any peak is too high
  std::vector<std::optional<double>> peaks;  // bytes a second, reads and writes together
};

// Keeps nothing of an interval but its part in the sums.
class Summarizer {
 public:
  explicit Summarizer(const CounterPlan& plan);

  // An interval that was cut short counts towards the totals, but is too noisy to be a peak.
  void add(const Counts& counts, const Reading& reading, bool cut_short);
  Summary summary() const;

 private:
  const CounterPlan& plan_;
  Tally tally_;
  double seconds_ = 0;
  std::vector<double> peaks_;
};

}  // namespace bytepath
