#include "tools/bytepath/watch/watch.h"

#include <chrono>
#include <cmath>
#include <utility>

#include "core/clock.h"
#include "core/error.h"
#include "core/host_name.h"
#include "core/numbers.h"
#include "core/text.h"
#include "counters/perf_events.h"
#include "tools/bytepath/watch/command.h"
#include "tools/bytepath/watch/outlets.h"
#include "tools/bytepath/watch/signals.h"
#include "tools/bytepath/watch/views.h"

namespace bytepath {
namespace {

constexpr double shortest_interval = 0.01;
constexpr double longest_interval = 3600;
constexpr std::int64_t most_intervals = 1'000'000'000'000;

double parse_interval(const std::string& given) {
  const auto text = to_lower(trim(given));
  const bool milliseconds = text.ends_with("ms");
  const auto unit_size = milliseconds ? 2 : static_cast<int>(text.ends_with('s'));
  const double seconds =
      to_number<double>(trim(text.substr(0, text.size() - unit_size))).value_or(0) /
      (milliseconds ? 1000 : 1);
  if (!(seconds >= shortest_interval && seconds <= longest_interval)) {
    throw BadInput("--interval: '{}' is not a time from 10ms to {}s; write it as 0.5, 2s or 100ms",
                   given, longest_interval);
  }
  return seconds;
}

std::int64_t parse_count(const WatchArguments& arguments) {
  if (!arguments.count) return most_intervals;
  if (!arguments.command.empty()) {
    throw BadInput("a command is watched until it ends; leave out --count, or use timeout(1)");
  }
  return named("--count", [&] { return parse_integer(*arguments.count, 1, most_intervals); });
}

double unix_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Reads the counters on a grid of times, so that delays do not add up.
class Sampler {
 public:
  Sampler(const CounterPlan& plan, double interval)
      : plan_(plan), interval_(interval), summarizer_(plan), read_(open_counters(plan)) {}

  double seconds_to_next() const { return start_ + due_ - steady_seconds(); }

  Reading take() {
    const auto before = std::exchange(latest_, read_());
    const double elapsed = steady_seconds() - start_;
    Counts counts;
    add_difference(counts, before, latest_);
    Reading reading{.elapsed_seconds = elapsed,
                    .seconds = elapsed - std::exchange(elapsed_, elapsed),
                    .unix_time = unix_seconds(),
                    .traffic = traffic_of(plan_, counts)};
    summarizer_.add(counts, reading, reading.seconds < interval_ / 2);
    // After a stall, the points that have passed or nearly so are left out.
    due_ = std::ceil(elapsed / interval_ + 0.5) * interval_;
    return reading;
  }

  Summary summary() const { return summarizer_.summary(); }

 private:
  const CounterPlan& plan_;
  double interval_;
  Summarizer summarizer_;
  CounterReader read_;
  Counts latest_ = read_();
  double start_ = steady_seconds();
  double elapsed_ = 0;
  double due_ = interval_;
};

Status list(const CounterPlan& plan) {
  if (!LineFile("-").write(listing(plan))) return Status::failed;
  open_counters(plan);  // to tell of a refusal now
  return Status::ok;
}

Status watch(const WatchArguments& arguments, const CounterPlan& plan, double interval,
             std::int64_t count) {
  Sampler sampler(plan, interval);
  const WatchStart start{unix_seconds(), interval, host_name(), arguments.command};
  catch_signals();
  // Before the recordings are opened, so that a mistyped command costs no earlier one.
  std::optional<WatchedCommand> command;
  if (!arguments.command.empty()) command.emplace(arguments.command);
  if (command && !command->started()) return Status{*command->status()};
  Outlets outlets(arguments, plan, start);

  const auto has_ended = [&] {
    if (command) return command->status().has_value();
    return stop_signal() != 0 || !outlets.any_open() || outlets.any_failed();
  };
  for (bool ended = false; !ended && count > 0;) {
    if (!has_ended()) sleep_or_wake(sampler.seconds_to_next());
    ended = has_ended();
    if (ended || sampler.seconds_to_next() <= 0) {
      outlets.show(sampler.take());
      --count;
    } else {
      outlets.refresh();
    }
  }

  const auto command_status = command ? command->status() : std::nullopt;
  outlets.finish(sampler.summary(), command_status);
  const int status = command_status.value_or(stop_signal() == 0 ? 0 : 128 + stop_signal());
  return status == 0 && outlets.any_lost() ? Status::failed : Status{status};
}

}  // namespace

Status run_watch(const WatchArguments& arguments) {
  const double interval = parse_interval(arguments.interval);
  const auto count = parse_count(arguments);
  if (arguments.list && (arguments.csv || arguments.json || !arguments.command.empty())) {
    throw BadInput("--list measures nothing; leave it out, or --csv, --json and the command");
  }
  Outlets::check(arguments);
  auto machine = discover_machine();
  if (!arguments.list) machine.require_this_system();
  if (arguments.dram) {
    machine.dram = named("--dram", [&] { return declared_dram(*arguments.dram); });
  }
  const auto plan = discover_counters(arguments.choice, counter_host(machine));
  return arguments.list ? list(plan) : watch(arguments, plan, interval, count);
}

}  // namespace bytepath
