#include "rdma/nic.h"
#include "support/expect_error.h"
#include "support/thread_ranks.h"
#include "transfer/engine.h"
#include "transfer/gpu/gpu_back_end.h"
#include "transfer/nic/nic_back_end.h"

namespace bytepath {
namespace {

class NicExecutor : public testing::Test {
 protected:
  void SetUp() override {
    if (rdma::find_nics().size() < 2) GTEST_SKIP() << "needs two RDMA ports";
  }

  Engine engine_for(Ranks& ranks, const rdma::Settings& settings = {}) const {
    std::vector<std::unique_ptr<BackEnd>> devices;
    devices.push_back(std::make_unique<GpuBackEnd>(machine, GpuOptions{}));
    devices.push_back(make_nic_back_end(machine, ranks, settings));
    return {machine, ranks, {.pages = Pages::small}, std::move(devices)};
  }

  static Transfer by_nic(int from_rank, int nic_rank, int to_rank, int queue_pairs) {
    return {
        {{.rank = from_rank}},
        {.kind = ExecutorKind::nic, .index = nic_rank, .rank = nic_rank, .sub_index = 1 - nic_rank},
        {{.rank = to_rank}},
        queue_pairs,
        50'001};
  }

  static Description measure(const Engine& engine, const TransferList& test) {
    engine.check(test);
    const auto workload = engine.make(test);
    workload->poison();
    EXPECT_TRUE(throws(Status::failed, "never written",
                       [&] { engine.ranks().together([&] { workload->verify(); }); }));
    workload->run(3);
    workload->verify();
    return workload->describe();
  }

  const Machine machine = discover_machine();
  OneRank alone;
};

TEST_F(NicExecutor, RunsBesideCpuThreads) {
  const Transfer by_cpu{{{}}, {}, {{}}, 1, 4096};
  const auto parts =
      measure(engine_for(alone, {.chunk_bytes = 4096}), {by_nic(0, 0, 0, 3), by_cpu}).parts;
  EXPECT_GT(parts.at(0).ceiling.value().bytes_per_second, 0);
  EXPECT_EQ(std::get<double>(parts[0].facts.at("largest_request_bytes")), 4096);
  EXPECT_NE(parts[0].facts.at("source_port"), parts[0].facts.at("destination_port"));
}

TEST_F(NicExecutor, WritesFromTheSourcesRankAndReadsFromTheDestinations) {
  const auto ends = ThreadRanks{2}.run([&](Ranks& ranks) {
    const auto parts = measure(engine_for(ranks), {by_nic(0, 0, 1, 1), by_nic(0, 1, 1, 2)}).parts;
    EXPECT_EQ(std::get<std::string>(parts.at(0).facts.at("verb")), "write");
    EXPECT_EQ(std::get<std::string>(parts.at(1).facts.at("verb")), "read");
  });
  EXPECT_THAT(ends, testing::Each("ok"));
}

TEST_F(NicExecutor, JoinsTwoGpusByTheirNearestNics) {
  const Transfer between_gpus{{{MemoryKind::device, 0}},
                              {.kind = ExecutorKind::nearest_nic, .sub_index = 1},
                              {{MemoryKind::device, 1}},
                              1,
                              5001};
  const Facts facts = measure(engine_for(alone), {between_gpus}).parts.at(0).facts;
  EXPECT_NE(facts.at("source_port"), facts.at("destination_port"));
  EXPECT_EQ(std::get<std::string>(facts.at("source_registration")), "dma-buf");
}

TEST_F(NicExecutor, RefusesBeforeItAllocates) {
  EXPECT_TRUE(throws(Status::bad_input, "queue pairs are too many",
                     [&] { engine_for(alone).check({by_nic(0, 0, 0, 1025)}); }));
  EXPECT_TRUE(throws(Status::bad_input, "has no GID 200",
                     [&] { engine_for(alone, {.gid_index = 200}).check({by_nic(0, 0, 0, 1)}); }));
}

}  // namespace
}  // namespace bytepath
