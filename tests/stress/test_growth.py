"""Time and memory grow no faster than the work."""

import os
import subprocess

import pytest
from programs import path_of

GIB = 1 << 30


def cost(program, *arguments):
    """Seconds of CPU outside the kernel, and the peak of resident bytes."""
    with subprocess.Popen([path_of(program), *arguments], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime, usage.ru_maxrss * 1024


def test_repetitions_share_their_buffers():
    def peak(repetitions):
        arguments = "--sizes=32MiB", "--benchmark_filter=memcpy", "--benchmark_min_time=1x"
        return cost("bytepath-memory", *arguments, f"--benchmark_repetitions={repetitions}")[1]

    assert peak(90) < peak(9) + (8 << 20)


@pytest.mark.slow
def test_ten_times_the_repetitions_cost_at_most_ten_times_as_much(tmp_path):
    def repeated(count):
        files = f"--benchmark_out={tmp_path}/a.json", f"--samples={tmp_path}/a.csv"
        arguments = "--benchmark_filter=good", f"--benchmark_repetitions={count}"
        return cost("faulty-program", *arguments, *files)

    few, many = repeated(2_000), repeated(20_000)
    assert many[0] < 2 * 10 * few[0]  # a square would be 100, and noise is under 2
    assert many[1] < 10 * few[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "choice", "arrays"),
    [
        ("bytepath-memory", "--benchmark_filter=copy/kernel:tuned/threads:all", 2),
        ("bytepath-memory", "--benchmark_filter=^latency", 1),
        ("bytepath-transfer", "--transfer=1 1 (C0->C0->C0)", 2),
    ],
)
def test_arrays_of_8_gib_are_verified_in_their_own_memory(program, choice, arrays):
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") < (8 * arrays + 4) * GIB:
        pytest.skip("too little memory")
    assert cost(program, choice, "--sizes=8GiB")[1] < 1.02 * arrays * 8 * GIB
