#include "core/size.h"
#include "support/expect_error.h"
#include "support/synthetic_machine.h"
#include "topology/cpu_choice.h"

namespace bytepath {
namespace {

using testing::ElementsAre;

// Siblings are neighbours: cores 0 to 7 hold CPUs 0-1, 2-3, ...
constexpr const char* two_sockets =
    "package:2 [numa(memory=64GiB)] l3:2(size=32MiB) l2:2(size=1MiB) core:1 pu:2";

TEST(CpuChoice, SpreadsOverNodesThenCachesAndTakesSiblingsLast) {
  const auto machine = synthetic_machine(two_sockets);
  EXPECT_FALSE(machine.is_this_system);
  EXPECT_THAT(spread_cpus(machine),
              ElementsAre(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15));
  EXPECT_THAT(choose_cpus(machine, 4), ElementsAre(0, 4, 8, 12));
  EXPECT_THAT(choose_cpus(machine, 3, 1), ElementsAre(8, 10, 12));
  EXPECT_EQ(core_limit(machine), 8U);
  EXPECT_EQ(core_limit(machine, 1), 4U);
}

TEST(CpuChoice, StaysInsideTheCpusetAndTheQuota) {
  auto machine = synthetic_machine(two_sockets);
  std::erase_if(machine.cpus, [](const Cpu& cpu) { return cpu.id < 1 || cpu.id > 3; });
  EXPECT_THAT(spread_cpus(machine), ElementsAre(1, 2, 3));
  EXPECT_TRUE(throws(Status::bad_input, "may use 3 (CPUs 1-3)", [&] { choose_cpus(machine, 4); }));

  machine.limits.cpu_quota = 2.5;
  EXPECT_EQ(thread_limit(machine), 2U);
  EXPECT_TRUE(throws(Status::bad_input, "quota of 2.5", [&] { choose_cpus(machine, 3); }));
  machine.limits.cpu_quota = 0.5;
  EXPECT_EQ(thread_limit(machine), 1U);
}

TEST(Layout, ANodeBesideTheCpusOwnHasNoCpus) {
  const auto machine =
      synthetic_machine("package:2 [numa(memory=8GiB)] [numa(memory=2GiB)] core:2 pu:1");
  EXPECT_THAT(machine.nodes_with_cpus(), ElementsAre(0, 2));
  EXPECT_THAT(machine.nodes_with_memory(), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(machine.node(1).cpus, testing::IsEmpty());
}

TEST(Layout, KeepsTheKernelsSparseIds) {
  const auto machine = synthetic_machine("numa:3(memory=1GiB indexes=8,0,250) core:2 pu:1");
  EXPECT_THAT(machine.nodes_with_cpus(), ElementsAre(0, 8, 250));
  EXPECT_THAT(machine.cpu_ids(8), ElementsAre(0, 1));
  EXPECT_TRUE(throws(Status::bad_input, "has 0,8,250", [&] { machine.node(1); }));
}

TEST(Layout, CountsEachCacheOnceAndTakesTheLargerLevel) {
  const auto machine = synthetic_machine(two_sockets);
  EXPECT_EQ(machine.cache_bytes({0, 1, 2}), 32 * MiB);
  EXPECT_EQ(machine.cache_bytes(machine.cpu_ids()), 128 * MiB);
  const auto altra = synthetic_machine("l3:1(size=16MiB) l2:128(size=1MiB) core:1 pu:1");
  EXPECT_EQ(altra.cache_bytes(altra.cpu_ids()), 128 * MiB);
}

TEST(Layout, HiddenCachesAreNotTakenForNone) {
  EXPECT_EQ(synthetic_machine("core:2 pu:1").cache_bytes({0}), assumed_cache_bytes);
}

TEST(Layout, AWorkingSetNearTheCachesHasNoMemoryCeiling) {
  auto machine = synthetic_machine(two_sockets);
  machine.dram = declared_dram("8x3200");
  EXPECT_TRUE(machine.memory_ceiling(128 * MiB, {0}));
  EXPECT_FALSE(machine.memory_ceiling(127 * MiB, {0}));
}

}  // namespace
}  // namespace bytepath
