"""Where a platform withholds something, what can be measured is measured, and the row says so."""

import pytest
from on_double import SIZE, finding_ids, measure, rates, run
from programs import details, refusing, rows

PINNED = f"h2d/pinned/engine:dma/gpu:0/{SIZE}"
ONE_STREAM = "^(h2d/pinned|d2d|gpu_stream/triad|gpu_latency/own).*gpu:0|^peer/push/"


def labelled(results, label):
    return {name for name, row in rows(results).items() if label in row.get("label", "").split()}


def test_hip_pins_memory_in_a_container_that_hides_the_memory_policy():
    results = measure("gpus=2 vendor=amd", ONE_STREAM, prefix=refusing("binding,privileged"))
    assert rates(results)[PINNED] == pytest.approx(25)
    assert rates(results).keys() == rates(measure("gpus=2 vendor=amd", ONE_STREAM)).keys()


@pytest.mark.parametrize("platform", ["blocking=1", "fault=gate"])
def test_one_stream_is_measured_without_the_gate(platform):
    usual = measure("gpus=2", ONE_STREAM)
    results = measure(f"gpus=2 {platform}", ONE_STREAM)
    assert rates(results) == pytest.approx(rates(usual), rel=1e-3)
    assert labelled(results, "gate:off") == set(rows(usual))
    assert labelled(usual, "gate:off") == set()


def test_transfers_that_would_take_turns_give_no_figure():
    results = measure("blocking=1", f"^duplex/pinned/engine:dma|{PINNED}", status=3)
    assert list(rates(results)) == [PINNED]
    (message,) = (row["error_message"] for row in results["benchmarks"] if "GBps" not in row)
    assert "cannot start together" in message


def test_a_stuck_gate_ends_before_the_watchdog_ends_it():
    results = measure("watchdog=2 fault=gate", "^duplex/pinned")
    assert list(rates(results).values()) == pytest.approx([48, 48], rel=1e-3)
    assert len(labelled(results, "gate:off")) == 2


@pytest.mark.parametrize(
    ("vendor", "size", "rate", "driver"),
    [("amd", "2MiB", 100, 0), ("amd", "1MiB", 50, None), ("nvidia", "2MiB", 50, None)],
)
def test_a_pull_that_the_runtime_turns_into_a_push_says_so(vendor, size, rate, driver):
    pattern = "^peer/(push|pull)/engine:dma/from_gpu:0"
    results = measure(f"gpus=2 pull=50 vendor={vendor}", pattern, size=size)
    pull = f"peer/pull/engine:dma/from_gpu:0/to_gpu:1/size:{size}"
    assert rates(results)[pull] == pytest.approx(rate)
    assert details(results, pull)["parts"][0].get("driving_gpu") == driver
    assert labelled(results, "driven_by:source") == (set() if driver is None else {pull})


def test_the_result_says_which_gpu_is_integrated():
    (host,) = measure("gpus=2 host_link@1=integrated", PINNED)["bytepath"]["hosts"]
    assert [gpu["integrated"] for gpu in host["gpus"]] == [False, True]


@pytest.mark.parametrize(
    ("platform", "reason"),
    [
        ("vendor=amd managed=stays latency=5", "HSA_XNACK=1"),
        ("managed=stays latency=5 host_link=c2c", "does not move managed memory"),
        ("managed=absent", "not supported"),
    ],
)
def test_managed_memory_that_does_not_move_is_left_out_with_the_reason(platform, reason):
    results = measure(platform, f"/managed/|{PINNED}")
    assert list(rates(results)) == [PINNED]
    assert [reason in entry["reason"] for entry in results["bytepath"]["skipped"]] == [True] * 2
    assert "impossible" not in finding_ids(results)


def test_a_full_gpu_leaves_out_the_chase_whose_size_nobody_chose():
    full = f"taken={60 << 20}"
    done = run(full, "--benchmark_filter=latency")
    assert "copy_latency/h2d" in done.stdout and "4 MiB free" in done.stdout + done.stderr
    run(full, "--benchmark_filter=latency", "--sizes=8MiB", status=2)


@pytest.mark.parametrize(
    "platform",
    ["peer=0 peer_link=pcie", "blocking=1", "watchdog=2", "sandbox=gvisor", "vendor=amd mig=1"],
)
def test_filters_that_also_match_the_reading_kernels_pass(platform):
    measure(f"gpus=2 {platform}", "latency|^gpu_stream")


def test_a_partition_has_the_link_of_its_gpu():
    results = measure("vendor=amd partition=3 width=8", PINNED)
    assert rows(results)[PINNED]["ceiling_GBps"] == pytest.approx(15.754, rel=1e-4)
    (gpu,) = results["bytepath"]["hosts"][0]["gpus"]
    assert (gpu["pci_address"], gpu["node"]) == ("0000:a0:00.0", 0)


def test_a_sandbox_without_a_pci_tree_gives_figures_and_no_ceiling():
    results = measure("sandbox=gvisor", PINNED)
    assert rates(results) == {PINNED: pytest.approx(25)}
    assert "ceiling_GBps" not in rows(results)[PINNED]
    assert labelled(results, "pcie:hidden") == {PINNED}
    assert labelled(measure("", PINNED), "pcie:hidden") == set()


def test_wsl_is_named_when_it_refuses_to_pin():
    arguments = "--benchmark_filter=h2d/pinned/engine:dma", "--sizes=32KiB"
    done = run("sandbox=wsl fault=pin", *arguments, prefix=["prlimit", "--memlock=4096"], status=2)
    assert "WSL2" in done.stderr and "ulimit -l" not in done.stderr


def test_the_way_of_a_start_to_another_gpu_hardly_shows_in_the_figure():
    pattern = "^peer/push_duplex/engine:dma"
    results = measure("gpus=2 peer=0.05 hop=10", pattern, "--benchmark_min_time=0.1")
    assert list(rates(results).values()) == pytest.approx([0.1], rel=0.002)
