// Each rule on a host's state: a case that fires it, and a near miss.
#include "findings/made_up.h"

namespace bytepath {
namespace {

std::vector<Finding> of_host(const HostState& host) { return judge_run({}, {host}); }

TEST(LinkDegraded, NamesTheHopAndLabelsWhatCrossedIt) {
  auto host = whole_host(2);
  host.gpus[1].links[0].link.width = 4;
  std::vector results{steady("h2d/pageable/gpu:0", 6, 31.5), steady("h2d/pageable/gpu:1", 6, 7.9)};
  results[0].description.facts["gpus"] = "0";
  results[1].description.facts["gpus"] = "1";
  const auto findings = judge_run(results, {host});
  ASSERT_THAT(findings, only("link-degraded", Severity::warning,
                             "GPU 1: the link from card1 to above card1 runs at 16 GT/s x4"));
  EXPECT_THAT(findings[0].also_concerns, testing::ElementsAre(results[1].name));
}

TEST(LinkDegraded, OfASwitchIsSaidOnce) {
  auto host = whole_host(1);
  host.gpus[0].links.push_back(hop_at("switch", {8, 16}));
  host.ports.push_back({"mlx5_0:1", "", {hop_at("switch", {8, 16})}});
  EXPECT_THAT(judge_run({}, {host, host}),
              only("link-degraded", Severity::warning, "GPU 0, mlx5_0:1: the link from switch"));
}

TEST(LinkDegraded, IsNotANarrowSlotNorAnUnknownOne) {
  auto host = whole_host(2);
  host.gpus[0].links = {{"card", "slot", {16, 4}, PcieLink{16, 4}}};
  host.gpus[1].links = {{"card", "", {16, 4}}};
  EXPECT_THAT(of_host(host), nothing());
}

TEST(Memlock, MattersWithAnRdmaDevice) {
  auto host = whole_host();
  host.locked_bytes = 32 * KiB;
  EXPECT_THAT(of_host(host), nothing());
  host.ports.push_back({"mlx5_0:1"});
  EXPECT_THAT(of_host(host), only("memlock", Severity::warning, "32 KiB"));
  host.locked_bytes = 8 * MiB;
  EXPECT_THAT(of_host(host), only("memlock", Severity::note, "mlx5_0:1"));
  host.locked_bytes = GiB;
  EXPECT_THAT(of_host(host), nothing());
}

TEST(Memlock, DoesNotBindPinnedGpuMemory) {
  auto host = whole_host(1);
  host.locked_bytes = 32 * KiB;
  EXPECT_THAT(of_host(host), only("memlock", Severity::note, "not cudaMallocHost"));
  host.locked_bytes = 8 * MiB;
  EXPECT_THAT(of_host(host), nothing());
}

TEST(PartialAllocation, WarnsWhereAFigureIsForAll) {
  auto host = whole_host();
  const std::vector all{steady("memory/read/threads:all/size:auto", 20, 200)};
  host.cpu_quota = 64;
  EXPECT_THAT(of_host(host), nothing());
  host.cpus = 4;
  EXPECT_THAT(judge_run(all, {host}),
              only("partial-allocation", Severity::warning, "4 of 64 CPUs"));
  EXPECT_THAT(of_host(host), only("partial-allocation", Severity::note, "4 of 64 CPUs"));
  EXPECT_THAT(judge_run({}, {host, host}), nothing());
  host = whole_host();
  host.cpu_quota = 1.5;
  EXPECT_THAT(judge_run(all, {host}),
              only("partial-allocation", Severity::warning, "quota of 1.5"));
}

// An entry as the programs write it, with these members in place of the usual ones.
HostState entry_with(const std::string& members) {
  return host_state_of(R"({"name": "node1", "virtual": false, "cpuset": "0-3", "total_cpus": 4,
    "limits": {"cpu_quota": null, "locked_bytes": 32768, "locked_limit_binds": false},
    "nodes": [{"id": 0, "allowed": true, "memory_bytes": 9, "kind": ""}], "pci": [], )" +
                       members + "}");
}

TEST(PartialAllocation, SeesHiddenGpusAndClosedNodes) {
  EXPECT_THAT(of_host(entry_with(R"(
    "nodes": [{"id": 1, "allowed": false, "memory_bytes": 9, "kind": ""},
              {"id": 2, "allowed": false, "memory_bytes": 0, "kind": ""}],
    "pci": [{"address": "a", "id": "10de:20b0"}, {"address": "b", "id": "10de:20b0"},
            {"address": "c", "id": "1a03:2000"}],
    "gpus": [{"index": 0, "name": "A100", "pci_address": "b", "links_under_load": [],
              "link_error_growth": []}])")),
              only("partial-allocation", Severity::note, "no memory of node 1, 1 of 2 GPUs"));
}

TEST(LinkErrors, OfAPortAreThoseThatGrew) {
  const auto grown_by = [](const std::string& count) {
    return of_host(entry_with(R"("nics": [{"device": "mlx5_0", "port": 1, "active": true,
      "pci_address": "", "error_growth": {"link_downed": 0, "symbol_error": )" +
                              count + "}}]"));
  };
  EXPECT_THAT(grown_by("12"),
              only("link-errors", Severity::warning,
                   "mlx5_0:1: error counters grew during the run: symbol_error +12"));
  EXPECT_THAT(grown_by("0"), nothing());
}

TEST(LinkDegraded, IgnoresAHypervisorsBridges) {
  const std::string nic =
      R"("nics": [{"device": "mlx5_0", "port": 1, "active": true, "pci_address": "a"}],
    "pci": [{"address": "a", "hops": [
      {"device": "a", "port": "b", "link": {"GTps": 16, "width": 16}, "possible": null},
      {"device": "c", "port": "d", "link": {"GTps": 2.5, "width": 1},
       "possible": {"GTps": 16, "width": 32}}]}])";
  EXPECT_THAT(of_host(entry_with(nic)), only("link-degraded", Severity::warning, "from c to d"));
  EXPECT_THAT(of_host(entry_with(nic + R"(, "virtual": true)")), nothing());
}

}  // namespace
}  // namespace bytepath
