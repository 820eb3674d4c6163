#include "soak/soak.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <utility>

#include "core/size.h"
#include "core/symptom.h"
#include "findings/registry.h"
#include "soak/drops.h"
#include "soak/error_counters.h"
#include "soak/length.h"
#include "support/expect_error.h"
#include "support/scratch_folder.h"
#include "support/scripted_workload.h"

namespace bytepath::soak {
namespace {

using Shape = std::function<double(double seconds)>;

Timeline ten_minutes() {
  Timeline timeline{.planned_seconds = 600, .is_complete = true};
  for (const double end : interval_ends(600)) timeline.intervals.push_back({end - 10, end});
  return timeline;
}

void add(Timeline& timeline, Track track, const Shape& shape) {
  for (const auto& interval : timeline.intervals)
    track.rates.push_back(1e9 * shape(interval.start));
  timeline.tracks.push_back(track);
}

// When the drop began, or -1.
double drop_of(const Shape& shape) {
  auto timeline = ten_minutes();
  add(timeline, {}, shape);
  return lasting_drop(timeline, timeline.tracks[0]).value_or(Drop{.start = -1}).start;
}

Shape low_between(double start, double end, double share = 0.6) {
  return [=](double time) { return time >= start && time < end ? share : 1; };
}

Findings findings_of(const Timeline& timeline, Host host = {}) {
  host.soak = timeline;
  const std::vector<Result> none;
  auto findings = judge_run(RunView(none, host));
  std::erase_if(findings, [](const Finding& finding) { return finding.blames.empty(); });
  return findings;
}

TEST(SoakLength, TakesEachUnit) {
  EXPECT_EQ(parse_length("90s"), 90);
  EXPECT_EQ(parse_length(" 10 MIN"), 600);
  EXPECT_EQ(parse_length("1.5h"), 5400);
  for (const char* text : {"", "10", "m", "0s", "-1m", "1d", "169h", "1..2m", "nanm"}) {
    EXPECT_TRUE(throws(Status::bad_input, "not a time", [&] { parse_length(text); })) << text;
  }
}

TEST(SoakLength, HasFewIntervalsHoweverLongItIs) {
  for (const double seconds : {1.0, 100.0, 304.0, 600.0, 3601.0, 604800.0}) {
    const auto ends = interval_ends(seconds);
    EXPECT_THAT(ends.size(), testing::AllOf(testing::Ge(12), testing::Le(360)));
    EXPECT_TRUE(std::ranges::is_sorted(ends));
    EXPECT_NEAR(ends.back(), seconds, 1e-6);
    EXPECT_LE(ends[2], 32);
  }
}

TEST(LastingDrop, IsFoundWhereItBegan) {
  EXPECT_EQ(drop_of(low_between(240, 600)), 240);
  EXPECT_EQ(drop_of(low_between(40, 120)), 40);
  EXPECT_EQ(
      drop_of([](double time) { return low_between(50, 70)(time) * low_between(300, 600)(time); }),
      300);
  EXPECT_EQ(drop_of([](double time) { return time >= 200 && std::fmod(time, 20) == 0 ? 0.5 : 1; }),
            200);
  EXPECT_NEAR(drop_of([](double time) { return 1 - time / 2000; }), 310, 10);
}

TEST(LastingDrop, IsNoDipNoSmallStepAndNoNoise) {
  EXPECT_EQ(drop_of(low_between(240, 290, 0.1)), -1);
  EXPECT_EQ(drop_of(low_between(60, 600, 0.9)), -1);
  EXPECT_EQ(drop_of([](double time) { return std::fmod(time, 50) == 40 ? 0.5 : 1; }), -1);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(1, 0.04);
  for (int soak = 0; soak < 300; ++soak)
    EXPECT_EQ(drop_of([&](double) { return noise(random); }), -1);
}

TEST(LastingDrop, IsNotPutOnALoadThatLostItsCpus) {
  auto timeline = ten_minutes();
  for (auto& interval : timeline.intervals) interval.lost_cpu = interval.start >= 100 ? 0.4 : 0;
  add(timeline, {.by_cpu = true}, low_between(100, 600));
  add(timeline, {}, low_between(100, 600));
  EXPECT_FALSE(lasting_drop(timeline, timeline.tracks[0]));
  EXPECT_TRUE(lasting_drop(timeline, timeline.tracks[1]));
}

TEST(LastingDrop, BlamesTheMemoryAndNotTheGpusThatUseIt) {
  const auto memory = suspect_memory("", 0);
  auto timeline = ten_minutes();
  add(timeline, {.title = "it", .devices = {memory}}, low_between(260, 400));
  add(timeline, {.devices = {suspect_gpu("", 0, "")}, .shares = {memory}}, low_between(260, 400));
  const auto findings = findings_of(timeline);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].blames, Components{memory});
  EXPECT_EQ(
      findings[0].evidence,
      "at 4:20 into the soak, it fell from 1 GB/s to 0.6 GB/s (60%), and stayed low until 6:40");
  EXPECT_TRUE(fails_machine(findings[0]));
  EXPECT_FALSE(fails_machine(findings_of(timeline, {.machine = {.is_virtual = true}}).at(0)));
  const Host shared{.machine = {.total_cpus = 8, .cpus = std::vector<Cpu>(2)}};
  EXPECT_FALSE(fails_machine(findings_of(timeline, shared).at(0)));
}

TEST(LastingDrop, OfTheMemoryHidesNoGpuThatFellAtAnotherTime) {
  const auto memory = suspect_memory("", 0);
  auto timeline = ten_minutes();
  add(timeline, {.devices = {memory}}, low_between(60, 140));
  add(timeline, {.devices = {suspect_gpu("", 0, "")}, .shares = {memory}}, low_between(300, 600));
  EXPECT_EQ(findings_of(timeline).size(), 2);
}

TEST(LastingDrop, OfAPartitionMayBeItsNeighboursDoing) {
  auto timeline = ten_minutes();
  add(timeline, {.devices = {suspect_gpu("", 0, "")}}, low_between(300, 600));
  Host host;
  host.gpu_system.gpus.emplace_back();
  EXPECT_TRUE(fails_machine(findings_of(timeline, host).at(0)));
  host.gpu_system.gpus[0].health.is_isolated = true;
  EXPECT_FALSE(fails_machine(findings_of(timeline, host).at(0)));
}

TEST(SoakCounters, NameTheModuleWhoseErrorsGrew) {
  const ScratchFolder root;
  const std::string edac = "sys/devices/system/edac/mc/mc1/";
  const auto count = [&](int corrected) {
    root.write(edac + "dimm0/dimm_ce_count", "7\n");
    root.write(edac + "dimm4/dimm_ce_count", fmt::format("{}\n", corrected));
    root.write(edac + "dimm4/dimm_label", "CPU_SrcID#0_MC#1_Chan#2_DIMM#0\n");
    return read_memory_errors("", root.path());
  };
  const auto before = count(2);
  EXPECT_TRUE(findings_of({.memory_error_growth = growth_between(before, count(2))}).empty());
  const auto findings = findings_of({.memory_error_growth = growth_between(before, count(5))});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].id, "ecc-errors");
  EXPECT_THAT(findings[0].evidence, testing::AllOf(testing::HasSubstr("Chan#2_DIMM#0"),
                                                   testing::EndsWith("corrected +3")));
}

TEST(Soak, VerifiesThroughoutAndKeepsTheIntervalsBeforeAFault) {
  ScriptedWorkload workload;
  workload.description.parts = {{.pass_bytes = 1e8, .pass_seconds = 0.01}};
  double last_verified = 0;
  workload.on_verify = [&] {
    EXPECT_LT(workload.wall - std::exchange(last_verified, workload.wall), 3);
    if (workload.wall > 3005) throw Failure("wrong data");
  };
  Timeline timeline{.planned_seconds = 3600, .tracks = {{}}};
  const Observer observer{[] {}, [] { return false; }};
  EXPECT_TRUE(throws(Status::failed, "wrong",
                     [&] { run(workload, timeline, observer, [&] { return workload.wall; }); }));
  EXPECT_FALSE(timeline.is_complete);
  EXPECT_EQ(timeline.tracks[0].rates.size(), 300);
  EXPECT_THAT(timeline.tracks[0].rates, testing::Each(testing::DoubleNear(1e10, 1)));
}

// Runs one of ten minutes.
void soak(ScriptedWorkload& workload) {
  workload.description.parts = {{.pass_bytes = 1e8, .pass_seconds = 0.01}};
  Timeline timeline{.planned_seconds = 600, .tracks = {{}}};
  run(workload, timeline, {[] {}, [] { return false; }}, [&] { return workload.wall; });
  EXPECT_NEAR(timeline.intervals.back().end, 600, 10);
}

TEST(Soak, KeepsTheLoadsBusyWhereVerifyingTakesLong) {
  ScriptedWorkload workload;
  double rest = 0;
  workload.on_verify = [&] {
    workload.wall += 3;
    rest += 3;
  };
  soak(workload);
  EXPECT_LT(rest / workload.wall, 0.35);
}

TEST(Soak, EndsOnTimeThoughALoadCollapses) {
  ScriptedWorkload workload;
  workload.pass_seconds = [&](int) { return workload.wall < 100 ? 0.01 : 0.6; };
  soak(workload);
}

TEST(SoakLoads, NeedNoNodeThatTheJobCannotPlaceMemoryOn) {
  const Inventory inventory{.threads = {{1, 4}, {2, 4}},
                            .memory_nodes = {0, 1, 2},
                            .gpus = {{}},
                            .nics = {{"far", 0}, {"near", 2}}};
  const auto loads = main_loads({}, inventory, {"rdma"});
  EXPECT_EQ(loads.at(0).transfer.sources.at(0).index, 1);
  EXPECT_EQ(loads.at(1).transfer.sources.at(0).index, 2);
  EXPECT_EQ(main_loads({.hides_nodes = true}, inventory, {"memory", "gpu", "rdma"}).size(), 3);
}

TEST(SoakLoads, GrowUntilTheyTakeAsLongAsTheSlowest) {
  const Loads loads{
      {{.bytes = 16 * MiB}, GiB}, {{.bytes = 16 * MiB}, GiB}, {{.bytes = 16 * MiB}, GiB}};
  const auto transfers = balanced(loads, {8, 2, 0.01}, 1);
  EXPECT_EQ(transfers[0].bytes, 16 * MiB);
  EXPECT_EQ(transfers[1].bytes, 64 * MiB);
  EXPECT_EQ(transfers[2].bytes, GiB);
}

}  // namespace
}  // namespace bytepath::soak
