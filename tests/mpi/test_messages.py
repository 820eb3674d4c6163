"""bytepath-mpi on real ranks."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from launch import mpirun, spy
from programs import QUICK, details, estimate_of, measure, names, path_of, rows, run, strict_json

PROGRAM = "bytepath-mpi"
BUFFERS = ["warm", "rotating", "fresh"]
COMPARE = Path("/usr/share/benchmark/compare.py")


def test_lists_without_a_launcher():
    listed = names(PROGRAM)
    for family in ["bw", "bibw", "latency", "pairs"]:
        for buffer in BUFFERS:
            assert f"mpi/{family}/buffer:{buffer}/size:1B" in listed
            assert f"mpi/{family}/buffer:{buffer}/size:4MiB" in listed
    changed = names(PROGRAM, "--sizes=3GiB", "--window=8", "--buffers=gpu")
    assert "mpi/bw/buffer:warm/size:3GiB/window:8/buffers:gpu" in changed
    assert "mpi/latency/buffer:warm/size:3GiB/buffers:gpu" in changed


def test_every_family_counts_its_payload_once():
    results = measure(PROGRAM, "--sizes=70001B", "--window=4", prefix=mpirun(2))
    found = rows(results)
    assert len(found) == 13
    for name, row in found.items():
        assert row["pass_bytes"] == 70001 * (2 if "bibw" in name else 1)
        if "latency" in name:
            assert row["latency_ns"] == pytest.approx(row["real_time"])
            continue
        assert row["window"] == 4 and row["iterations"] % 4 == 0 and row["first_GBps"] > 0
        assert row["GBps"] == pytest.approx(row["pass_bytes"] / row["real_time"])
        if "matrix" not in name:
            assert row["messages_per_second"] == pytest.approx(row["GBps"] * 1e9 / 70001)
    rotating = "mpi/bw/buffer:rotating/size:70001B/window:4"
    assert found[rotating]["pool_bytes"] >= 4 * details(results, rotating)["cache_bytes"]
    hosts = results["bytepath"]["hosts"]
    assert [host["rank"] for host in hosts] == [0, 1] and "MPI" in hosts[1]["mpi"]["library"]


def test_four_ranks_pair_up_across_hosts():
    arguments = ["--sizes=1B", "--benchmark_filter=(bw|pairs)/buffer:fresh|mpi/matrix"]
    results = measure(PROGRAM, *arguments, prefix=mpirun(4, spy("mpi", "mpi", hosts=2)))
    pairs = "mpi/pairs/buffer:fresh/size:1B"
    assert rows(results)[pairs]["pass_bytes"] == 2
    assert "path:network" in rows(results)[pairs]["label"]
    parts = [part["name"] for part in details(results, pairs)["parts"]]
    assert parts == ["node0#0->node1#1", "node0#2->node1#3"]
    assert details(results, "mpi/bw/buffer:fresh/size:1B")["to"] == "rank 1 (node1)"
    assert "between:node0#0,node1#1" in rows(results)["mpi/bw/buffer:fresh/size:1B"]["label"]
    assert len(details(results, "mpi/matrix/size:1B")["parts"]) == 2


def test_the_matrix_finds_the_slow_host():
    arguments = ["--sizes=4KiB", "--window=2", "--benchmark_filter=mpi/matrix"]
    results = measure(PROGRAM, *arguments, prefix=mpirun(4, spy("mpi", "mpi", hosts=4, slow=2)))
    name = "mpi/matrix/size:4KiB/window:2"
    parts = sorted(details(results, name)["parts"], key=lambda part: part["GBps"])
    assert len({part["name"] for part in parts}) == 12 and rows(results)[name]["rounds"] == 3
    assert {part["from"] for part in parts[:3]} == {"node2"}
    assert rows(results)[name]["GBps"] == pytest.approx(parts[0]["GBps"], rel=1e-6)
    assert "finding:outlier" in rows(results)[name]["label"]


def test_an_odd_number_of_ranks_leaves_out_only_the_pairs():
    arguments = ["--sizes=1B", "--benchmark_filter=(bw|pairs)/buffer:warm"]
    results = measure(PROGRAM, *arguments, prefix=mpirun(3))
    assert "mpi/bw/buffer:warm/size:1B" in rows(results)
    (skipped,) = results["bytepath"]["skipped"]
    assert "mpi/pairs" in skipped["name"] and "even number" in skipped["reason"]


def test_ranks_on_one_cpu_are_named_and_other_work_is_not_blamed():
    def findings(*binding):
        arguments = ["--sizes=8B", "--benchmark_filter=latency/buffer:warm"]
        results = measure(PROGRAM, *arguments, prefix=[*mpirun(2), *binding])
        return {one["id"]: one["evidence"] for one in results["bytepath"]["findings"]}

    cpu, *others = sorted(os.sched_getaffinity(0))
    found = findings("taskset", "-c", str(cpu))
    assert found["shared-cpus"].startswith(f"ranks 0 and 1 share CPU {cpu} of ")
    assert "waited for a CPU" not in found.get("noisy", "")
    assert not others or "shared-cpus" not in findings()


def journals(tmp_path, name, *arguments):
    """Each rank's events, as lists of words."""
    watched = mpirun(2, spy("mpi", "mpi", journal=tmp_path / "rank"))
    run(PROGRAM, QUICK, f"--benchmark_filter={name}", "--sizes=8KiB", *arguments, prefix=watched)
    texts = [(tmp_path / f"rank{rank}").read_text() for rank in (0, 1)]
    return [[line.split() for line in text.splitlines()] for text in texts]


def messages(journal):
    return [event for event in journal if event[0] in ("send", "receive")]


@pytest.mark.parametrize("family", ["bw", "bibw", "latency"])
def test_fresh_memory_is_new_to_the_library_and_touched_off_the_clock(tmp_path, family):
    for journal in journals(tmp_path, f"mpi/{family}/buffer:fresh", "--benchmark_repetitions=2"):
        starts = sorted(int(event[1]) for event in messages(journal))
        assert len(starts) > 128
        assert all(b - a >= 8192 for a, b in zip(starts, starts[1:], strict=False))
        assert {event[3] for event in messages(journal)} == {"1"}, "a page was not resident"
        # The clock runs from the second of two signals to the last message or signal.
        letters = "".join({"map": "t", "signal": "s"}.get(event[0], "m") for event in journal)
        assert re.fullmatch("(t+ssm+s?)+", letters)


def test_warm_is_one_buffer_and_its_first_pass_one_message(tmp_path):
    for journal in journals(tmp_path, "mpi/bw/buffer:warm"):
        assert len({event[1] for event in messages(journal)}) == 1
        letters = "".join({"map": "", "signal": "s"}.get(event[0], "m") for event in journal)
        assert letters.startswith("ssms") and letters.endswith("s" + "m" * 64 + "s")


def test_one_table_shows_first_warm_and_fresh():
    arguments = ["--sizes=77594624B", "--window=2", "--benchmark_filter=mpi/bw/buffer:(warm|fresh)"]
    table = run(PROGRAM, QUICK, *arguments, prefix=mpirun(2)).stdout
    assert table.count("First") == 1 and "\033" not in table
    for buffer in ["warm", "fresh"]:
        assert re.search(
            rf"buffer:{buffer}/size:74MiB/window:2 +[\d.]+ GB/s +[\d.]+ +[\d.]+", table
        )


@pytest.mark.skipif("BYTEPATH_LARGE" not in os.environ, reason="BYTEPATH_LARGE=1 allows 5 GiB")
def test_a_message_above_2_gib_shrinks_the_window():
    size = (2 << 30) + 12345
    arguments = [f"--sizes={size}", "--benchmark_filter=mpi/bw/buffer:warm"]
    (row,) = rows(measure(PROGRAM, *arguments, prefix=mpirun(2))).values()
    assert row["size_bytes"] == size and row["window"] == 1 and "window:1" in row["label"]


@pytest.mark.skipif(not COMPARE.exists(), reason="needs libbenchmark-tools")
def test_compare_py_reads_repetitions(tmp_path):
    out = tmp_path / "run.json"
    arguments = ["--sizes=4KiB", "--benchmark_filter=mpi/(bw|latency)/buffer:warm"]
    arguments += ["--benchmark_repetitions=3", f"--benchmark_out={out}"]
    run(PROGRAM, QUICK, *arguments, prefix=mpirun(2))
    assert len(strict_json(out.read_text())["benchmarks"]) == 2 * (3 + 4)
    command = [sys.executable, COMPARE, "--no-color", "benchmarks", out, out]
    compared = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "mpi/bw/buffer:warm/size:4KiB/manual_time_pvalue" in compared


def test_the_estimate_of_a_matrix_counts_both_directions_of_its_rounds():
    flags = ["--benchmark_filter=^mpi/matrix", "--sizes=4KiB", "--benchmark_min_time=120"]
    assert "4 minutes" in estimate_of([*mpirun(2), path_of(PROGRAM), *flags])
    assert "10 minutes" in estimate_of([*mpirun(4), path_of(PROGRAM), *flags])
