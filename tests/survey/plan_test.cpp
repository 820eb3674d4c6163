#include "tools/bytepath/survey/plan.h"

#include <gmock/gmock.h>

#include "support/scratch_folder.h"

namespace bytepath::survey {
namespace {

using testing::ElementsAre;

std::vector<std::string> step_names(const Plan& plan) {
  std::vector<std::string> names(plan.steps.size());
  std::ranges::transform(plan.steps, names.begin(), &Step::name);
  return names;
}

class SurveyPlan : public testing::Test {
 protected:
  void add_port(const std::string& device, const char* state) const {
    root.write("sys/class/infiniband/" + device + "/ports/1/state", state);
  }
  void add_display(const std::string& address, const char* vendor) const {
    root.write("sys/bus/pci/devices/" + address + "/class", "0x030000\n");
    root.write("sys/bus/pci/devices/" + address + "/vendor", vendor);
  }
  Plan rdma_plan() const { return make_plan(find_hardware(root.path()), {.parts = {"rdma"}}); }

  ScratchFolder root;
};

TEST_F(SurveyPlan, HasAStepForEachActivePortAndASparePortIsNoFault) {
  add_port("mlx5_0", "4: ACTIVE\n");
  add_port("mlx5_1", "1: DOWN\n");
  add_port("mlx5_2", "4: ACTIVE\n");
  const auto plan = rdma_plan();
  EXPECT_THAT(step_names(plan), ElementsAre("rdma-mlx5_0-1", "rdma-mlx5_2-1"));
  EXPECT_THAT(plan.skipped, ElementsAre(Skip{"rdma-mlx5_1-1", "the port is not active", true}));
}

TEST_F(SurveyPlan, CallsItAFaultIfNoPortIsActive) {
  add_port("mlx5_0", "2: INIT\n");
  EXPECT_THAT(rdma_plan().skipped,
              ElementsAre(Skip{"rdma-mlx5_0-1", "the port is not active", false}));
}

TEST_F(SurveyPlan, HasRailsWithAGpuButNotWithAManagementController) {
  add_port("mlx5_0", "4: ACTIVE\n");
  add_display("0000:02:00.0", "0x1a03\n");
  EXPECT_THAT(step_names(rdma_plan()), ElementsAre("rdma-mlx5_0-1"));
  add_display("0000:41:00.0", "0x10de\n");
  EXPECT_THAT(step_names(rdma_plan()), ElementsAre("rdma-mlx5_0-1", "rdma-rails"));
}

}  // namespace
}  // namespace bytepath::survey
