import csv
import json
import os
import subprocess
import sys

import pytest
from programs import QUICK, details, measure, names, path_of, rows, run

PROGRAM = "bytepath-memory"
CPUS = len(os.sched_getaffinity(0))
ODD = 1_000_003
COMPARE_PY = "/usr/share/benchmark/compare.py"
# Spares the calibration where a test is not about it.
PINNED = "--variant=nt-s2-p0"


@pytest.fixture(scope="module")
def everything():
    return measure(PROGRAM, "--sizes", ODD, PINNED)


def test_names_are_symbolic_and_unique():
    listed = names(PROGRAM)
    assert len(listed) == len(set(listed))
    assert {
        "stream/triad/kernel:tuned/threads:all/size:auto",
        "stream/copy/kernel:plain/threads:1/size:auto",
        "memory/read/threads:1/size:auto",
        "memory/write/threads:all/size:auto",
        "mbw/block/size:auto",
        "cache/read/size:32KiB",
        "latency/size:4KiB",
    } <= set(listed)


def test_options_that_change_the_work_are_in_the_name():
    assert names(PROGRAM, "--benchmark_filter=block", "--block-size=64k", "--pages=small") == [
        "mbw/block/size:auto/block:64KiB/pages:small"
    ]
    assert names(PROGRAM, "--benchmark_filter=^cache", "--sizes=2MB", "--threads=1,all,1") == [
        "cache/read/size:2000000B",
        "cache/read/size:2000000B/threads:all",
    ]


def test_every_pair_of_nodes_is_listed_for_a_loaded_topology_but_not_run():
    loaded = {"HWLOC_SYNTHETIC": "package:2 [numa(memory=8GiB)] [numa(memory=2GiB)] core:2 pu:1"}
    assert names(PROGRAM, "--benchmark_filter=numa/copy", env=loaded) == [
        f"numa/copy/cpu_node:{cpu}/memory_node:{memory}/size:auto"
        for cpu in (0, 2)
        for memory in range(4)
    ]
    assert "loaded" in run(PROGRAM, env=loaded, status=2).stderr


@pytest.mark.parametrize(
    ("family", "counted"),
    [
        ("stream/copy", 2_000_000),
        ("stream/scale", 2_000_000),
        ("stream/add", 3_000_000),
        ("stream/triad", 3_000_000),
        ("memory/", ODD),
        ("mbw/", ODD),
        ("cache/", ODD),
        ("numa/copy", ODD),
    ],
)
def test_each_family_counts_its_bytes_its_own_way(everything, family, counted):
    found = [row for name, row in rows(everything).items() if name.startswith(family)]
    assert found
    for row in found:
        assert row["pass_bytes"] == counted
        assert row["GBps"] == pytest.approx(counted / row["real_time"])
        assert row["bytes_per_second"] == pytest.approx(row["GBps"] * 1e9)


def test_latency_has_no_rate(everything):
    row = rows(everything)[f"latency/size:{ODD}B"]
    assert row["latency_ns"] == pytest.approx(row["real_time"])
    assert "GBps" not in row


def test_only_memory_scenarios_are_flagged_for_fitting_in_cache(everything):
    for name, row in rows(everything).items():
        flagged = "finding:fits-in-cache" in row.get("label", "")
        assert flagged != name.startswith(("cache/", "latency/")), name


def test_the_file_describes_the_host(everything):
    ours = everything["bytepath"]
    assert (ours["format"], ours["program"]) == (1, PROGRAM)
    assert {"cpu", "cpuset", "instruction_set", "limits", "pages"} <= set(ours["hosts"][0])


def test_the_winner_is_named_and_can_be_pinned():
    select = "--benchmark_filter=triad/kernel:tuned/threads:1/", "--sizes=16KiB"
    name = "stream/triad/kernel:tuned/threads:1/size:16KiB"
    winner = details(measure(PROGRAM, *select), name)["variant"]
    for variant in (winner, "cached-s7-p64"):
        pinned = measure(PROGRAM, *select, f"--variant=triad={variant}")
        assert f"variant:{variant}" in rows(pinned)[name]["label"].split()


def test_small_pages_are_recorded_as_obtained():
    results = measure(PROGRAM, "--benchmark_filter=memcpy", "--sizes=8MiB", "--pages=small")
    obtained = details(results, "mbw/memcpy/size:8MiB/pages:small")
    assert obtained["huge_page_share"] == 0
    assert obtained["page_bytes"] == os.sysconf("SC_PAGESIZE")


@pytest.mark.skipif(CPUS < 2, reason="needs two CPUs")
def test_loaded_latency_reports_both_sides():
    results = measure(PROGRAM, "--benchmark_filter=^lat", "--sizes=1MiB", "--load-threads=0,1")
    assert "load_GBps" not in rows(results)["latency/size:1MiB"]
    loaded = rows(results)["latency/size:1MiB/load:1"]
    assert loaded["latency_ns"] > 0 and loaded["load_GBps"] > 0
    cpus = details(results, "latency/size:1MiB/load:1")
    assert cpus["cpus"] != cpus["load_cpus"]


def test_a_cpuset_of_one_cpu_is_all():
    cpu = max(os.sched_getaffinity(0))
    arguments = "--benchmark_filter=read/threads:all", "--sizes=64KiB", PINNED
    results = measure(PROGRAM, *arguments, prefix=["taskset", "-c", str(cpu)])
    assert details(results, "memory/read/threads:all/size:64KiB")["cpus"] == str(cpu)


def test_a_copy_counted_once_has_half_the_ceiling():
    select = "--benchmark_filter=memcpy|copy/kernel:plain/threads:1/"
    found = rows(measure(PROGRAM, select, "--dram=80x3200"))
    if "ceiling_GBps" not in found["mbw/memcpy/size:auto"]:
        pytest.skip("the arrays cannot outgrow this machine's caches")
    assert found["stream/copy/kernel:plain/threads:1/size:auto"]["ceiling_GBps"] == 2048
    assert found["mbw/memcpy/size:auto"]["ceiling_GBps"] == 1024


def test_resident_memory_is_the_arrays_and_little_more():
    select = "--benchmark_filter=triad/kernel:plain/threads:1/|memcpy"
    command = [path_of(PROGRAM), QUICK, select, "--sizes=128MiB"]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    assert 1 < usage.ru_maxrss / (3 * 128 * 1024) < 1.1


def test_auto_size_shrinks_under_ulimit_v():
    results = measure(PROGRAM, "--benchmark_filter=memcpy", prefix=["prlimit", f"--as={200 << 20}"])
    assert rows(results)["mbw/memcpy/size:auto"]["size_bytes"] == 32 << 20


def test_samples_are_all_kept(tmp_path):
    file = tmp_path / "the samples.csv"
    arguments = "--sizes=64KiB", "--min-samples=200", "--benchmark_repetitions=2"
    results = measure(PROGRAM, "--benchmark_filter=memcpy", *arguments, "--samples", file)
    samples = list(csv.DictReader(file.open()))
    second = [float(sample["seconds"]) for sample in samples if sample["repetition"] == "1"]
    assert len(second) >= 200 and len(samples) == 2 * len(second)
    assert results["benchmarks"][1]["best_GBps"] == pytest.approx(65536 / min(second) / 1e9)


def test_the_table_fits_120_columns_and_has_no_colour_in_a_pipe():
    table = run(PROGRAM, QUICK, "--sizes=64KiB", PINNED, "--benchmark_repetitions=2").stdout
    assert max(map(len, table.splitlines()[1:])) <= 120
    assert "\033" not in table and "DEBUG" not in table


@pytest.mark.skipif(not os.path.exists(COMPARE_PY), reason="Debian's libbenchmark-tools has it")
def test_compare_py_pairs_every_benchmark(tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    for file in files:
        arguments = "--sizes=64KiB", PINNED, "--benchmark_repetitions=9"
        run(PROGRAM, QUICK, *arguments, f"--benchmark_out={file}")
    compare = [sys.executable, COMPARE_PY, "-d", tmp_path / "diff.json"]
    subprocess.run([*compare, "benchmarks", *files], check=True, capture_output=True)
    tested = {
        row["name"] for row in json.loads((tmp_path / "diff.json").read_text()) if row["utest"]
    }
    assert tested == {f"{name}/manual_time" for name in names(PROGRAM, "--sizes=64KiB")}
