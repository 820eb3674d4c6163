#include "cpu/thread_team.h"

#include <sched.h>

#include <set>

#include "cpu/kernel_team.h"
#include "support/expect_error.h"

namespace bytepath {
namespace {

std::vector<int> three_cpus() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> cpus;
  for (int cpu = 0; cpus.size() < 3; cpu = (cpu + 1) % CPU_SETSIZE) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

TEST(ThreadTeam, TheSamePinnedThreadsRunEveryJob) {
  ThreadTeam team(three_cpus());
  std::vector<std::set<std::thread::id>> threads(team.size());
  std::vector<std::set<int>> cpus(team.size());
  for (int round = 0; round < 50; ++round) {
    team.run([&](std::size_t member) {
      threads[member].insert(std::this_thread::get_id());
      cpus[member].insert(sched_getcpu());
    });
  }
  for (std::size_t member = 0; member < team.size(); ++member) {
    EXPECT_EQ(threads[member].size(), 1U);
    EXPECT_THAT(cpus[member], testing::ElementsAre(team.cpus()[member]));
  }
}

TEST(ThreadTeam, TheSpanLastsUntilTheSlowestFinishes) {
  ThreadTeam team(three_cpus());
  const auto span = team.run([](std::size_t member) {
    if (member == 1) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  });
  EXPECT_GE(span.seconds(), 0.02);
}

TEST(ThreadTeam, NobodyStartsBeforeTheLineIsComplete) {
  ThreadTeam first(three_cpus());
  ThreadTeam second(three_cpus());
  std::atomic<int> started{0};
  StartLine line(7);
  first.launch([&](std::size_t) { ++started; }, line);
  second.launch([&](std::size_t) { ++started; }, line);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(started, 0);
  line.arrive_and_wait();
  first.wait();
  second.wait();
  EXPECT_EQ(started, 6);
}

TEST(ThreadTeam, PassesOnTheLowestMembersErrorAndGoesOn) {
  ThreadTeam team(three_cpus());
  EXPECT_TRUE(throws(Status::failed, "member 1", [&] {
    team.run([](std::size_t member) {
      if (member > 0) throw Failure("member {}", member);
    });
  }));
  EXPECT_NO_THROW(team.run([](std::size_t) {}));
}

TEST(ThreadTeam, RefusesACpuThatDoesNotExist) {
  EXPECT_TRUE(throws(Status::unavailable, "CPU 60000", [] { ThreadTeam({60'000}); }));
}

TEST(KernelTeam, SumsAllPartsAndLeavesCalibrationOut) {
  ThreadTeam team(three_cpus());
  const std::vector<std::uint64_t> words(100, 1);
  Operands operands{.bytes = 800};
  operands.add_input(reinterpret_cast<const std::byte*>(words.data()));
  KernelTeam kernel(team, operands, {.operation = Operation::read});
  kernel.tune();
  kernel.run(7);
  EXPECT_EQ(kernel.checksum(), 700U);
}

}  // namespace
}  // namespace bytepath
