"""The chase without page walks, the loaded curve and core to core, as a user runs them."""

import os
import re

import pytest
from programs import QUICK, details, estimate_of, measure, names, path_of, rows, run

PROGRAM = "bytepath-memory"
SERVER = {"HWLOC_SYNTHETIC": "package:2 [numa(memory=64GiB)] l3:4(size=32MiB) core:8 pu:2"}
CPUS = sorted(os.sched_getaffinity(0))


def selected(pattern, *flags):
    return names(PROGRAM, f"--benchmark_filter={pattern}", *flags, env=SERVER)


@pytest.fixture
def two_cores():
    if "load:" not in names(PROGRAM, "--benchmark_filter=^latency", "--load-threads=0-all")[-1]:
        pytest.skip("needs two cores")


def test_a_filter_for_a_released_chase_selects_it_alone():
    for name in "latency/size:128MiB", "numa/latency/cpu_node:0/memory_node:1/size:128MiB":
        assert selected(name, "--sizes=128MiB") == [name]


def test_the_default_run_has_the_chase_without_page_walks_and_nothing_slow():
    listed = names(PROGRAM, env=SERVER)
    assert "numa/latency/window:512KiB/cpu_node:1/memory_node:0/size:auto" in listed
    assert not [name for name in listed if name.startswith(("loaded_curve", "core_to_core"))]


def test_each_mix_and_each_kind_of_pair_is_one_benchmark():
    assert selected("^loaded") == [
        f"loaded_curve/mix:{mix}/size:auto" for mix in ("1to0", "3to1", "2to1", "1to1")
    ]
    assert selected("^loaded", "--mixes=6:4, 3TO2", "--load-threads=0,8", "--memory-node=1") == [
        f"loaded_curve/cpu_node:{node}/memory_node:1/mix:3to2/size:auto/load:8" for node in (0, 1)
    ]
    assert selected("^core", "--pair-cpus=all", "--pages=small,thp") == [
        f"core_to_core/pair:{kind}/cpus:all" for kind in ("smt", "cache", "socket", "two_sockets")
    ]


@pytest.mark.parametrize(
    "flag",
    [
        *(f"--mixes={text}" for text in ("1:2", "0:0", "3", "1:1:1", "17:1", "1:", "a:b", "1:0,")),
        *(f"--delays={text}" for text in ("0", "-1", "20001", "fast")),
        "--pair-cpus=1",
    ],
)
def test_a_bad_value_names_its_flag(flag):
    assert flag.partition("=")[0] in run(PROGRAM, flag, "--benchmark_list_tests", status=2).stderr


def test_a_chase_through_the_memory_has_a_tail():
    flags = "--benchmark_filter=^dram_latency", "--sizes=128MiB", "--benchmark_min_time=100000x"
    results = measure(PROGRAM, *flags)
    row = rows(results)["dram_latency/window:512KiB/size:128MiB"]
    if "p50_latency_ns" not in row:
        pytest.skip("this clock cannot time one load")
    assert 0 < row["p50_latency_ns"] <= row["p99_latency_ns"]


def test_the_screen_has_the_points_of_a_curve(two_cores):
    flags = "--benchmark_filter=^loaded", "--sizes=1MiB", "--mixes=3:1", "--delays=20,0,400"
    screen = run(PROGRAM, QUICK, *flags).stdout
    table = screen.partition("Delay, ns")[2].partition("The latency ")[0].splitlines()[1:-1]
    assert [line.split()[0] for line in table] == ["idle", "400.0", "20.0", "0.0"]


def test_a_curve_finds_its_own_delays_and_counts_its_ends(two_cores):
    results = measure(PROGRAM, "--benchmark_filter=^loaded.*1to0", "--sizes=1MiB")
    ((name, row),) = rows(results).items()
    points = details(results, name)["parts"]
    delays = [point["delay_ns"] for point in points[1:]]
    assert len(delays) == 8 and delays == sorted(delays, reverse=True)
    assert row["idle_latency_ns"] == pytest.approx(points[0]["latency_ns"])
    assert row["peak_latency_ns"] == pytest.approx(points[-1]["latency_ns"])


def test_two_cpus_are_one_pair(two_cores):
    prefix = ["taskset", "-c", f"{CPUS[0]},{CPUS[-1]}"]
    screen = run(PROGRAM, QUICK, "--benchmark_filter=^core", prefix=prefix).stdout
    assert re.search(rf" 1 +[\d.]+ +[\d.]+ \(CPUs {CPUS[0]} and {CPUS[-1]}\)", screen)


@pytest.mark.parametrize("family", ["loaded_curve", "core_to_core"])
def test_one_cpu_gets_the_reason_and_is_no_fault_beside_other_work(family):
    prefix = ["taskset", "-c", str(CPUS[0])]
    alone = run(PROGRAM, f"--benchmark_filter=^{family}", prefix=prefix, status=3)
    assert "give this process two" in alone.stderr
    run(PROGRAM, QUICK, f"--benchmark_filter=^{family}|^latency", "--sizes=4KiB", prefix=prefix)


def test_the_estimate_of_a_curve_counts_its_untimed_points(two_cores):
    flags = ["--benchmark_filter=^loaded_curve", "--mixes=1:0", "--sizes=1MiB"]
    command = [path_of("bytepath-memory"), *flags, "--benchmark_min_time=60"]
    assert "5 minutes" in estimate_of(command)
