#include "topology/cpu_times.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/files.h"
#include "core/numbers.h"
#include "core/text.h"
#include "topology/limits.h"

namespace bytepath {
namespace {

constexpr double least_stolen_seconds = 0.025;  // over two ticks
constexpr double least_lost_seconds = 0.005;

double number_at(const std::vector<std::string_view>& fields, std::size_t index) {
  return index < fields.size() ? to_number<double>(fields[index]).value_or(0) : 0;
}

double throttled_seconds(const std::string& root, const char* controller, const char* field,
                         double unit) {
  double seconds = 0;
  for (const auto& folder : group_folders(root, controller)) {
    const auto count = field_value(read_attribute(folder + "/cpu.stat"), field);
    seconds += static_cast<double>(count.value_or(0)) * unit;
  }
  return seconds;
}

double share_lost(double lost, double kept, double least) {
  return lost < least ? 0 : lost / (lost + std::max(kept, 0.0));
}

}  // namespace

CpuTimes read_cpu_times(const std::string& root) {
  CpuTimes times;
  for (const auto& thread : list_folder(root + "/proc/self/task")) {
    const auto line = read_attribute(fmt::format("{}/proc/self/task/{}/schedstat", root, thread));
    times.running += number_at(words(line), 0) / 1e9;
    times.waiting += number_at(words(line), 1) / 1e9;
  }
  times.throttled = throttled_seconds(root, "", "throttled_usec", 1e-6) +
                    throttled_seconds(root, "cpu", "throttled_time", 1e-9);

  // cpu user nice system idle iowait irq softirq steal
  const auto stat = read_attribute(root + "/proc/stat");
  const auto ticks = words(std::string_view(stat).substr(0, stat.find('\n')));
  const auto per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  for (const int busy : {1, 2, 3, 6, 7}) times.machine_busy += number_at(ticks, busy) / per_second;
  times.machine_stolen = number_at(ticks, 8) / per_second;
  return times;
}

Disturbance disturbance_between(const CpuTimes& before, const CpuTimes& after) {
  const double running = after.running - before.running;
  return {.waiting = share_lost(after.waiting - before.waiting, running, least_lost_seconds),
          .throttled = share_lost(after.throttled - before.throttled, running, least_lost_seconds),
          .stolen = share_lost(after.machine_stolen - before.machine_stolen,
                               after.machine_busy - before.machine_busy, least_stolen_seconds)};
}

}  // namespace bytepath
