"""What needs several nodes or a cgroup of one's own."""

import pytest
from confinement import without
from programs import measure, rows, run

PROGRAM = "bytepath-memory"
NODES = "/sys/devices/system/node"


def test_hidden_nodes_do_not_pass_for_one_node():
    arguments = "--benchmark_filter=memcpy|numa", "--sizes=64KiB"
    results = measure(PROGRAM, *arguments, prefix=without(NODES), status=3)
    assert list(rows(results)) == ["mbw/memcpy/size:64KiB"]
    assert "several NUMA nodes" in results["bytepath"]["skipped"][0]["reason"]


@pytest.mark.parametrize("closed", [NODES, f"{NODES}/node*/meminfo"])
def test_topology_says_that_nodes_are_hidden(closed):
    assert "make /sys readable" in run("bytepath", "topology", prefix=without(closed)).stdout


def test_half_a_gib_of_memory_is_enough(cgroup):
    arguments = "--benchmark_filter=triad/kernel:tuned/threads:all", "--variant=nt-s2-p0"
    prefix = cgroup(memory_max=str(512 << 20))
    (row,) = measure(PROGRAM, *arguments, "--benchmark_min_time=1x", prefix=prefix)["benchmarks"]
    assert row["size_bytes"] == 64 << 20
