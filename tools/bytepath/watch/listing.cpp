#include <set>

#include "core/error.h"
#include "core/numbers.h"
#include "tools/bytepath/watch/views.h"

namespace bytepath {
namespace {

std::string scale_lines(const CounterPlan& plan) {
  std::set<std::pair<TrafficKind, double>> scales;
  for (const auto& counter : plan.counters) scales.emplace(counter.kind, counter.bytes_per_count);
  std::string text;
  for (const auto& [kind, bytes] : scales) {
    const char* direction = kind == TrafficKind::read ? "read" : "written";
    text += fmt::format("One count is {} B {}.\n", bytes,
                        kind == TrafficKind::both ? "read or written" : direction);
  }
  return text;
}

// With -a in place of -C, perf would open a PMU that has no cpumask on every CPU, and multiply its
// count by their number.
std::string perf_command(const CounterPlan& plan) {
  std::set<std::string> seen;
  std::vector<int> cpus;
  std::string events;
  for (const auto& counter : plan.counters) {
    cpus.push_back(counter.cpu);
    if (seen.insert(counter.event).second) events += " -e " + counter.event;
  }
  return fmt::format("perf stat -A -C {}{} -- sleep 1\n", format_id_list(cpus), events);
}

}  // namespace

std::string listing(const CounterPlan& plan) {
  auto text = fmt::format("Platform {}, {} counters.\n", plan.platform.name, plan.counters.size());
  if (!plan.platform.note.empty()) text += plan.platform.note + "\n";
  text += ceiling_sentence(plan) + "\n" + scale_lines(plan) + "\n";
  for (const auto& scope : plan.scopes) {
    if (!scope.socket) continue;
    std::vector<int> cpus;
    cpus.reserve(scope.counters.size());
    for (const auto i : scope.counters) cpus.push_back(plan.counters[i].cpu);
    text += scope.channel
                ? fmt::format("  {:22} {}\n", scope.name, scope.source)
                : fmt::format("{}, counted on CPU {}\n", scope.name, format_id_list(cpus));
  }
  return text + "\nThe same events, in perf:\n" + perf_command(plan);
}

}  // namespace bytepath
