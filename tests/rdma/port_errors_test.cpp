#include "rdma/port_errors.h"

#include "support/scratch_folder.h"

namespace bytepath::rdma {
namespace {

TEST(PortErrors, AreTheGrowthOfTheCountersThatTheDriverHas) {
  const ScratchFolder root;
  const Nic nic{.device = "mlx5_0", .port = 2};
  const auto set = [&](const std::string& name, const char* text) {
    root.write("sys/class/infiniband/mlx5_0/ports/2/counters/" + name, text);
  };
  set("symbol_error", "7\n");
  set("link_downed", "3\n");
  set("port_rcv_errors", "N/A (no PMA)\n");
  const auto before = read_port_errors(nic, root.path());
  set("symbol_error", "19\n");
  set("link_downed", "0\n");
  EXPECT_EQ(port_errors_since(before, nic, root.path()),
            (PortErrors{{"link_downed", 0}, {"symbol_error", 12}}));
}

}  // namespace
}  // namespace bytepath::rdma
