// From counts to bytes. A counter that shares the hardware with others runs for a part of each
// interval, and its count is scaled up by that part. One that did not run at all gives no figure,
// and neither does any sum that includes it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "counters/plan.h"

namespace bytepath {

// Laid out as the kernel returns it.
struct Count {
  std::uint64_t value = 0;
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;
};

using Counts = std::vector<Count>;              // one for each counter of a plan
using CounterReader = std::function<Counts()>;  // gives the counts since they were opened

// Adds to `sum` what was counted between two readings.
void add_difference(Counts& sum, const Counts& before, const Counts& after);

struct Amount {
  double bytes = 0;
  // Over each counter's own elapsed time, which a delay between two reads cannot skew.
  double bytes_per_second = 0;
};

struct Flow {
  std::optional<Amount> read;
  std::optional<Amount> write;
  std::optional<Amount> total;
  double counted_share = 0;  // of the time, by the counter that ran least
  bool above_ceiling = false;
};

using Traffic = std::vector<Flow>;  // one for each scope of a plan

// Sums up intervals in constant memory. The plan must outlive it.
class Tally {
 public:
  explicit Tally(const CounterPlan& plan) : plan_(plan), sums_(plan.counters.size()) {}

  void add(const Counts& interval);

  // An interval that a counter missed is filled with the mean of those that it saw.
  Traffic traffic() const;

 private:
  struct Sum {
    double scaled_count = 0;
    double seconds = 0;
    double seen_seconds = 0;  // of the intervals in which the counter ran at all
    double running_seconds = 0;
  };

  std::optional<Amount> amount(const Scope& scope, std::optional<TrafficKind> kind) const;

  const CounterPlan& plan_;
  std::vector<Sum> sums_;
};

Traffic traffic_of(const CounterPlan& plan, const Counts& interval);

}  // namespace bytepath
