// Each rule on a host's state: a case that fires it, and a near miss.
#include "findings/made_up.h"
#include "findings/port_watch.h"
#include "support/counting_link.h"

namespace bytepath {
namespace {

Findings of_host(const Host& host, const std::vector<std::string>& rank_hosts = {}) {
  const std::vector<Result> none;
  return judge_run({none, host, rank_hosts});
}

// mlx5_0:1 has a sound link to a switch, whose own link is this.
void add_port(Host& host, PcieLink uplink = {16, 16}) {
  const PcieLink best{16, 16};
  host.machine.pci = {
      {.address = "nic", .bridges = {"down", "switch", "root"}, .link = best, .max_link = best},
      {.address = "down", .link = best, .max_link = best},
      {.address = "switch", .link = uplink, .max_link = best},
      {.address = "root", .link = uplink, .max_link = best}};
  host.ports = {{.nic = {.device = "mlx5_0", .pci_address = "nic"}}};
}

Host locked_to(Host host, std::size_t bytes) {
  host.machine.limits.locked_bytes = bytes;
  host.machine.limits.locked_limit_binds = true;
  return host;
}

TEST(LinkDegraded, NamesTheHopAndLabelsWhatCrossedIt) {
  auto host = whole_host(2);
  host.gpu_system.gpus[1].links[0].link.width = 4;
  const std::vector results{
      steady(upload(Buffers::pageable, 0), 6, 31.5), steady(upload(Buffers::pageable, 1), 6, 7.9),
      steady({.path = Path::gpu_memory, .gpus = {1}, .family = "d2d"}, 900, 1000)};
  const auto findings = of_run(results, host);
  ASSERT_THAT(findings, only("link-degraded", Severity::warning,
                             "GPU 1: the link from card1 to above card1 runs at 16 GT/s x4"));
  EXPECT_THAT(findings[0].also_concerns, testing::ElementsAre(results[1].name));
}

TEST(LinkDegraded, OfASwitchIsSaidOnce) {
  auto host = whole_host(1);
  host.gpu_system.gpus[0].links.push_back(hop_at("switch", {8, 16}));
  add_port(host, {8, 16});
  EXPECT_THAT(of_host(host, {"node1", "node1"}),
              only("link-degraded", Severity::warning, "GPU 0, mlx5_0:1: the link from switch"));
}

TEST(LinkDegraded, IsNotANarrowSlotNorAnUnknownOne) {
  auto host = whole_host(2);
  host.gpu_system.gpus[0].links = {{"card", "slot", {16, 4}, PcieLink{16, 4}}};
  host.gpu_system.gpus[1].links = {{"card", "", {16, 4}}};
  EXPECT_THAT(of_host(host), nothing());
}

TEST(Memlock, MattersWithAnRdmaDevice) {
  auto host = whole_host();
  host = locked_to(host, 32 * KiB);
  EXPECT_THAT(of_host(host), nothing());
  add_port(host);
  EXPECT_THAT(of_host(host), only("memlock", Severity::warning, "32 KiB"));
  host = locked_to(host, 8 * MiB);
  EXPECT_THAT(of_host(host), only("memlock", Severity::note, "mlx5_0:1"));
  host = locked_to(host, GiB);
  EXPECT_THAT(of_host(host), nothing());
}

TEST(Memlock, DoesNotBindPinnedGpuMemory) {
  auto host = whole_host(1);
  host = locked_to(host, 32 * KiB);
  EXPECT_THAT(of_host(host), only("memlock", Severity::note, "not cudaMallocHost"));
  host = locked_to(host, 8 * MiB);
  EXPECT_THAT(of_host(host), nothing());
}

TEST(PartialAllocation, WarnsWhereAFigureIsForAll) {
  auto host = whole_host();
  const std::vector all{steady(memory_read(true), 20, 200)};
  host.machine.limits.cpu_quota = 64;
  EXPECT_THAT(of_host(host), nothing());
  host.machine.cpus.resize(4);
  EXPECT_THAT(of_run(all, host), only("partial-allocation", Severity::warning, "4 of 64 CPUs"));
  EXPECT_THAT(of_host(host), only("partial-allocation", Severity::note, "4 of 64 CPUs"));
  EXPECT_THAT(of_host(host, {"node1", "node1"}), nothing());
  host = whole_host();
  host.machine.limits.cpu_quota = 1.5;
  EXPECT_THAT(of_run(all, host), only("partial-allocation", Severity::warning, "quota of 1.5"));
}

TEST(Memlock, IsNothingToAProcessThatItDoesNotBind) {
  auto host = locked_to(whole_host(), 32 * KiB);
  add_port(host);
  host.machine.limits.locked_limit_binds = false;
  EXPECT_THAT(of_host(host), nothing());
}

TEST(PartialAllocation, SeesHiddenGpusAndClosedNodes) {
  auto host = whole_host(1);
  host.machine.nodes = {{.id = 1, .memory_bytes = 9, .allowed = false},
                        {.id = 2, .allowed = false}};
  host.machine.pci = {
      {"a", 0x0302, 0x10de, 0x20b0}, {"b", 0x0302, 0x10de, 0x20b0}, {"c", 0x0300, 0x1a03, 0x2000}};
  host.gpu_system.gpus[0].device.pci_address = "b";
  EXPECT_THAT(of_host(host),
              only("partial-allocation", Severity::note, "no memory of node 1, 1 of 2 GPUs"));
}

TEST(LinkErrors, OfAPortAreThoseThatGrew) {
  const auto grown_by = [](int count, const std::vector<std::string>& rank_hosts = {}) {
    auto host = whole_host();
    host.ports = {{{.device = "mlx5_0"}, {{"link_downed", 0}, {"symbol_error", count}}}};
    return of_host(host, rank_hosts);
  };
  EXPECT_THAT(grown_by(12), only("link-errors", Severity::warning,
                                 "mlx5_0:1: error counters grew during the run: symbol_error +12"));
  EXPECT_THAT(grown_by(12, {"node0", "node1"}),
              only("link-errors", Severity::warning, "node1: mlx5_0:1: "));
  EXPECT_THAT(grown_by(0), nothing());
}

TEST(LinkErrors, OfANicsPcieLinkAreFoundOnceForBothOfItsPorts) {
  const ScratchFolder root;
  const CountingLink link(root, "0000:17:00.0", "0000:16:02.0");
  link.set_errors(2, 4);
  const rdma::Nic first{.device = "mlx4_0", .pci_address = "0000:17:00.0"};
  auto second = first;
  second.port = 2;
  const PortWatch watch({first, second}, root.path());
  auto host = whole_host();
  host.ports = watch.states();
  EXPECT_THAT(of_host(host), nothing());

  link.set_errors(2, 10);
  host.ports = watch.states();
  const auto findings = of_host(host);
  ASSERT_THAT(findings, only("link-errors", Severity::warning,
                             "PCIe at 0000:16:02.0, on the path of mlx4_0:1: error counters grew "
                             "during the run: correctable +6"));
  EXPECT_EQ(findings[0].blames, Components{host.nic_component(first)});
}

TEST(LinkDegraded, OfAPortLabelsWhatWentThroughIt) {
  auto host = whole_host();
  add_port(host, {8, 16});
  std::vector results{steady(rdma_write(), 24, 25), steady(rdma_write(Buffers::fresh), 24, 25)};
  results[0].description.facts["destination_port"] = "node1/mlx5_0:1";
  results[1].description.facts["destination_port"] = "node2/mlx5_0:1";
  EXPECT_THAT(of_run(results, host).at(0).also_concerns, testing::ElementsAre(results[0].name));
}

TEST(LinkDegraded, IgnoresAHypervisorsBridges) {
  auto host = whole_host();
  add_port(host, {2.5, 1});
  EXPECT_THAT(of_host(host), only("link-degraded", Severity::warning, "from switch to root"));
  host.machine.is_virtual = true;
  EXPECT_THAT(of_host(host), nothing());
}

}  // namespace
}  // namespace bytepath
