// Each expected word is worked out from the bit positions in the driver's source.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "counters/perf_events.h"
#include "counters/pmu_tree.h"
#include "support/expect_error.h"

namespace bytepath {
namespace {

using testing::ElementsAre;

// What the kernel is handed for one scope: "read 64B cpu0 type20 config config1 config2".
std::vector<std::string> opened(const CounterPlan& plan, const std::string& name) {
  const auto scope = std::ranges::find(plan.scopes, name, &Scope::name);
  if (scope == plan.scopes.end()) return {"no scope " + name};
  std::vector<std::string> lines;
  for (const auto i : scope->counters) {
    const auto& counter = plan.counters[i];
    const perf_event_attr given = attributes_of(counter);
    const char* kinds[] = {"read", "write", "both"};
    lines.push_back(fmt::format("{} {}B cpu{} type{} {:x} {:x} {:x}",
                                kinds[static_cast<int>(counter.kind)], counter.bytes_per_count,
                                counter.cpu, given.type, given.config, given.config1,
                                given.config2));
  }
  return lines;
}

const std::string any_flit = " ffffffffffffffff ffffffffffffffff";

// drivers/perf/arm_dmc620_pmu.c
void add_altra_controllers(const PmuTree& tree, const std::string& cpumask) {
  int type = 30;
  for (const char* socket : {"1", "5"}) {
    for (const char* address : {"c000", "c400", "c800", "cc00", "d000", "d400", "d800", "dc00"}) {
      tree.add(fmt::format("arm_dmc620_{}0008{}", socket, address), type++, cpumask,
               {{"format/mask", "config:0-44"},
                {"format/match", "config1:0-44"},
                {"format/event", "config2:3-8"},
                {"format/clkdiv2", "config2:9"},
                {"events/clkdiv2_rdwr", "event=0x12,clkdiv2=0x1"}});
    }
  }
}

TEST(Platforms, AttributesCountEverythingAndAskForBothTimes) {
  perf_event_attr expected{};
  expected.type = 20;
  expected.size = sizeof expected;
  expected.config = 0x0304;
  expected.read_format = 3;
  expected.disabled = 1;
  const auto given = attributes_of(four_channel_plan().counters.front());
  EXPECT_EQ(std::memcmp(&given, &expected, sizeof given), 0);
}

TEST(Platforms, AltraPrefersItsControllersAndTellsSocketsByAddress) {
  // Linux 6.1 has no mask; later ones name whichever CPU probed the device.
  for (const std::string cpumask : {"", "3"}) {
    const PmuTree tree(arm_cpuinfo("0x41", "0xd0c"));
    tree.write("sys/devices/soc0/soc_id", "jep106:0a16:0001\n");
    tree.add("arm_cmn_0", 12, "0", cmn_files());
    add_altra_controllers(tree, cpumask);
    const auto plan = tree.discover();
    const std::string cpu = cpumask.empty() ? "cpu0" : "cpu3";
    EXPECT_EQ(plan.counters.size(), 32U);
    EXPECT_THAT(
        opened(plan, "socket:0/channel:3"),
        ElementsAre("read 64B " + cpu + " type33 1 0 290", "write 64B " + cpu + " type33 1 1 290"));
    EXPECT_THAT(
        opened(plan, "socket:1/channel:7"),
        ElementsAre("read 64B " + cpu + " type45 1 0 290", "write 64B " + cpu + " type45 1 1 290"));
  }
}

TEST(Platforms, AltraMeshGivesTheKnownWatchpointInEveryLayout) {
  const struct {
    PmuFiles files;
    std::string up, down;
  } layouts[] = {
      {cmn_files("16-23", "48", "49-50", "52"), "6001080007770", "6001080027770"},
      {cmn_files("16-23", "48-50", "51-55", "56"), "18001080007770", "18001080027770"},
      {cmn_files("16-26", "48-50", "51-55", "56"), "18001080007770", "18001080027770"},
      {cmn_files("16-26", "48-50", "51-55", "56-57"), "18001080007770", "18001080027770"},
  };
  for (const auto& layout : layouts) {
    const PmuTree tree(arm_cpuinfo("0x41", "0xd0c"));
    tree.write("sys/devices/soc0/soc_id", "jep106:0a16:0001\n");
    tree.add("arm_cmn_0", 12, "1", layout.files);
    tree.add("arm_cmn_1", 13, "1", layout.files);
    const auto plan = tree.discover();
    EXPECT_EQ(plan.counters.size(), 32U);
    EXPECT_THAT(opened(plan, "socket:0/channel:1"),
                ElementsAre("read 32B cpu1 type12 " + layout.up + any_flit,
                            "write 32B cpu1 type12 " + layout.down + any_flit));
    EXPECT_EQ(opened(plan, "socket:1/channel:1").front(),
              "read 32B cpu1 type13 " + layout.up + any_flit);
    EXPECT_EQ(Pmu::find(tree.path(), "arm_cmn_0")
                  .at(0)
                  .encode("watchpoint_up,wp_dev_sel=0,wp_chn_sel=3,wp_grp=0,"
                          "wp_val=0xffffffffffffffff,wp_mask=0xffffffffffffffff,bynodeid=1,"
                          "nodeid=16"),
              plan.counters[2].encoded);
  }
}

TEST(Platforms, AnotherNeoverseMeshIsNotTakenForAltra) {
  const PmuTree tree(arm_cpuinfo("0x41", "0xd0c"));
  tree.add("arm_cmn", 12, "0", cmn_files());
  EXPECT_TRUE(throws(Status::unavailable, "--cmn-nodes", [&] { tree.discover(); }));
  EXPECT_EQ(opened(tree.discover({.platform = "altra-mesh"}), "socket:0/channel:7").front(),
            "read 32B cpu0 type12 1801e080007770" + any_flit);
  EXPECT_THAT(opened(tree.discover({.cmn_nodes = "8, 72:2"}), "socket:0/channel:1"),
              ElementsAre("read 32B cpu0 type12 1a004880007770" + any_flit,
                          "write 32B cpu0 type12 1a004880027770" + any_flit));
}

TEST(Platforms, AmpereOneMeshHasTwoPortsAtEachCrosspoint) {
  const PmuTree tree(arm_cpuinfo("0xc0", "0xac3"));
  tree.add("arm_cmn_0", 12, "0", cmn_files());
  const auto plan = tree.discover();
  EXPECT_EQ(plan.counters.size(), 16U);
  EXPECT_THAT(opened(plan, "socket:0/channel:7"),
              ElementsAre("read 32B cpu0 type12 1903b880007770" + any_flit,
                          "write 32B cpu0 type12 1903b880027770" + any_flit));
  const auto twelve = tree.discover({.platform = "ampereone-m-mesh"});
  EXPECT_EQ(twelve.counters.size(), 24U);
  EXPECT_EQ(opened(twelve, "socket:0/channel:3").front(),
            "read 32B cpu0 type12 18038880007770" + any_flit);
}

// drivers/perf/arm_cspmu/ampere_cspmu.c
TEST(Platforms, LaterAmpereOnesUseTheirControllers) {
  const PmuTree tree(arm_cpuinfo("0xc0", "0xac4"));
  tree.add("arm_cmn_0", 12, "0", cmn_files());
  EXPECT_TRUE(throws(Status::unavailable, "ampereone-m-mesh", [&] { tree.discover(); }));
  for (int n = 0; n < 12; ++n) {
    tree.add(fmt::format("ampere_mcu_pmu_{}", n), 40 + n, "0",
             {{"associated_cpus", "0-1"},
              {"format/event", "config:0-32"},
              {"events/rd_rda_sent", "event=0xf"},
              {"events/wr_wra_sent", "event=0x10"}});
  }
  EXPECT_THAT(opened(tree.discover(), "socket:0/controller:10"),
              ElementsAre("read 64B cpu0 type50 f 0 0", "write 64B cpu0 type50 10 0 0"));
}

// drivers/perf/arm_cspmu/nvidia_cspmu.c
TEST(Platforms, GraceCountsReadsInBeatsAndWritesInBytes) {
  const PmuTree tree(arm_cpuinfo("0x41", "0xd4f"));
  const PmuFiles files{{"format/event", "config:0-32"},
                       {"events/cmem_rd_data", "event=0x1a5"},
                       {"events/cmem_wr_total_bytes", "event=0x1db"}};
  tree.add("nvidia_scf_pmu_0", 14, "0", merged(files, {{"associated_cpus", "0-1"}}));
  tree.add("nvidia_scf_pmu_1", 15, "2", merged(files, {{"associated_cpus", "2-3"}}));
  const auto plan = tree.discover();
  EXPECT_EQ(plan.scopes.size(), 3U);
  EXPECT_THAT(opened(plan, "socket:1"),
              ElementsAre("read 32B cpu2 type15 1a5 0 0", "write 1B cpu2 type15 1db 0 0"));
}

std::vector<std::string> xeon_channel(int family, int model, const PmuFiles& files) {
  const PmuTree tree(x86_cpuinfo("GenuineIntel", family, model));
  for (const int n : {0, 2, 10}) tree.add(fmt::format("uncore_imc_{}", n), 20 + n, "0,2", files);
  tree.add("uncore_imc_free_running_0", 50, "0,2",
           imc_files({{"read", "event=0xff,umask=0x20"}, {"write", "event=0xff,umask=0x21"}}));
  const auto plan = tree.discover();
  EXPECT_EQ(plan.scopes.size(), 1U + 2 + 6);
  return opened(plan, "socket:1/channel:2");
}

TEST(Platforms, XeonsTakeEventsAndScalesFromSysfs) {
  EXPECT_THAT(xeon_channel(6, 0x55, haswell_imc_files()),
              ElementsAre("read 64B cpu2 type30 304 0 0", "write 64B cpu2 type30 c04 0 0"));
  const PmuFiles other_scale{{"events/cas_count_read.scale", "32"},
                             {"events/cas_count_read.unit", "Bytes"}};
  EXPECT_EQ(xeon_channel(6, 0x55, merged(other_scale, haswell_imc_files())).front(),
            "read 32B cpu2 type30 304 0 0");
}

TEST(Platforms, IceLakeIgnoresTheWrongMasksOfOlderKernels) {
  EXPECT_THAT(xeon_channel(6, 0x6a, haswell_imc_files()),
              ElementsAre("read 64B cpu2 type30 f04 0 0", "write 64B cpu2 type30 3004 0 0"));
}

PmuFiles sapphire_imc_files() {
  return merged({{"format/umask", "config:8-15,32-55"}},
                imc_files({{"cas_count_read", "event=0x05,umask=0xcf"},
                           {"cas_count_write", "event=0x05,umask=0xf0"}}));
}

TEST(Platforms, SapphireRapidsNeedsNoNamedEvents) {
  for (const auto& files : {sapphire_imc_files(), imc_files({})}) {
    EXPECT_THAT(xeon_channel(6, 0x8f, files),
                ElementsAre("read 64B cpu2 type30 cf05 0 0", "write 64B cpu2 type30 f005 0 0"));
  }
}

TEST(Platforms, Xeon6CountsBothSubChannelsEvenIfTheKernelNamesOne) {
  const auto both = ElementsAre("read 64B cpu2 type30 cf05 0 0", "read 64B cpu2 type30 cf06 0 0",
                                "write 64B cpu2 type30 f005 0 0", "write 64B cpu2 type30 f006 0 0");
  EXPECT_THAT(xeon_channel(6, 0xad, sapphire_imc_files()), both);
  EXPECT_THAT(xeon_channel(19, 1,
                           imc_files({{"cas_count_read_sch0", "event=0x05,umask=0xcf"},
                                      {"cas_count_read_sch1", "event=0x06,umask=0xcf"},
                                      {"cas_count_write_sch0", "event=0x05,umask=0xf0"},
                                      {"cas_count_write_sch1", "event=0x06,umask=0xf0"}})),
              both);
}

TEST(Platforms, IntelClients) {
  const PmuTree alder_lake(x86_cpuinfo("GenuineIntel", 6, 0x97));
  for (const int n : {0, 1}) {
    alder_lake.add(fmt::format("uncore_imc_{}", n), 20 + n, "0", {{"format/event", "config:0-7"}});
    alder_lake.add(fmt::format("uncore_imc_free_running_{}", n), 22 + n, "0",
                   imc_files({{"data_read", "event=0xff,umask=0x20"},
                              {"data_write", "event=0xff,umask=0x30"}}));
  }
  EXPECT_THAT(opened(alder_lake.discover(), "socket:0/controller:1"),
              ElementsAre("read 64B cpu0 type23 20ff 0 0", "write 64B cpu0 type23 30ff 0 0"));

  const PmuTree skylake(x86_cpuinfo("GenuineIntel", 6, 0x5e));
  skylake.add("uncore_imc", 12, "0",
              imc_files({{"data_reads", "event=0x01"}, {"data_writes", "event=0x02"}}));
  EXPECT_THAT(opened(skylake.discover(), "machine"),
              ElementsAre("read 64B cpu0 type12 1 0 0", "write 64B cpu0 type12 2 0 0"));
}

// arch/x86/events/amd/uncore.c
const PmuFiles zen_fabric{{"format/event", "config:0-7,32-35,59-60"},
                          {"format/umask", "config:8-15"}};
const PmuFiles zen4_fabric{{"format/event", "config:0-7,32-37"},
                           {"format/umask", "config:8-15,24-27"}};

TEST(Platforms, AmdPrefersItsControllersToTheFabric) {
  const PmuTree tree(x86_cpuinfo("AuthenticAMD", 25, 0x11));
  tree.add("amd_df", 11, "0,2", zen4_fabric);
  EXPECT_THAT(
      opened(tree.discover(), "socket:1/channel:11"),
      ElementsAre("read 64B cpu2 type11 20700fedf 0 0", "read 64B cpu2 type11 20b00fedf 0 0",
                  "write 64B cpu2 type11 20700ffdf 0 0", "write 64B cpu2 type11 20b00ffdf 0 0"));
  for (int n = 0; n < 24; ++n) {
    tree.add(fmt::format("amd_umc_{}", n), 20 + n, n < 12 ? "0" : "2",
             {{"format/event", "config:0-7"}, {"format/rdwrmask", "config:8-9"}});
  }
  const auto plan = tree.discover();
  EXPECT_EQ(plan.counters.size(), 48U);
  EXPECT_THAT(opened(plan, "socket:1/channel:0"),
              ElementsAre("read 64B cpu2 type32 10a 0 0", "write 64B cpu2 type32 20a 0 0"));
}

TEST(Platforms, OlderZenCountsBothDirectionsTogether) {
  const PmuTree tree(x86_cpuinfo("AuthenticAMD", 25, 0x01));
  tree.add("amd_df", 11, "0,2", zen_fabric);
  const auto plan = tree.discover();
  EXPECT_FALSE(plan.splits_directions());
  EXPECT_THAT(opened(plan, "socket:0/channel:4"),
              ElementsAre("both 64B cpu0 type11 100003807 0 0"));
  EXPECT_THAT(opened(plan, "socket:1/channel:7"),
              ElementsAre("both 64B cpu2 type11 1000038c7 0 0"));
}

TEST(Platforms, AmdCodesAreNeverTriedOnAnotherGeneration) {
  const PmuTree genoa_on_old_kernel(x86_cpuinfo("AuthenticAMD", 25, 0x11));
  genoa_on_old_kernel.add("amd_df", 11, "0", zen_fabric);
  EXPECT_TRUE(throws(Status::unavailable, "newer kernel", [&] { genoa_on_old_kernel.discover(); }));

  const PmuTree ryzen(x86_cpuinfo("AuthenticAMD", 25, 0x21));
  ryzen.add("amd_df", 11, "0", zen_fabric);
  EXPECT_TRUE(throws(Status::unavailable, "amd-zen-fabric", [&] { ryzen.discover(); }));
}

}  // namespace
}  // namespace bytepath
