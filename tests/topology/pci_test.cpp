#include "topology/pci.h"

#include <gmock/gmock.h>

#include "support/scratch_folder.h"

namespace bytepath {
namespace {

class PciTree : public testing::Test {
 protected:
  // Adds a device below the last one.
  void add(const std::string& address, const char* type, const char* speed, const char* width,
           const char* max_speed = "16.0 GT/s PCIe\n") {
    folder += "/" + address;
    root.write(folder + "/class", type);
    root.write(folder + "/numa_node", "1\n");
    root.write(folder + "/current_link_speed", speed);
    root.write(folder + "/current_link_width", width);
    root.write(folder + "/max_link_speed", max_speed);
    root.write(folder + "/max_link_width", "16\n");
    root.link("sys/bus/pci/devices/" + address, folder);
  }

  ScratchFolder root;
  std::string folder = "sys/devices/pci0000:00";
};

TEST_F(PciTree, TheSlowestHopIsTheCeiling) {
  add("0000:00:01.0", "0x060400\n", "8 GT/s\n", "4\n", "8 GT/s\n");
  add("0000:01:00.0", "0x060400\n", "8 GT/s\n", "4\n");
  add("0000:02:08.0", "0x060400\n", "16.0 GT/s PCIe\n", "16\n");
  add("0000:3b:00.0", "0x030200\n", "16.0 GT/s PCIe\n", "16\n", "32.0 GT/s PCIe\n");
  const auto path = read_pci_path("0000:3B:00.0", root.path());
  ASSERT_EQ(path.size(), 4U);
  EXPECT_EQ(path[0].kind(), "GPU");
  EXPECT_EQ(path[0].node, 1);

  const auto hops = pcie_hops(path);
  ASSERT_EQ(hops.size(), 2U);
  EXPECT_EQ(hops[0].possible->text(), "16 GT/s x16");
  EXPECT_EQ(hops[1].port, "0000:00:01.0");
  EXPECT_EQ(hops[1].possible->text(), "8 GT/s x16");
  const auto ceiling = pcie_ceiling(hops, false).value();
  EXPECT_NEAR(ceiling.bytes_per_second, 3.938e9, 1e6);
  EXPECT_EQ(ceiling.source, "PCIe 8 GT/s x4 at 0000:01:00.0");
  EXPECT_TRUE(ceiling.certain);
  EXPECT_FALSE(pcie_ceiling(hops, true)->certain);
}

TEST_F(PciTree, AnUnknownLinkGivesNoCeiling) {
  add("0000:00:01.0", "0x060400\n", "Unknown\n", "0\n");
  add("0000:01:00.0", "0x020700\n", "2.5 GT/s PCIe\n", "255\n");
  EXPECT_EQ(read_pci_devices(root.path()).size(), 2U);
  EXPECT_FALSE(pcie_ceiling(pcie_hops(read_pci_path("0000:01:00.0", root.path())), false));
}

TEST(BindingHops, AVirtualMachineKeepsOnlyALinkOfTheDevicesOwn) {
  const PcieHop own{"gpu", "port", {16, 16}}, emulated{"switch", "root", {2.5, 1}};
  const PcieHop degraded{"gpu", "port", {2.5, 1}, PcieLink{16, 16}};
  EXPECT_EQ(binding_hops({own, emulated}, false).size(), 2U);
  EXPECT_THAT(binding_hops({own, emulated}, true),
              testing::ElementsAre(testing::Field(&PcieHop::device, "gpu")));
  EXPECT_TRUE(binding_hops({emulated}, true).empty());
  EXPECT_EQ(binding_hops({degraded}, true).size(), 1U);
}

TEST(PcieLink, RatesFollowEachGenerationsCoding) {
  EXPECT_NEAR((PcieLink{5, 16}.bytes_per_second()), 8e9, 1);
  EXPECT_NEAR((PcieLink{32, 16}.bytes_per_second()), 63.02e9, 1e7);
  EXPECT_NEAR((PcieLink{64, 16}.bytes_per_second()), 121e9, 1);
}

}  // namespace
}  // namespace bytepath
