#include "findings/knees.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/lists.h"
#include "core/numbers.h"
#include "findings/evidence.h"
#include "findings/knee_text.h"
#include "findings/rules.h"

namespace bytepath {
namespace {

// One benchmark, over all of its repetitions.
struct Measured {
  const Result* last = nullptr;
  SweepPoint point;
  double doubt = 0;
};

// The share of its time that it did not have the CPUs, where that shows in its figure.
double lost_share(const Result& result) {
  const auto& lost = result.disturbance;
  return disturbed(result) ? std::max({lost.waiting, lost.throttled, lost.stolen}) : 0;
}

const char* size_key_of(const Identity& identity) {
  return are_requests(identity) ? "block" : "size";
}

std::size_t count_in(const Description& description, const char* counter) {
  const auto found = description.counters.find(counter);
  return found == description.counters.end() ? 0 : static_cast<std::size_t>(found->second);
}

Measured measured_of(const std::vector<const Result*>& repetitions) {
  const Result& last = *repetitions.back();
  std::vector<double> samples;
  for (const auto* result : repetitions) {
    samples.insert(samples.end(), result->samples.begin(), result->samples.end());
  }
  const double median = quantile(samples, 0.5);
  const double spread = (quantile(samples, 0.75) - quantile(samples, 0.25)) / median / 2;
  const auto lost = transformed(repetitions, [](const Result* each) { return lost_share(*each); });
  const auto& description = last.description;
  SweepPoint point{last.name, count_in(description, "thread_count"), description.size_bytes, median,
                   description.metric == Metric::bandwidth ? last.rate_of(median) : 0};
  const auto request_bytes = count_in(description, "block_bytes");
  if (are_requests(last.identity) && request_bytes > 0) {
    point.size_bytes = request_bytes;
    point.pass_seconds = static_cast<double>(request_bytes) / last.rate_of(median);
  }
  return {&last, point, std::max(spread, mean(lost))};
}

// What `key_of` gives for each item, with the items that have it, in the order of the first ones.
template <class Group, class Item>
auto in_groups(const std::vector<Item>& items, const auto& key_of) {
  std::vector<std::pair<Group, std::vector<const Item*>>> groups;
  std::map<Group, std::size_t> places;
  for (const Item& item : items) {
    const auto [place, is_new] = places.emplace(key_of(item), groups.size());
    if (is_new) groups.push_back({place->first, {}});
    groups[place->second].second.push_back(&item);
  }
  return groups;
}

Identity apart_from(Identity identity, const char* key) {
  std::erase_if(identity.keys, [&](const Key& each) { return each.name == key; });
  identity.best_case = identity.whole_machine = false;
  return identity;
}

bool runs_on_cpus(Path path) {
  return path == Path::dram || path == Path::cache || path == Path::numa;
}

bool can_have(KneeKind kind, const Result& result) {
  const Identity& identity = result.identity;
  const bool is_rate = result.description.metric == Metric::bandwidth;
  if (kind == KneeKind::threads) return is_rate;
  if (kind == KneeKind::steps) {
    return runs_on_cpus(identity.path) || (identity.path == Path::gpu_memory && !is_rate);
  }
  if (are_requests(identity)) return !identity.value("block").empty();
  return is_rate && (!runs_on_cpus(identity.path) || identity.workers > 0);
}

// Two counts far apart, as the usual 1 and all, say nothing of what lies between them.
bool is_sweep(KneeKind kind, const RateCurve& curve) {
  if (curve.size() < 2) return false;
  const double span = curve.back().x / curve.front().x;
  if (kind == KneeKind::threads) return curve.size() > 2 || curve.back().x == 2;
  return curve.size() > 2 && span >= 4;
}

// The knee may lie anywhere in a wide last step, and the rate be level long before its end.
bool ends_in_a_leap(KneeKind kind, const RateCurve& curve) {
  return curve.back().x > (kind == KneeKind::threads ? 2 : 4) * curve[curve.size() - 2].x;
}

std::vector<ClaimedCache> claimed_caches(const Result& result, const Host& host) {
  const auto& description = result.description;
  if (!runs_on_cpus(result.identity.path)) {
    const auto& gpus = result.identity.gpus;
    const auto* gpu = gpus.empty() ? nullptr : host.gpu(gpus.front());
    if (gpu == nullptr || gpu->device.cache_bytes == 0) return {};
    return {{2, gpu->device.cache_bytes}};
  }
  std::vector<int> cpus;
  auto all_facts = transformed(description.parts, &Part::facts);
  all_facts.push_back(description.facts);
  for (const Facts& facts : all_facts) {
    const auto* list = fact<std::string>(facts, "cpus");
    if (list != nullptr) std::ranges::copy(parse_id_list(*list), std::back_inserter(cpus));
  }
  std::map<int, std::size_t> by_level;
  for (const Cache& cache : host.machine.caches) {
    if (std::ranges::find_first_of(cache.cpus, cpus) == cache.cpus.end()) continue;
    by_level[cache.level] += cache.bytes;
  }
  return transformed(by_level,
                     [](const auto& level) { return ClaimedCache{level.first, level.second}; });
}

void read_curve(Knee& knee, const RateCurve& curve, const std::vector<const Measured*>& members) {
  if (knee.kind == KneeKind::steps) {
    const Steps steps = find_steps(curve);
    knee.outcome = steps.outcome;
    knee.at = transformed(steps.places, [&](std::size_t place) { return members[place]->point; });
    return;
  }
  const Saturation saturation = find_saturation(
      curve, knee.kind == KneeKind::size ? saturation_by_size : saturation_by_threads);
  knee.outcome = saturation.outcome;
  if (knee.outcome != KneeOutcome::found) return;
  knee.at = {members[saturation.place]->point};
  knee.peak_bytes_per_second = saturation.peak;
}

void add_knees(Knees& knees, KneeKind kind, const std::vector<Measured>& all, const Host& host) {
  const bool by_threads = kind == KneeKind::threads;
  const auto x_of = [&](const Measured* each) {
    return by_threads ? each->point.threads : each->point.size_bytes;
  };
  const auto sweep_of = [&](const Measured& each) {
    const Identity& identity = each.last->identity;
    return apart_from(identity, by_threads ? "threads" : size_key_of(identity));
  };
  for (auto& [sweep, members] : in_groups<Identity>(all, sweep_of)) {
    std::erase_if(members,
                  [&](auto* each) { return x_of(each) == 0 || !can_have(kind, *each->last); });
    std::ranges::stable_sort(members, {}, x_of);
    // `cores` may be the same count as `all`.
    members.erase(std::ranges::unique(members, {}, x_of).begin(), members.end());
    const RateCurve curve = transformed(members, [&](const Measured* each) {
      const SweepPoint& point = each->point;
      const double rate =
          point.bytes_per_second > 0 ? point.bytes_per_second : 1 / point.pass_seconds;
      return RatePoint{static_cast<double>(x_of(each)), rate, each->doubt};
    });
    if (!is_sweep(kind, curve)) continue;
    Knee knee{.kind = kind, .sweep = sweep};
    for (const auto* each : members) knee.benchmarks.push_back(each->point.benchmark);
    read_curve(knee, curve, members);
    if (knee.outcome == KneeOutcome::still_rising && ends_in_a_leap(kind, curve)) continue;
    if (kind == KneeKind::steps) knee.caches = claimed_caches(*members.back()->last, host);
    knee.text = knee_sentence(knee, members.front()->point, members.back()->point);
    knees.push_back(std::move(knee));
  }
}

}  // namespace

Knees find_knees(const std::vector<Result>& verified, const Host& host) {
  const auto all =
      transformed(in_groups<std::string>(verified, [](const Result& each) { return each.name; }),
                  [](const auto& group) { return measured_of(group.second); });
  Knees knees;
  for (const auto kind : {KneeKind::size, KneeKind::steps, KneeKind::threads}) {
    add_knees(knees, kind, all, host);
  }
  return knees;
}

}  // namespace bytepath
