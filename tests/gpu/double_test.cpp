// The double is only worth something if it is strict.
#include "gpu/double/double.h"

#include "gpu/gated_batch.h"
#include "support/expect_error.h"

namespace bytepath::gpu {
namespace {

class Strictness : public testing::Test {
 protected:
  static auto refuses(const std::string& rule, const std::function<void()>& action) {
    return throws(Status::failed, rule, action);
  }

  Double gpu{"gpus=2"};
  Buffer host{gpu, Memory::pinned, 0, 64};
  Buffer here{gpu, Memory::device, 0, 64};
  Buffer there{gpu, Memory::device, 1, 64};
  std::vector<std::byte> pageable{64};
  Gate gate{gpu, 0};
  Stream stream{gpu, 0};
};

TEST_F(Strictness, EventsBelongToADevice) {
  const Event own(gpu, 0), other(gpu, 1);
  EXPECT_TRUE(refuses("another device", [&] { gpu.record(stream, other); }));
  EXPECT_TRUE(refuses("two devices", [&] { gpu.seconds_between(own, other); }));
  EXPECT_TRUE(refuses("never recorded", [&] { gpu.wait_for(stream, own); }));
  gpu.record(stream, own);
  EXPECT_TRUE(refuses("not happened", [&] { gpu.seconds_between(own, own); }));
}

TEST_F(Strictness, KernelsTouchOnlyWhatIsMapped) {
  const auto read = [&](const std::byte* from, std::size_t bytes = 64) {
    gpu.launch(stream, {}, TransferKernel{{from}, {here.data()}, 1, 1, bytes});
  };
  EXPECT_TRUE(refuses("peer access", [&] { read(there.data()); }));
  EXPECT_TRUE(refuses("pageable", [&] { read(pageable.data()); }));
  EXPECT_TRUE(refuses("mixed up", [&] { read(host.data()); }));
  EXPECT_TRUE(refuses("past the end", [&] { read(host.address_on(0), 65); }));
  gpu.enable_peer_access(1, 0);
  EXPECT_TRUE(refuses("peer access", [&] { read(there.data()); }));
}

TEST_F(Strictness, NothingArrivesBeforeTheStreamIsDone) {
  here.fill(std::byte{1});
  host.fill(std::byte{0});
  gpu.copy(stream, host.data(), here.data(), 64);
  EXPECT_EQ(*host.data(), std::byte{0});
  gpu.copy(stream, here.data(), host.data(), 64);
  EXPECT_TRUE(refuses("before its stream is done", [&] { here.read(0, pageable); }));
  finish(gpu, stream, 0);
  EXPECT_EQ(*host.data(), std::byte{1});
}

TEST_F(Strictness, AClosedGateAllowsNothingThatCouldWait) {
  EXPECT_TRUE(refuses("before the kernels are loaded", [&] { gate.close(stream); }));
  gpu.load_kernels(0);
  gate.close(stream);
  const auto upload = [&](const void* from) { gpu.copy(stream, here.data(), from, 64); };
  EXPECT_TRUE(refuses("pageable", [&] { upload(pageable.data()); }));
  EXPECT_TRUE(refuses("staged", [&] { upload(there.data()); }));
  EXPECT_TRUE(refuses("allocation", [&] { Buffer(gpu, Memory::device, 0, 1); }));
  EXPECT_TRUE(refuses("first launch", [&] { gpu.launch({1}, {}, TransferKernel{}); }));
  for (int i = 0; i < 16; ++i) upload(host.data());
  EXPECT_TRUE(refuses("too many", [&] { upload(host.data()); }));
  gate.open();
}

TEST(StrictnessDeathTest, LeaksAndEarlyFreesAreFatal) {
  EXPECT_DEATH(Double().create_event(0), "leak");
  const auto free_early = [] {
    Double gpu;
    const Stream stream(gpu, 0);
    const Buffer buffer(gpu, Memory::device, 0, 64);
    gpu.fill(stream, buffer.data(), std::byte{0}, 64);
  };
  EXPECT_DEATH(free_early(), "freed while work");
}

TEST(DoubleSettings, AMistypedWordIsRefused) {
  EXPECT_TRUE(throws(Status::bad_input, "'widht'", [] { Double("widht=4"); }));
  EXPECT_TRUE(throws(Status::bad_input, "'flop'", [] { Double("fault=flop"); }));
}

}  // namespace
}  // namespace bytepath::gpu
