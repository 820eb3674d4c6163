#pragma once

#include <vector>

namespace bytepath {

// These need at least one value.
double mean(const std::vector<double>& values);

// Interpolates between neighbours; share 0 is the least value, 0.5 the median, 1 the greatest.
double quantile(std::vector<double> values, double share);

}  // namespace bytepath
