"""Transfers, and the GPU double, as a batch job on somebody else's machine runs them."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from confinement import without
from launch import by_tcp, launcher, mpirun
from programs import QUICK, measure, path_of, rows, run, strict_json

TRANSFER = "bytepath-transfer"
COPY = ["--transfer=1 1 (C0->C0->C0)", "--variant=nt-s2-p0"]
ON_GPU = ["bytepath-gpu-double", "--sizes=4KiB", "--benchmark_min_time=1x", "--block-sizes=1KiB"]
ONE_CPU = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--bounding-set=-all"]


def all_have_figures(results):
    found = rows(results).values()
    return found and all("GBps" in row or "latency_ns" in row for row in found)


def test_an_ordinary_user_with_spaces_in_every_path_and_a_german_locale():
    with tempfile.TemporaryDirectory(prefix="my tests ") as folder:
        os.chmod(folder, 0o777)
        program = shutil.copy(path_of(TRANSFER), folder)
        lines, out = Path(folder, "my copies.cfg"), Path(folder, "my results.json")
        lines.write_text("-1 (C0->C0->C0 1 1.5M)\n")
        lines.chmod(0o644)
        user = NOBODY if os.getuid() == 0 else []
        command = [*user, program, lines, QUICK, COPY[1], f"--benchmark_out={out}"]
        subprocess.run(command, env={**os.environ, "LC_ALL": "de_DE.UTF-8"}, check=True)
        assert rows(strict_json(out.read_text()))["transfer/C0-C0-C0x1/size:1536KiB"]["GBps"] > 0


def test_one_cpu_runs_every_gpu_scenario_and_transfers_of_all_kinds_at_once():
    assert all_have_figures(measure(*ON_GPU, prefix=ONE_CPU))
    line = "--transfer=3 2 (C0->C0->C0) (H0->D0->G0) (G0->G0->C0)"
    assert all_have_figures(measure(f"{TRANSFER}-double", line, COPY[1], "4K", prefix=ONE_CPU))
    refused = run(*ON_GPU, "--load-threads=1", prefix=ONE_CPU, status=2)
    assert "load threads are too many" in refused.stderr


def test_two_ranks_share_one_cpu():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        both = [*COPY, "4K", QUICK]
        assert [ended.status for ended in by_tcp(TRANSFER, both, both)] == [0, 0]
        if launcher():
            arguments = ["--sizes=64KiB", "--benchmark_filter=buffer:(warm|fresh)"]
            assert all_have_figures(measure("bytepath-mpi", *arguments, prefix=mpirun(2)))
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    ("program", "arguments"),
    [
        (TRANSFER, [*COPY, "512M"]),
        (TRANSFER, ["--transfer=1 200 (C0->C0->C0)", "4K"]),
        ("bytepath-gpu-double", ["--sizes=1GiB", "--benchmark_filter=h2d/pinned"]),
        ("bytepath-gpu-double", ["--benchmark_filter=staged"]),
    ],
)
def test_what_ulimit_v_forbids_is_refused_by_that_name(program, arguments):
    prefix = ["prlimit", f"--as={800 << 20}", f"--stack={8 << 20}"]
    env = {"BYTEPATH_DOUBLE": "capacity=8GiB"}
    done = run(program, *arguments, prefix=prefix, env=env, status=2)
    assert "ulimit -v" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("closed", ["/sys/devices/system/node", "/sys/bus /sys/class", "/sys"])
def test_a_closed_part_of_sys_costs_no_figure_where_there_is_one_node(closed):
    if len(list(Path("/sys/devices/system/node").glob("node*"))) > 1:
        pytest.skip("with several nodes, placement is refused")
    prefix = without(closed)
    assert all_have_figures(measure(TRANSFER, *COPY, "4K", prefix=prefix))
    assert all_have_figures(measure(*ON_GPU, "--benchmark_filter=^h2d", prefix=prefix))
