#include <cmath>
#include <cstring>

#include "cpu/plain_kernels.h"
#include "cpu/tuned_kernels.h"
#include "memory/array_workload.h"
#include "support/expect_error.h"
#include "support/synthetic_machine.h"

namespace bytepath {
namespace {

std::unique_ptr<Workload> arrays(Operation operation, std::size_t bytes, Kernel kernel = {},
                                 std::size_t threads = 1) {
  static const auto machine = discover_machine();
  const bool doubles = operation >= Operation::scale;
  return make_array_workload(machine, {.operation = operation,
                                       .elements = doubles ? Elements::doubles : Elements::bits,
                                       .bytes = bytes,
                                       .cpus = any_cpus(threads),
                                       .kernel = std::move(kernel)});
}

void run_and_verify(Workload& workload, std::uint64_t passes = 2) {
  workload.poison();
  workload.run(passes);
  workload.verify();
}

testing::AssertionResult caught(Operation operation, const std::string& text,
                                const Kernel& faulty) {
  return throws(Status::failed, text, [&] { run_and_verify(*arrays(operation, 65536, faulty)); });
}

class EveryOperation : public testing::TestWithParam<Operation> {
 protected:
  Kernel right = tuned_kernel(GetParam(), {});
};

TEST_P(EveryOperation, VerifiesAtAnOddSizeOverTwoThreads) {
  EXPECT_NO_THROW(run_and_verify(*arrays(GetParam(), 1'000'003, {}, 2)));
}

TEST_P(EveryOperation, VerifiesWithMoreThreadsThanThereIsWorkFor) {
  EXPECT_NO_THROW(run_and_verify(*arrays(GetParam(), 11, {}, 3)));
}

TEST_P(EveryOperation, ASkippedTailIsCaught) {
  EXPECT_TRUE(caught(GetParam(), GetParam() == Operation::read ? "summed to" : "at byte 65528",
                     [&](const Operands& operands, std::uint64_t passes) {
                       return right(operands.slice({0, operands.bytes - 8}), passes);
                     }));
}

TEST_P(EveryOperation, ARepeatedBlockIsCaught) {
  const auto stuck_source = [&](const Operands& operands, std::uint64_t passes) {
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < operands.bytes; at += 4096) {
      auto block = operands.slice({0, 4096});
      block.out = operands.slice({at, 4096}).out;
      sum += right(block, passes);
    }
    return sum;
  };
  EXPECT_TRUE(caught(GetParam(), "verification failed", stuck_source));
}

TEST_P(EveryOperation, AGoodWarmUpDoesNotHideIdlePasses) {
  bool idle = false;
  const auto workload = arrays(GetParam(), 4096, [&](const Operands& operands, auto passes) {
    return idle ? 0 : right(operands, passes);
  });
  run_and_verify(*workload);
  idle = true;
  EXPECT_TRUE(throws(Status::failed, "verification failed", [&] { run_and_verify(*workload); }));
}

INSTANTIATE_TEST_SUITE_P(All, EveryOperation,
                         testing::Values(Operation::read, Operation::write, Operation::copy,
                                         Operation::scale, Operation::add, Operation::triad),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST(Verification, ANanIsCaughtAndNamed) {
  EXPECT_TRUE(caught(Operation::triad, "found nan", [](const Operands& operands, auto passes) {
    plain_kernel(Operation::triad)(operands, passes);
    const double nan = std::nan("");
    std::memcpy(operands.out[0] + 800, &nan, sizeof nan);
    return 0;
  }));
}

TEST(Verification, SwappedSourcesAreCaught) {
  EXPECT_TRUE(caught(Operation::triad, "expected", [](Operands operands, auto passes) {
    std::swap(operands.in[0], operands.in[1]);
    return plain_kernel(Operation::triad)(operands, passes);
  }));
}

TEST(Verification, AReadThatDropsPassesIsCaught) {
  EXPECT_TRUE(caught(Operation::read, "in 2 passes", [](const Operands& operands, auto) {
    return tuned_kernel(Operation::read, {})(operands, 1);
  }));
}

TEST(Verification, TenThousandTriadPassesStillVerify) {
  EXPECT_NO_THROW(run_and_verify(*arrays(Operation::triad, 8192), 10'000));
  EXPECT_NO_THROW(
      run_and_verify(*arrays(Operation::triad, 8192, plain_kernel(Operation::triad)), 10'000));
}

TEST(Pattern, NamesTheFirstBadByteEvenInAPartialWord) {
  const Pattern pattern(7);
  std::vector<std::byte> piece(4099);
  pattern.fill(piece, 4096);
  piece[4098] ^= std::byte{1};
  EXPECT_TRUE(
      throws(Status::failed, "X is wrong at byte 8194", [&] { pattern.verify(piece, "X", 4096); }));
  pattern.poison(piece);
  EXPECT_TRUE(throws(Status::failed, "never written", [&] { pattern.verify(piece, "X"); }));
}

TEST(Pattern, DiffersBetweenBuffers) {
  std::vector<std::byte> piece(64);
  Pattern(1).fill(piece);
  EXPECT_TRUE(throws(Status::failed, "wrong", [&] { Pattern(2).verify(piece, "X"); }));
}

}  // namespace
}  // namespace bytepath
