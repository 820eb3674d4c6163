"""Docker's default profile in dev/guest: CPUs 0-1 on node 0, 2-3 on node 1, none on node 2."""

from pathlib import Path

import on_double
import pytest
from programs import details, measure, refusing, rows

DOCKER = refusing("binding,privileged")
WITH_SYS_NICE = refusing("privileged")
BALANCING = Path("/proc/sys/kernel/numa_balancing")
NUMA = "--benchmark_filter=memcpy|numa/(copy|latency)", "--sizes=64KiB", "--variant=nt-s2-p0"
COPIES = "^h2d/(pageable|pinned|registered|staged)/engine:dma/gpu:1|^copy_latency/h2d/gpu:1"


@pytest.fixture
def no_balancing():
    before = BALANCING.read_text()
    BALANCING.write_text("0")
    yield
    BALANCING.write_text(before)


def placements(results, fact="host_nodes"):
    """For each row: where its pages lay, and its labels about that."""
    keys = ("placement:", "local_pages:")
    return {
        name: (
            details(results, name)[fact],
            *(word for word in row.get("label", "").split() if word.startswith(keys)),
        )
        for name, row in rows(results).items()
        if not name.startswith("mbw")
    }


def numa_rows(pairs, *labels):
    return {
        f"numa/{kind}/cpu_node:{cpu}/memory_node:{memory}/size:64KiB": (str(memory), *labels)
        for kind in ("copy", "latency", "latency/window:512KiB")
        for cpu, memory in pairs
    }


def reasons(results):
    return [entry["reason"] for entry in results["bytepath"]["skipped"]]


@pytest.mark.parametrize("vendor", ["nvidia", "amd"])
@pytest.mark.parametrize(
    ("container", "expected"), [(DOCKER, ("1", "placement:first_touch")), (WITH_SYS_NICE, ("1",))]
)
def test_host_buffers_lie_next_to_their_gpu(no_balancing, vendor, container, expected):
    results = on_double.measure(f"gpus=2 node@1=1 vendor={vendor}", COPIES, prefix=container)
    assert list(placements(results).values()) == [expected] * 5


def test_a_gpu_far_from_all_cpus_of_the_container_is_measured_and_labelled():
    prefix = ["taskset", "-c", "0", *DOCKER]
    results = on_double.measure("gpus=2 node@1=1", COPIES, prefix=prefix)
    expected = ("0", "local_pages:0%", "placement:first_touch")
    assert list(placements(results).values()) == [expected] * 5


def test_a_named_node_is_refused_only_where_pages_cannot_be_put_there(no_balancing):
    pattern = "^d2h/(pinned|staged)/engine:dma"
    results = on_double.measure("", pattern, "--host-node=1,2", prefix=DOCKER, status=3)
    assert list(placements(results).values()) == [("1", "placement:first_touch")] * 2
    assert ["no CPU on node 2" in reason for reason in reasons(results)] == [True] * 2


def test_pages_that_miss_their_named_node_give_no_figure():
    prefix = ["numactl", "--preferred=0", *DOCKER]
    pattern = "^d2h/(pinned|staged)/engine:dma"
    results = on_double.measure("", pattern, "--host-node=1", prefix=prefix, status=3)
    messages = [row["error_message"] for row in results["benchmarks"]]
    assert ["0% of a buffer's pages lie on node 1" in text for text in messages] == [True] * 2


def test_sys_nice_is_enough_for_every_pair_of_nodes():
    results = measure("bytepath-memory", *NUMA, prefix=WITH_SYS_NICE)
    pairs = [(cpu, memory) for cpu in (0, 1) for memory in (0, 1, 2)]
    assert placements(results, "nodes") == numa_rows(pairs)


def test_without_it_the_nodes_with_cpus_are_measured(no_balancing):
    results = measure("bytepath-memory", *NUMA, prefix=DOCKER, status=3)
    pairs = [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert placements(results, "nodes") == numa_rows(pairs, "placement:first_touch")
    assert ["--cap-add SYS_NICE" in reason for reason in reasons(results)] == [True] * 6


def test_remote_pairs_are_left_out_where_the_kernel_would_move_their_pages():
    results = measure("bytepath-memory", *NUMA, prefix=DOCKER, status=3)
    assert placements(results, "nodes") == numa_rows([(0, 0), (1, 1)], "placement:first_touch")
    assert "mbw/memcpy/size:64KiB" in rows(results)
    assert sum("NUMA balancing would move" in reason for reason in reasons(results)) == 6
