#include "memory/loaded_curve.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

#include "core/clock.h"
#include "core/error.h"
#include "core/lists.h"
#include "core/numbers.h"
#include "core/statistics.h"
#include "memory/capacity.h"
#include "memory/side_cache.h"
#include "memory/ticks.h"
#include "topology/node_memory.h"

namespace bytepath {
namespace {

// Closer together near the peak, where the curve turns up.
constexpr std::array shares_of_peak{0.1, 0.25, 0.5, 0.65, 0.8, 0.9, 0.95};

constexpr std::size_t pass_bytes_each = 32 * MiB;  // some milliseconds for one loader
constexpr double longest_pass_seconds = 20e-3;     // a stall must not lengthen all other points
constexpr double never = std::numeric_limits<double>::infinity();

constexpr std::uint64_t settling_loads = 256;  // while the queues fill
constexpr std::uint64_t loads_a_stretch = 512;
constexpr std::uint64_t singles_a_stretch = 32;
constexpr double most_bursts_behind = 8;  // to make up for more would be a spell at full speed

std::size_t bytes_of_each(const Machine& machine, const CurveSpec& spec) {
  const auto unit = Loader::unit_bytes(spec.mix, machine.line_bytes());
  return round_up(std::max<std::size_t>(spec.chase.bytes / spec.load_cpus.size(), 1), unit);
}

std::vector<int> all_cpus(const CurveSpec& spec) {
  auto cpus = spec.load_cpus;
  cpus.insert(cpus.begin(), spec.chase.cpu);
  return cpus;
}

// A few milliseconds at one delay.
struct Spell {
  double delay_seconds = 0;
  double seconds = 0;
  double bytes_per_second = 0;
  double line_seconds = 0;  // from one line of a loader to its next
  double latency_ns = 0;
};

struct Point {
  std::vector<Spell> spells;
  LoadTimes times;

  // So that a spell in which the chase lost its CPU does not count.
  double median(double Spell::* figure) const { return quantile(transformed(spells, figure), 0.5); }
  CurvePoint figures() const {
    return {median(&Spell::bytes_per_second), median(&Spell::latency_ns)};
  }
};

class CurveWorkload final : public Workload {
 public:
  CurveWorkload(const Machine& machine, const CurveSpec& spec)
      : spec_(spec),
        line_bytes_(machine.line_bytes()),
        team_(all_cpus(spec)),
        chase_(machine, spec.chase, team_),
        array_(machine, bytes_of_each(machine, spec) * spec.load_cpus.size(), spec.chase.placement),
        points_(spec.points()) {
    const auto each = bytes_of_each(machine, spec);
    for (std::size_t at = 0; at < array_.size(); at += each) {
      loaders_.emplace_back(array_.span({at, each}), line_bytes_, spec.mix, spec.burst);
    }
    team_.run([&](std::size_t member) {
      if (member == 0) return;
      array_.touch({(member - 1) * each, each});
      loaders_[member - 1].fill();
    });
    describe_once(machine);
  }

  void poison() override {
    chase_.chain.forget();
    std::ranges::fill(points_, Point{});
  }

  double run(std::uint64_t passes) override {
    const auto count = static_cast<double>(passes);
    const auto bursts = passes * pass_bytes_each / (burst_lines * line_bytes_) * spec_.mix.reads /
                        (spec_.mix.reads + spec_.mix.writes);
    const Spell peak = measure(points_.back(), 0, never, bursts);
    const double seconds = std::min(peak.seconds, count * longest_pass_seconds);
    for (std::size_t i = points_.size() - 2; i > 0; --i) {
      const double delay = spec_.delays_ns.empty() ? peak.line_seconds / shares_of_peak.at(i - 1)
                                                   : spec_.delays_ns[i - 1] / 1e9;
      measure(points_[i], delay, seconds);
    }
    measure(points_.front(), never, seconds);
    return count * static_cast<double>(description_.pass_bytes) / peak.bytes_per_second;
  }

  void verify() override {
    team_.run([this](std::size_t member) {
      member == 0 ? chase_.chain.verify() : loaders_[member - 1].verify();
    });
  }

  Description describe() const override {
    auto description = description_;
    if (points_.front().spells.empty()) return description;
    for (const Point& point : points_) description.parts.push_back(part_of_curve(point));
    const auto curve = transformed(points_, &Point::figures);
    description.counters["idle_latency_ns"] = curve.front().latency_ns;
    description.counters["peak_latency_ns"] = curve.back().latency_ns;
    if (const auto rate = doubling_rate(curve)) description.facts["doubling_GBps"] = *rate / 1e9;
    description.facts["remark"] = curve_remark(curve);
    return description;
  }

 private:
  void describe_once(const Machine& machine) {
    const auto& placement = spec_.chase.placement;
    const auto ceiling = machine.memory_ceiling(array_.size(), spec_.load_cpus);
    description_ = {
        .size_bytes = chase_.buffer.size(),
        .pass_bytes = pass_bytes_each * loaders_.size(),
        .ceiling = ceiling && placement.node ? node_ceiling(machine, *placement.node) : ceiling,
        .cache_bytes = machine.cache_bytes(team_.cpus()),
        .counters = {{"load_threads", static_cast<double>(loaders_.size())}}};
    describe_pages(description_, machine, placement, {chase_.buffer.span(), array_.span()});
    note_side_cache(description_, machine, chase_.buffer.size() + array_.size(), team_.cpus(),
                    placement.node);
    description_.facts["cpus"] = std::to_string(spec_.chase.cpu);
    description_.facts["load_cpus"] = format_id_list(spec_.load_cpus);
  }

  Part part_of_curve(const Point& point) const {
    const auto [rate, latency] = point.figures();
    const double seconds = point.median(&Spell::seconds);
    Part part{.kind = "point",
              .name = "idle",
              .pass_bytes = rate * seconds,
              .pass_seconds = seconds,
              .facts = {{"latency_ns", latency}}};
    if (&point != &points_.front()) {
      const double delay = point.median(&Spell::delay_seconds) * 1e9;
      part.name = fmt::format("delay {:.1f} ns", delay);
      part.facts["delay_ns"] = delay;
    }
    if (const auto tail = point.times.tail(tick_seconds_)) {
      part.facts["p50_latency_ns"] = tail->median_ns;
      part.facts["p99_latency_ns"] = tail->p99_ns;
    }
    return part;
  }

  // It ends after the seconds, or once one loader has made the bursts.
  Spell measure(Point& point, double delay_seconds, double seconds,
                std::uint64_t bursts = std::numeric_limits<std::uint64_t>::max()) {
    const auto total = [this](auto amount) {
      double sum = 0;
      for (const Loader& loader : loaders_) sum += static_cast<double>((loader.*amount)());
      return sum;
    };
    const double bytes_before = total(&Loader::bytes);
    const double bursts_before = total(&Loader::bursts);
    Spell spell{.delay_seconds = delay_seconds};
    stop_ = false;
    const auto job = [&](std::size_t member) {
      if (member == 0) {
        spell.latency_ns = chase(seconds, point.times);
      } else if (delay_seconds == 0) {
        load_at_full_speed(loaders_[member - 1], bursts);
      } else {
        load_with_delay(member - 1, delay_seconds);
      }
    };
    spell.seconds = team_.run(job).seconds();
    spell.bytes_per_second = (total(&Loader::bytes) - bytes_before) / spell.seconds;
    const double lines = (total(&Loader::bursts) - bursts_before) * burst_lines;
    spell.line_seconds =
        spell.seconds * static_cast<double>(loaders_.size()) / std::max(lines, 1.0);
    point.spells.push_back(spell);
    return spell;
  }

  bool stopped() const { return stop_.load(std::memory_order_relaxed); }

  double chase(double seconds, LoadTimes& times) {
    const double end = steady_seconds() + seconds;
    chase_.chain.follow(settling_loads);
    double timed = 0;
    double loads = 0;
    double now = 0;
    do {
      chase_.chain.follow_singly(singles_a_stretch, times);
      const double start = steady_seconds();
      chase_.chain.follow(loads_a_stretch);
      now = steady_seconds();
      timed += now - start;
      loads += loads_a_stretch;
    } while (now < end && !stopped());
    stop_ = true;
    return timed / loads * 1e9;
  }

  void load_at_full_speed(Loader& loader, std::uint64_t bursts) {
    for (; bursts > 0 && !stopped(); --bursts) loader.burst();
    stop_ = true;
  }

  // The loaders start at even steps through one period, or their bursts would all come at once.
  // With an endless delay they only spin, so that the CPU's clock is as at the other points.
  void load_with_delay(std::size_t index, double delay_seconds) {
    const double period = delay_seconds * burst_lines / tick_seconds_;
    Loader& loader = loaders_[index];
    const auto start = ticks();
    double due = period * static_cast<double>(index + 1) / static_cast<double>(loaders_.size());
    while (!stopped()) {
      const auto now = static_cast<double>(static_cast<std::int64_t>(ticks() - start));
      if (now < due) continue;
      // Near the peak, a look at the clock before each burst would itself be too long a delay.
      due = std::max(due, now - most_bursts_behind * period);
      while (due <= now) {
        loader.burst();
        due += period;
      }
    }
  }

  CurveSpec spec_;
  std::size_t line_bytes_;
  double tick_seconds_ = tick_seconds();
  ThreadTeam team_;  // the chase, and then the loaders
  ChaseBuffer chase_;
  HostBuffer array_;
  std::vector<Loader> loaders_;
  std::vector<Point> points_;  // from idle to the peak
  Description description_;
  alignas(part_alignment) std::atomic<bool> stop_{false};  // far from all that the chase writes
};

}  // namespace

std::size_t CurveSpec::points() const {
  return 2 + (delays_ns.empty() ? shares_of_peak.size() : delays_ns.size());
}

std::optional<double> doubling_rate(const std::vector<CurvePoint>& curve) {
  const double doubled = 2 * curve.front().latency_ns;
  auto first = curve.size();
  while (first > 1 && curve[first - 1].latency_ns >= doubled) --first;
  if (first == curve.size()) return std::nullopt;
  const CurvePoint& under = curve[first - 1];
  const CurvePoint& over = curve[first];
  return std::lerp(under.bytes_per_second, over.bytes_per_second,
                   (doubled - under.latency_ns) / (over.latency_ns - under.latency_ns));
}

std::string curve_remark(const std::vector<CurvePoint>& curve) {
  const auto ends = fmt::format("{:.0f} ns when idle, and {:.0f} ns at the peak",
                                curve.front().latency_ns, curve.back().latency_ns);
  const auto rate = doubling_rate(curve);
  if (!rate) return fmt::format("The latency does not double. It is {}.", ends);
  return fmt::format("The latency doubles at {:.{}f} GB/s. It is {}.", *rate / 1e9,
                     *rate < 99.95e9 ? 1 : 0, ends);
}

void check_curve(const Machine& machine, const CurveSpec& spec) {
  if (spec.load_cpus.empty()) {
    throw Unavailable(
        "a loaded curve needs one core for the chase and another for the load; give this process "
        "two cores or more");
  }
  check_latency(machine, spec.chase);
  const auto& placement = spec.chase.placement;
  check_fits(machine,
             {{spec.chase.bytes, 1, placement},
              {bytes_of_each(machine, spec) * spec.load_cpus.size(), 1, placement}},
             spec.load_cpus.size() + 1);
}

std::unique_ptr<Workload> make_curve_workload(const Machine& machine, const CurveSpec& spec) {
  return std::make_unique<CurveWorkload>(machine, spec);
}

}  // namespace bytepath
