#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "transfer/clusters.h"
#include "transfer/engine.h"
#include "transfer/language/print.h"
#include "transfer/language/script.h"

namespace bytepath {
namespace {

int any_from(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

std::string any_of(std::initializer_list<const char*> texts) {
  return texts.begin()[any_from(0, static_cast<int>(texts.size()) - 1)];
}

std::string any_device(std::initializer_list<const char*> letters) {
  const auto letter = any_of(letters);
  return letter + any_of({"0", "1", "0", "1", "*", "[0..1]"});
}

std::string any_ends(int count) {
  std::string ends = count == 0 ? "N" : "";
  while (count-- > 0)
    ends += any_device({"C", "h", "B", "D", "K", "E", "W", "P", "g", "F", "U", "M"});
  return ends;
}

std::string any_triple() {
  const int form = any_from(0, 2);
  if (form == 0) {
    const int sources = any_from(0, 2);
    return fmt::format("{}->{}->{}", any_ends(sources), any_device({"C", "G"}),
                       any_ends(any_from(sources == 0 ? 1 : 0, 2)));
  }
  if (form == 1) {
    return fmt::format("{} {}{} {}", any_ends(1), any_device({"D", "B"}), any_of({"", ".2"}),
                       any_ends(any_from(1, 2)));
  }
  return fmt::format("R0{}:{}:R1{}", any_ends(1),
                     any_of({"N", "R1N", "R0I*.1", "R1I0.*", "R0N1B", "R*N0*.1B"}), any_ends(1));
}

TEST(TransferProperties, APrintedTestParsesBackTheSame) {
  const auto cluster = make_cluster(2, 2, 2);
  EXPECT_TRUE(rc::check([&] {
    const int count = any_from(1, 3);
    const bool simple = any_from(0, 1) == 0;
    auto line = simple ? fmt::format("{} {}", count, any_from(1, 99)) : fmt::format("-{}", count);
    for (int i = 0; i < count; ++i) {
      line += " (" + any_triple();
      if (!simple) {
        line += fmt::format(" {} {}{}", any_from(1, 99), 4 * any_from(0, 512),
                            any_of({"", "k", "MB", "MiB", "G"}));
      }
    }
    const auto test = parse_script(line, "drawn", cluster).tests.at(0).transfers;
    const auto again = parse_script(line_of(test, cluster), "printed", cluster);
    const bool same = again.tests.at(0).transfers == test;
    RC_ASSERT(same);
  }));
}

TEST(TransferProperties, RandomCpuTransfersVerify) {
  const auto machine = discover_machine();
  OneRank rank;
  const int node = machine.cpus.front().node;
  EXPECT_TRUE(rc::check([&] {
    const Engine engine(machine, rank,
                        {.pages = Pages::small, .byte_offset = 4U * any_from(0, 40)});
    TransferList test(any_from(1, 2));
    for (auto& transfer : test) {
      const int sources = any_from(0, 8);
      transfer = {
          std::vector(sources, Location{MemoryKind::pageable, node}),
          {ExecutorKind::cpu, node},
          std::vector(any_from(sources == 0 ? 1 : 0, 3), Location{MemoryKind::pinned, node}),
          any_from(1, 2),
          4U * any_from(1, 5000)};
    }
    engine.check(test);
    const auto workload = engine.make(test);
    workload->poison();
    RC_ASSERT(workload->run(any_from(1, 3)) > 0);
    workload->verify();
    if (test[0].destinations.empty()) return;
    workload->poison();
    RC_ASSERT_THROWS(workload->verify());
  }));
}

}  // namespace
}  // namespace bytepath
