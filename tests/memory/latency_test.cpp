#include <cstring>
#include <map>
#include <set>

#include "memory/background_load.h"
#include "memory/latency_workload.h"
#include "support/expect_error.h"
#include "support/synthetic_machine.h"

namespace bytepath {
namespace {

class Chase : public testing::Test {
 protected:
  std::unique_ptr<LatencyWorkload> chase(std::size_t lines) const {
    return std::make_unique<LatencyWorkload>(
        machine, LatencySpec{.bytes = lines * machine.line_bytes(), .cpu = any_cpus(1)[0]});
  }
  static std::byte*& link(std::byte* line) { return *reinterpret_cast<std::byte**>(line); }

  Machine machine = discover_machine();
};

TEST_F(Chase, IsOneCycleThroughEveryLineWithNoFavouriteStride) {
  for (const std::size_t lines : {2, 3, 64, 1000, 4097}) {
    const auto workload = chase(lines);
    std::set<std::byte*> seen;
    std::map<std::ptrdiff_t, int> strides;
    auto* line = workload->memory().data();
    for (; seen.insert(line).second; line = link(line)) ++strides[link(line) - line];
    EXPECT_EQ(line, workload->memory().data());
    EXPECT_EQ(seen.size(), lines);
    for (const auto& [stride, count] : strides) EXPECT_LE(count, 12) << lines << " lines";
  }
}

TEST_F(Chase, VerifiesAfterAnyCountOfLoads) {
  const auto workload = chase(100);
  for (const std::uint64_t loads : {1, 100, 12'345}) {
    workload->poison();
    workload->run(loads);
    workload->run(1);
    EXPECT_NO_THROW(workload->verify());
  }
}

TEST_F(Chase, AShortCutIsCaught) {
  const auto workload = chase(100);
  auto* line = workload->memory().data();
  link(line) = link(link(line));
  workload->poison();
  workload->run(1000);
  EXPECT_TRUE(throws(Status::failed, "the chase should be at", [&] { workload->verify(); }));
}

TEST_F(Chase, UnderLoadBothSidesAreReported) {
  const auto workload = with_load(machine, {any_cpus(2), 1'000'003}, chase(100));
  workload->poison();
  workload->run(1000);
  workload->verify();
  const auto description = workload->describe();
  EXPECT_EQ(description.metric, Metric::latency);
  EXPECT_EQ(description.counters.at("load_threads"), 2);
  EXPECT_GT(description.counters.at("load_GBps"), 0);
}

TEST(Load, LeavesTheFirstCpuToTheMeasurement) {
  const auto machine = synthetic_machine("package:2 [numa(memory=8GiB)] core:2 pu:1");
  EXPECT_THAT(plan_load(machine, 3, {}).cpus, testing::ElementsAre(2, 1, 3));
  EXPECT_THAT(plan_load(machine, 1, {}, 1).cpus, testing::ElementsAre(3));
  EXPECT_TRUE(throws(Status::bad_input, "keep 3 CPUs busy", [&] { plan_load(machine, 4, {}); }));
  EXPECT_THAT(load_cpus(synthetic_machine("core:2 pu:2")), testing::ElementsAre(2, 3));
}

}  // namespace
}  // namespace bytepath
