#include "findings/modes.h"

#include <algorithm>
#include <cmath>

namespace bytepath {
namespace {

constexpr double least_ratio = 1.08;
constexpr double least_in_all = 50;
constexpr double least_samples = 10;
constexpr double least_share = 0.1;
constexpr double least_tightness = 0.7;  // the share of a group that lies in its window
constexpr double fullest_gap = 0.25;     // against the emptier window
constexpr int splits_tried = 40;

}  // namespace

std::optional<Modes> find_modes(std::vector<double> seconds) {
  const auto all = static_cast<double>(seconds.size());
  if (all < least_in_all) return std::nullopt;
  auto logs = std::move(seconds);
  for (double& value : logs) value = std::log(value);
  std::ranges::sort(logs);
  const auto count_below = [&](double value) {
    return static_cast<std::size_t>(std::ranges::lower_bound(logs, value) - logs.begin());
  };
  const auto count_near = [&](double centre, double reach) {
    return static_cast<double>(count_below(centre + reach) - count_below(centre - reach));
  };
  const auto medians = [&](std::size_t split) {
    return std::pair(logs[split / 2], logs[(split + logs.size()) / 2]);
  };

  std::optional<Modes> best;
  double best_fill = fullest_gap;
  for (int step = 1; step < splits_tried; ++step) {
    const auto [rough_low, rough_high] = medians(logs.size() * step / splits_tried);
    const std::size_t split = count_below((rough_low + rough_high) / 2);
    const auto [low, high] = medians(split);
    const double distance = high - low;
    if (distance < std::log(least_ratio)) continue;

    const auto fast_count = static_cast<double>(split);
    const double near_low = count_near(low, distance / 4);
    const double near_high = count_near(high, distance / 4);
    const double emptier = std::min(near_low, near_high);
    if (emptier < std::max(least_samples, least_share * all) ||
        near_low < least_tightness * fast_count ||
        near_high < least_tightness * (all - fast_count)) {
      continue;
    }
    const double fill = count_near((low + high) / 2, distance / 6) / emptier;
    if (fill > best_fill) continue;
    best_fill = fill;
    best = Modes{{std::exp(low), fast_count / all}, {std::exp(high), 1 - fast_count / all}};
  }
  return best;
}

}  // namespace bytepath
