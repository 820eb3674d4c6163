#include <gmock/gmock.h>

#include "core/size.h"
#include "gpu/amd.h"
#include "gpu/nvml.h"
#include "support/scratch_folder.h"

namespace bytepath::gpu {
namespace {

TEST(Nvml, CountsActiveLinksAndNamesThrottling) {
  const Nvml nvml(FAKE_NVML);
  EXPECT_EQ(nvml.read("0000:01:00.0").active_nvlinks, 3);
  EXPECT_THAT(nvml.read("0000:01:00.0").throttle_reasons,
              testing::ElementsAre("power_cap", "hardware_thermal"));
  EXPECT_EQ(nvml.read("0000:02:00.0").active_nvlinks, 0);
  EXPECT_THAT(nvml.read("0000:02:00.0").throttle_reasons, testing::IsEmpty());
}

TEST(Nvml, WhatItCannotLearnIsUnknown) {
  EXPECT_EQ(Nvml(FAKE_NVML).read("0000:03:00.0").active_nvlinks, std::nullopt);
  EXPECT_EQ(Nvml(FAKE_NVML).read("0000:ff:00.0").active_nvlinks, std::nullopt);
  EXPECT_EQ(Nvml("libabsent.so").read("0000:01:00.0").active_nvlinks, std::nullopt);
}

Device amd_device(const std::string& architecture, const std::string& address) {
  const ScratchFolder root;
  const std::string nodes = "sys/class/kfd/kfd/topology/nodes/";
  root.write(nodes + "0/properties", "cpu_cores_count 64\nsimd_count 0\nlocation_id 0\n");
  root.write(nodes + "1/properties", "simd_count 440\nlocation_id 49408\ndomain 0\n");
  root.write(nodes + "1/io_links/0/properties", "type 11\nnode_from 1\nnode_to 2\n");
  root.write(nodes + "1/io_links/1/properties", "type 2\nnode_from 1\nnode_to 0\n");
  root.write(nodes + "2/properties", "simd_count 440\nlocation_id 50688\ndomain 1\n");
  root.write(nodes + "2/io_links/0/properties", "type 11\nnode_from 2\nnode_to 0\n");
  Device device{.architecture = architecture,
                .pci_address = address,
                .cache_bytes = 4 * MiB,
                .memory_peak = 2662e9,
                .host_link = Interconnect::pcie};
  complete_amd_device(device, root.path());
  return device;
}

TEST(Amd, TheHostLinkComesFromTheDriversTopology) {
  EXPECT_EQ(amd_device("gfx90a", "0000:c1:00.0").host_link, Interconnect::pcie);
  EXPECT_EQ(amd_device("gfx90a", "0001:c6:00.0").host_link, Interconnect::other);
  EXPECT_EQ(amd_device("gfx90a", "0000:c6:00.0").host_link, Interconnect::unknown);
}

TEST(Amd, ThePeakIsGivenOnlyWhereTheFormulaIsKnown) {
  EXPECT_EQ(amd_device("gfx90a:sramecc+:xnack-", "").memory_peak, 2662e9);
  EXPECT_EQ(amd_device("gfx942", "").memory_peak, 5324e9);
  EXPECT_EQ(amd_device("gfx942", "").cache_bytes, 260 * MiB);
  EXPECT_EQ(amd_device("gfx1100", "").memory_peak, 0);
}

}  // namespace
}  // namespace bytepath::gpu
