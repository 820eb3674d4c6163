#include "tools/bytepath/watch/summary.h"

#include <algorithm>

namespace bytepath {

Summarizer::Summarizer(const CounterPlan& plan)
    : plan_(plan), tally_(plan), peaks_(plan.scopes.size()) {}

void Summarizer::add(const Counts& counts, const Reading& reading, bool cut_short) {
  tally_.add(counts);
  seconds_ = reading.elapsed_seconds;
  if (cut_short) return;
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    if (const auto& total = reading.traffic[i].total) {
      peaks_[i] = std::max(peaks_[i], total->bytes_per_second);
    }
  }
}

Summary Summarizer::summary() const {
  Summary summary{.seconds = seconds_, .traffic = tally_.traffic()};
  summary.peaks.resize(peaks_.size());
  for (std::size_t i = 0; i < peaks_.size(); ++i) {
    Flow& flow = summary.traffic[i];
    if (!flow.total) continue;
    const double peak = std::max(peaks_[i], flow.total->bytes_per_second);
    const auto& ceiling = plan_.scopes[i].ceiling;
    summary.peaks[i] = peak;
    flow.above_ceiling = ceiling && peak > ceiling->bytes_per_second;
  }
  return summary;
}

}  // namespace bytepath
