#include "findings/knees.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/lists.h"
#include "findings/made_up.h"

namespace bytepath {
namespace {

std::vector<std::string> knee_texts(const std::vector<Result>& results,
                                    const Host& host = whole_host()) {
  return transformed(find_knees(results, host), &Knee::text);
}

// The last count is `all`. Each thread reads 10 GB/s, and all together at most `limit`.
std::vector<Result> reads_by(const std::vector<int>& counts, double limit) {
  return transformed(counts, [&](int count) {
    const bool is_all = count == counts.back();
    auto result = steady({.path = Path::dram,
                          .operation = "read",
                          .best_case = is_all,
                          .whole_machine = is_all,
                          .family = "memory",
                          .keys = {{"threads", is_all ? "all" : std::to_string(count)}}},
                         std::min(10.0 * count, limit));
    result.description.counters["thread_count"] = count;
    return result;
  });
}

std::vector<Result> by_size(const Identity& identity, std::size_t last, const auto& rate_of) {
  return transformed(size_sweep(4 * KiB, last, 2), [&](std::size_t bytes) {
    return steady(identity, rate_of(static_cast<double>(bytes)), 0, bytes);
  });
}

double link_rate(double bytes) { return bytes / (9e3 + bytes / 25); }

TEST(Knees, CountThreadsWhateverTheirNames) {
  using testing::ElementsAre;
  EXPECT_THAT(knee_texts(reads_by({16, 1, 4, 8, 12, 32, 64}, 120)),
              ElementsAre("12 of 64 threads give 95% of the best rate."));
  EXPECT_THAT(knee_texts(reads_by({16, 32, 64}, 120)),
              ElementsAre("16 of 64 threads give 95% of the best rate. Fewer were not measured."));
  EXPECT_THAT(knee_texts(reads_by({1, 2}, 120)),
              ElementsAre("The rate is still rising at 2 threads, so it has no knee."));
  EXPECT_THAT(knee_texts(reads_by({1, 64}, 120)), nothing());
  EXPECT_THAT(knee_texts(reads_by({1, 8, 64}, 120)), nothing());
}

TEST(Knees, AreNotReadFromThreadsThatWaitedForTheirCpus) {
  auto results = reads_by({1, 2}, 10);
  results[1].samples[0] *= 1.1;
  EXPECT_EQ(knee_texts(results).at(0), "1 of 2 threads gives 95% of the best rate.");
  results[1].disturbance.waiting = 0.5;
  EXPECT_EQ(knee_texts(results).at(0), "The curve is too noisy to show a knee.");
}

TEST(Knees, KeepDevicesApartAndNameWhatMoves) {
  auto results = by_size(upload(Buffers::pinned, 0), GiB, link_rate);
  for (const auto& more : {by_size(upload(Buffers::pinned, 1), 256 * KiB, link_rate),
                           by_size(messages(Buffers::warm), GiB, link_rate)}) {
    results.insert(results.end(), more.begin(), more.end());
  }
  EXPECT_THAT(
      knee_texts(results),
      testing::ElementsAre("Copies of 2 MiB reach 90% of the peak, and take 93 us each.",
                           "The rate is still rising at 256 KiB, so it has no knee.",
                           "Messages of 2 MiB reach 90% of the peak, and take 93 us each."));
}

TEST(Knees, OfADriveAreAtASizeOfRequestsAndNotOfFiles) {
  const Identity read{.path = Path::storage, .operation = "read", .family = "storage"};
  EXPECT_THAT(knee_texts(by_size(read, GiB, link_rate)), nothing());
  const auto results = transformed(size_sweep(4 * KiB, 64 * MiB, 2), [&](std::size_t block) {
    auto result = steady(read.with({{"block", size_name(block)}}),
                         link_rate(static_cast<double>(block)), 0, GiB);
    result.description.counters["block_bytes"] = static_cast<double>(block);
    return result;
  });
  EXPECT_THAT(knee_texts(results),
              testing::ElementsAre("Requests of 2 MiB reach 90% of the peak."));
}

TEST(Knees, StandBesideTheCachesOfTheirCpusAndSurviveTheFile) {
  auto host = whole_host();
  host.machine.caches = {{1, 48 * KiB, 64, {0}}, {1, 32 * KiB, 64, {1}}, {2, 2 * MiB, 64, {0, 1}}};
  auto results = by_size({.path = Path::cache, .operation = "read", .family = "cache"}, 64 * MiB,
                         [](double bytes) { return bytes < 5e4   ? 200
                                                   : bytes < 2e6 ? 100
                                                                 : 20; });
  for (auto& result : results) result.description.facts["cpus"] = std::string("0");
  const Json stored = find_knees(results, host);
  EXPECT_EQ(
      stored.at(0).at("text"),
      "The rate steps down after 32 KiB and 1 MiB. The machine claims L1 48 KiB and L2 2 MiB.");
  const auto read = stored.get<Knees>();
  EXPECT_EQ(read.at(0).at.at(1).size_bytes, MiB);
  EXPECT_EQ(read.at(0).caches.at(0).bytes, 48 * KiB);

  for (auto& result : results) {
    result.description.metric = Metric::latency;
    result.samples.assign(10, result.description.size_bytes <= 32 * KiB ? 1e-9 : 4e-9);
  }
  EXPECT_THAT(knee_texts(results), testing::ElementsAre("The latency steps up after 32 KiB."));
}

}  // namespace
}  // namespace bytepath
