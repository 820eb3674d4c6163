#include "counters/traffic.h"

#include <rapidcheck.h>

#include "counters/pmu_tree.h"

namespace bytepath {
namespace {

constexpr std::uint64_t one_second = 1'000'000'000;

// Scopes: machine; socket 0, its channels 0 and 1; socket 1, its channels 0 and 1.
class TrafficTest : public testing::Test {
 protected:
  CounterPlan plan_ = four_channel_plan();
  Counts counts_ = Counts(8, {1000, one_second, one_second});
};

TEST_F(TrafficTest, AddsChannelsToSocketsAndTheMachine) {
  counts_[7].value = 5000;
  const auto traffic = traffic_of(plan_, counts_);
  EXPECT_EQ(traffic[6].read->bytes, 64'000);
  EXPECT_EQ(traffic[6].write->bytes, 320'000);
  EXPECT_EQ(traffic[4].total->bytes, 512'000);
  EXPECT_EQ(traffic[1].total->bytes, 256'000);
  EXPECT_EQ(traffic[0].total->bytes_per_second, 768'000);
  EXPECT_EQ(traffic[0].counted_share, 1);
}

TEST_F(TrafficTest, ScalesForMultiplexingAndUsesTheRealTime) {
  counts_[0] = {1000, 2 * one_second, one_second / 2};
  const auto traffic = traffic_of(plan_, counts_);
  EXPECT_EQ(traffic[2].read->bytes, 256'000);
  EXPECT_EQ(traffic[2].read->bytes_per_second, 128'000);
  EXPECT_EQ(traffic[0].counted_share, 0.25);
  EXPECT_EQ(traffic[3].counted_share, 1);
}

TEST_F(TrafficTest, ACounterThatNeverRanSpoilsEverySumItIsIn) {
  counts_[0] = {0, one_second, 0};
  counts_[4].value = 0;
  const auto traffic = traffic_of(plan_, counts_);
  for (const int scope : {0, 1, 2}) {
    EXPECT_FALSE(traffic[scope].read || traffic[scope].total);
    EXPECT_TRUE(traffic[scope].write);
    EXPECT_EQ(traffic[scope].counted_share, 0);
  }
  EXPECT_EQ(traffic[3].read->bytes, 0);
  EXPECT_TRUE(traffic[4].total);
}

TEST_F(TrafficTest, ATallyScalesEachIntervalAndFillsMissedOnes) {
  Tally tally(plan_);
  for (const Count count : {Count{100, one_second, one_second},
                            Count{100, one_second, one_second / 10}, Count{0, 2 * one_second, 0}}) {
    counts_[0] = count;
    tally.add(counts_);
  }
  const auto flow = tally.traffic()[2];
  EXPECT_DOUBLE_EQ(flow.read->bytes, 2 * 1100 * 64);
  EXPECT_DOUBLE_EQ(flow.read->bytes_per_second, 550 * 64);
  EXPECT_DOUBLE_EQ(flow.counted_share, 1.1 / 4);
}

TEST_F(TrafficTest, FlagsOnlyWhatIsAboveItsCeiling) {
  share_ceiling(plan_, {.bytes_per_second = 800'000}, 4);
  counts_[0].value = 2500;
  const auto traffic = traffic_of(plan_, counts_);
  for (std::size_t scope = 0; scope < traffic.size(); ++scope) {
    EXPECT_EQ(traffic[scope].above_ceiling, scope == 2) << scope;
  }
}

TEST_F(TrafficTest, ACounterMayWrapButNotStepBack) {
  Counts sum;
  add_difference(sum, {{~0ULL - 1, 10, 10}, {500, 10, 10}}, {{3, 30, 20}, {400, 30, 30}});
  EXPECT_EQ(sum[0].value, 5U);
  EXPECT_EQ(sum[0].running_ns, 10U);
  EXPECT_EQ(sum[1].enabled_ns, 20U);
  EXPECT_EQ(sum[1].running_ns, 0U);
}

TEST_F(TrafficTest, ASteadyRateSurvivesAnyRotation) {
  EXPECT_TRUE(rc::check([&] {
    for (auto& count : counts_) {
      const auto running = *rc::gen::inRange<std::uint64_t>(1, one_second);
      count = {3 * running, running + *rc::gen::inRange<std::uint64_t>(0, one_second), running};
    }
    const double rate = traffic_of(plan_, counts_).front().total->bytes_per_second;
    RC_ASSERT(std::abs(rate / (8 * 3e9 * 64) - 1) < 1e-9);
  }));
}

}  // namespace
}  // namespace bytepath
