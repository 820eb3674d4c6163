// Finds two groups among timings. A unimodal density cannot be lower between two points than at
// both, so the test is a nearly empty gap between two tight, well-filled windows. Skew and
// scattered outliers pass none of the three conditions, though they fool a fitted mixture.
#pragma once

#include <optional>
#include <vector>

namespace bytepath {

struct Mode {
  double seconds = 0;  // the group's median
  double share = 0;    // of all samples
};

struct Modes {
  Mode fast;
  Mode slow;
};

// It takes 50 samples. The groups lie at least 8% apart, and each holds 10 samples and 10% of all.
std::optional<Modes> find_modes(std::vector<double> seconds);

}  // namespace bytepath
