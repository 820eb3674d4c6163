#include "counters/traffic.h"

#include <algorithm>

namespace bytepath {

void add_difference(Counts& sum, const Counts& before, const Counts& after) {
  sum.resize(after.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    // A driver that misses a wrap of the hardware counter can step back. That is no count.
    const bool sound = after[i].value - before[i].value < std::uint64_t{1} << 63;
    sum[i].enabled_ns += after[i].enabled_ns - before[i].enabled_ns;
    if (!sound) continue;
    sum[i].value += after[i].value - before[i].value;
    sum[i].running_ns += after[i].running_ns - before[i].running_ns;
  }
}

void Tally::add(const Counts& interval) {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const double seconds = static_cast<double>(interval[i].enabled_ns) / 1e9;
    const double running = static_cast<double>(interval[i].running_ns) / 1e9;
    sums_[i].seconds += seconds;
    if (running == 0) continue;
    sums_[i].scaled_count += static_cast<double>(interval[i].value) * (seconds / running);
    sums_[i].seen_seconds += seconds;
    sums_[i].running_seconds += running;
  }
}

std::optional<Amount> Tally::amount(const Scope& scope, std::optional<TrafficKind> kind) const {
  if (kind && !plan_.splits_directions()) return std::nullopt;
  Amount amount;
  for (const auto i : scope.counters) {
    if (kind && plan_.counters[i].kind != *kind) continue;
    const Sum& sum = sums_[i];
    if (sum.seen_seconds == 0) return std::nullopt;
    const double bytes = sum.scaled_count * plan_.counters[i].bytes_per_count;
    amount.bytes += bytes * (sum.seconds / sum.seen_seconds);
    amount.bytes_per_second += bytes / sum.seen_seconds;
  }
  return amount;
}

Traffic Tally::traffic() const {
  Traffic traffic;
  traffic.reserve(plan_.scopes.size());
  for (const auto& scope : plan_.scopes) {
    Flow flow{.read = amount(scope, TrafficKind::read),
              .write = amount(scope, TrafficKind::write),
              .total = amount(scope, std::nullopt),
              .counted_share = 1};
    for (const auto i : scope.counters) {
      const Sum& sum = sums_[i];
      flow.counted_share =
          std::min(flow.counted_share, sum.seconds > 0 ? sum.running_seconds / sum.seconds : 0);
    }
    flow.above_ceiling = flow.total && scope.ceiling &&
                         flow.total->bytes_per_second > scope.ceiling->bytes_per_second;
    traffic.push_back(flow);
  }
  return traffic;
}

Traffic traffic_of(const CounterPlan& plan, const Counts& interval) {
  Tally tally(plan);
  tally.add(interval);
  return tally.traffic();
}

}  // namespace bytepath
