"""A signal ends its rank at once and spares the old result file, and no other rank waits."""

import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from launch import finish, launcher, mpirun, start
from programs import path_of, strict_json

PROGRAM = "bytepath-transfer"
SOON = 30
FOR_EVER = "--benchmark_min_time=1000"
COPY = ["--transfer=1 1 (C0->C0->C0)", "--variant=nt-s2-p0", "--pages=small", FOR_EVER]
either_signal = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])


@pytest.fixture
def out(tmp_path):
    path = tmp_path / "old.json"
    path.write_text("old")
    return path


def wait_until(pid, field, holds):
    deadline = time.monotonic() + 10 * SOON
    while not holds(re.search(rf"{field}:\s+(\S+)", Path(f"/proc/{pid}/status").read_text())[1]):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def listener(*arguments):
    process = start(PROGRAM, ["--listen=127.0.0.1:0", *arguments], {})
    return process, "--connect=" + re.search(r"listening on (\S+)", process.stderr.readline())[1]


def interrupt(process, number, out):
    process.send_signal(number)
    assert finish(process, SOON).status == 128 + number
    assert out.read_text() == "old" and os.listdir(out.parent) == [out.name]


@either_signal
def test_while_connecting(number, out):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        caller = start(PROGRAM, [f"--connect=127.0.0.1:{deaf.getsockname()[1]}"], {})
        wait_until(caller.pid, "SigCgt", lambda mask: int(mask, 16) >> (number - 1) & 1)
        interrupt(caller, number, out)


@either_signal
def test_while_waiting_for_the_last_rank(number, out):
    first, address = listener("--ranks=3", f"--benchmark_out={out}")
    second = start(PROGRAM, [address], {})
    assert "joined" in first.stderr.readline()
    interrupt(first, number, out)
    assert finish(second, SOON).status == 1


@either_signal
@pytest.mark.parametrize("program", [PROGRAM, "bytepath-gpu-double"])
def test_while_allocating(number, program, out):
    what = COPY if program == PROGRAM else [FOR_EVER, "--benchmark_filter=h2d/pinned/engine:dma"]
    arguments = [*what, "--sizes=512MiB", f"--benchmark_out={out}"]
    variables = {"BYTEPATH_DOUBLE": "capacity=1GiB", "TMPDIR": str(out.parent.parent)}
    process = start(program, arguments, variables)
    wait_until(process.pid, "VmRSS", lambda kibibytes: int(kibibytes) > 50_000)
    interrupt(process, number, out)


def measuring_ranks(out):
    first, address = listener(*COPY, "4K", f"--benchmark_out={out}")
    second = start(PROGRAM, [address, *COPY, "4K"], {})
    assert first.stdout.readline()
    time.sleep(0.2)
    return first, second


@either_signal
def test_rank_0_while_measuring(number, out):
    first, second = measuring_ranks(out)
    interrupt(first, number, out)
    ended = finish(second, SOON)
    assert ended.status == 1 and "closed the connection" in ended.stderr


def test_another_rank_while_measuring_leaves_an_error_row_in_place_of_a_stale_result(out):
    first, second = measuring_ranks(out)
    second.terminate()
    assert [finish(process, SOON).status for process in (first, second)] == [1, 143]
    (row,) = strict_json(out.read_text())["benchmarks"]
    assert "closed the connection" in row["error_message"]


def test_while_writing_to_a_reader_that_has_stopped(out):
    long = ["4K", "--benchmark_min_time=1x", "--benchmark_context=note=" + "x" * 100_000]
    process = start(
        PROGRAM, [*COPY, *long, "--benchmark_format=json", f"--benchmark_out={out}"], {}
    )
    assert os.read(process.stdout.fileno(), 1) == b"{"  # the rest is more than a pipe holds
    interrupt(process, signal.SIGTERM, out)


@pytest.mark.skipif(not launcher(), reason="needs MPI")
@pytest.mark.parametrize(("number", "victims"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_mpi_ranks_while_measuring(number, victims, out):
    tell_pid = ["sh", "-c", 'echo $$ && exec "$@"', "sh"]
    command = [*mpirun(2), *tell_pid, path_of("bytepath-mpi"), FOR_EVER, f"--benchmark_out={out}"]
    job = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    pids = [int(job.stdout.readline()) for _ in range(2)]
    assert job.stdout.readline()
    for pid in pids[:victims]:
        os.kill(pid, number)
    ended = finish(job, SOON)
    assert ended.status != 0 and "interrupted" in ended.stderr and out.read_text() == "old"
