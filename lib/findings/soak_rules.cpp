// Rules on what only shows over minutes.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/lists.h"
#include "findings/common_part.h"
#include "findings/evidence.h"
#include "findings/rules.h"
#include "soak/drops.h"
#include "soak/length.h"

namespace bytepath {
namespace {

struct Fallen {
  const soak::Track* track;
  soak::Drop drop;
};

// A slow memory holds back the devices that use it too, and they are not to blame for that time.
bool explains(const Fallen& cause, const Fallen& effect) {
  const auto& shares = effect.track->shares;
  const double together =
      std::min(cause.drop.end, effect.drop.end) - std::max(cause.drop.start, effect.drop.start);
  return std::ranges::find_first_of(shares, cause.track->devices) != shares.end() &&
         2 * together >= effect.drop.end - effect.drop.start;
}

std::vector<Fallen> fallen_loads(const soak::Timeline& timeline) {
  std::vector<Fallen> fallen;
  for (const auto& track : timeline.tracks) {
    if (const auto drop = lasting_drop(timeline, track)) fallen.push_back({&track, *drop});
  }
  const auto all = fallen;
  std::erase_if(fallen, [&](const Fallen& one) {
    return std::ranges::any_of(all, [&](const Fallen& other) { return explains(other, one); });
  });
  return fallen;
}

// Why others may have taken a share of the part. Empty if it is this job's alone.
std::string sharing_of(const Host& host, const Component& part) {
  if (part.kind == Component::Kind::memory) {
    if (host.machine.is_virtual) return "A virtual machine shares its memory channels with others";
    if (!host.machine.is_whole())
      return "This job had only a part of the host, and shares its memory channels";
  }
  const bool is_partition = std::ranges::any_of(host.gpu_system.gpus, [&](const auto& gpu) {
    return gpu.health.is_isolated && host.gpu_component(gpu.device.index) == part;
  });
  return is_partition ? "A partition or a virtual GPU shares its card with others" : "";
}

std::string drop_text(const soak::Timeline& timeline, const Fallen& fallen) {
  const auto& [start, end, from, to] = fallen.drop;
  const bool recovered = end < timeline.intervals.back().end;
  return fmt::format("at {} into the soak, {} fell from {} to {} ({}), and stayed low until {}",
                     soak::clock_text(start), fallen.track->title, rate_text(from), rate_text(to),
                     percent_text(to / from), recovered ? soak::clock_text(end) : "the end");
}

}  // namespace

Findings lasting_drops(const RunView& run) {
  if (!run.host.soak) return {};
  const auto& timeline = *run.host.soak;
  const auto fallen = fallen_loads(timeline);
  const auto symptoms = transformed(fallen, [](const Fallen& one) { return one.track->devices; });
  return transformed(find_culprits(symptoms), [&](const Culprit& culprit) {
    const auto first = std::ranges::min(
        culprit.symptoms, {}, [&](std::size_t place) { return fallen[place].drop.start; });
    std::vector<std::string> others;
    for (const auto place : culprit.symptoms) {
      if (place != first) others.push_back(fallen[place].track->title);
    }
    const auto parts =
        transformed(culprit.parts, [&](auto& part) { return run.host.in_full(part); });
    const std::string sharing = sharing_of(run.host, parts.front());
    const bool is_shared = !sharing.empty();
    return Finding{
        .evidence = drop_text(timeline, fallen[first]) +
                    (others.empty() ? "" : "; so did " + some_of(others, 3)),
        .remedy = is_shared ? sharing + ", so this need not be a fault."
                            : "Check its temperature, the fans and the power limit, and that no "
                              "other job used it at that time.",
        .is_mild = is_shared,
        .blames = parts};
  });
}

Findings memory_errors_in_soak(const RunView& run) {
  if (!run.host.soak) return {};
  std::map<Component, std::vector<std::pair<std::string, std::int64_t>>> by_part;
  for (const auto& counter : run.host.soak->memory_error_growth) {
    by_part[counter.part].emplace_back(counter.name, counter.count);
  }
  return transformed(by_part, [](const auto& entry) {
    return Finding{.evidence = fmt::format("{} had ECC errors during the soak: {}",
                                           entry.first.text(), growth_text(entry.second)),
                   .remedy =
                       "Reseat the module, and replace it if the errors come back. The "
                       "kernel's log has their addresses.",
                   .blames = {entry.first}};
  });
}

}  // namespace bytepath
