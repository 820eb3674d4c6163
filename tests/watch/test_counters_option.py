import os

import pytest
from programs import QUICK, details, measure, names, rows, run, strict_json

CASE = "stream/copy/kernel:plain/threads:1/size:1MiB"
ONE_CASE = ["--sizes", "1MiB", f"--benchmark_filter={CASE}"]
# The CPU clock counts nanoseconds, so each CPU "reads" 3 GB/s and "writes" 1.
CLOCKS = {
    "read": [{"event": "config=0", "bytes_per_count": 3}],
    "write": [{"event": "config=0,config2=1", "bytes_per_count": 1}],
}


def test_adds_traffic_and_a_part_for_each_channel(platform):
    results = measure("bytepath-memory", *ONE_CASE, "--counters-platform", platform(2, **CLOCKS))
    row = rows(results)[CASE]
    # The counters run for at least as long as the timed passes.
    assert row["dram_read_GBps"] >= 0.99 * 2 * 3 * os.cpu_count()
    assert row["dram_GBps"] == pytest.approx(row["dram_read_GBps"] + row["dram_write_GBps"])
    assert row["dram_ratio"] == pytest.approx(row["dram_GBps"] / row["GBps"])
    assert row["dram_counted_share"] == 1

    channels = [part for part in details(results, CASE)["parts"] if part["kind"] == "channel"]
    assert [part["name"] for part in channels[:2]] == ["socket:0/channel:0", "socket:0/channel:1"]
    assert sum(part["GBps"] for part in channels) == pytest.approx(row["dram_GBps"])


def test_the_table_shows_them_under_the_row(platform):
    chosen = ["--counters-platform", platform(2, note="Faults, not bytes.")]
    done = run("bytepath-memory", QUICK, *ONE_CASE, *chosen)
    assert "dram_ratio=" in done.stdout
    assert "socket:0/channel:1" in done.stdout
    assert "Faults, not bytes." in done.stderr


def test_without_counters_it_warns_and_still_measures(write_platform):
    chosen = ["--counters", "--counters-platform", write_platform(pmu="no_such_*")]
    done = run("bytepath-memory", QUICK, *ONE_CASE, "--benchmark_format=json", *chosen)
    assert "warning: running without --counters" in done.stderr
    assert "no_such_*" in done.stderr
    row = rows(strict_json(done.stdout))[CASE]
    assert row["GBps"] > 0
    assert not [counter for counter in row if counter.startswith("dram_")]


def test_the_bare_flag_gives_figures_or_a_warning():
    done = run("bytepath-memory", QUICK, *ONE_CASE, "--benchmark_format=json", "--counters")
    assert ("dram_counted_share" in done.stdout) != ("without --counters" in done.stderr)


def test_a_bad_platform_refuses_the_run():
    done = run("bytepath-memory", *ONE_CASE, "--cmn-nodes", "8,x", status=2)
    assert "'x' is not ID" in done.stderr
    assert done.stdout == ""


def test_names_stay_as_they_are():
    assert names("bytepath-memory", "--counters") == names("bytepath-memory")
