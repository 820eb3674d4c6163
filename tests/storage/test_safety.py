"""It never harms data, leaves nothing behind, and gives no figure that it cannot stand for."""

import mmap
import os
import re
import resource
import subprocess
import time
import zlib
from pathlib import Path

import pytest
from on_disk import FEW, PROGRAM, require_drive
from programs import QUICK, measure, path_of, refusing, rows, run

MIB = 1 << 20


@pytest.fixture
def folder(tmp_path):
    """After the test it must be as it was."""

    def state():
        return [
            (path.name, path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.iterdir()
        ]

    (tmp_path / "model").write_bytes(os.urandom(2 * MIB + 100))
    before = state()
    yield tmp_path
    assert state() == before


def in_own_mount(folder, command):
    prefix = ["unshare", "-rm", "sh", "-c", f'{command} "$0" && exec "$@"', str(folder)]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount")
    return prefix


def open_files(child, folder):
    found = []
    for link in Path(f"/proc/{child.pid}/fd").iterdir():
        try:
            found += [link] * str(link.readlink()).startswith(f"{folder}/")
        except FileNotFoundError:
            continue
    return found


@pytest.mark.parametrize("refused", ["nothing", "nameless"])
def test_kill_9_leaves_nothing_and_the_data_does_not_compress(folder, refused):
    arguments = ["--dir", folder, *FEW, "--benchmark_filter=read", "--benchmark_min_time=100"]
    with subprocess.Popen([*refusing(refused), path_of(PROGRAM), *arguments]) as child:
        try:
            data = bytes(8)
            while data[-8:] == bytes(8) or len(data) < 2 * MIB:
                assert child.poll() is None
                time.sleep(0.02)
                data = b"".join(link.read_bytes() for link in open_files(child, folder))
            assert os.listdir(folder) == ["model"]
        finally:
            child.kill()
    assert len(zlib.compress(data, 9)) >= len(data)


def test_a_full_disk_is_refused_before_anything_is_written(folder):
    prefix = in_own_mount(folder, "mount -t tmpfs -o size=3m tmpfs")
    done = run(PROGRAM, "--dir", folder, *FEW, prefix=prefix, status=2)
    assert "has 3 MiB of free space, and the run needs 4 MiB" in done.stderr
    assert done.stdout == ""


def test_a_read_only_folder_is_refused_and_its_files_can_be_read(folder):
    prefix = in_own_mount(folder, 'mount --bind -o ro "$0"')
    done = run(PROGRAM, "--dir", folder, *FEW, prefix=prefix, status=2)
    assert "Read-only file system" in done.stderr
    assert len(rows(measure(PROGRAM, "--file", folder / "model", *FEW, prefix=prefix))) == 4


@pytest.mark.parametrize(
    ("refused", "rows_filter", "message"),
    [
        ("reserving", ".", "the disk is full"),
        ("writing", "write/access:buffered", "the disk is full"),
        ("reading,rings", "read/access:(direct|buffered)", "Input/output error"),
        ("flushing", "write", "cannot flush"),
    ],
)
def test_an_io_error_is_a_failure_with_no_figure(folder, refused, rows_filter, message):
    chosen = f"--benchmark_filter={rows_filter}"
    results = measure(PROGRAM, "--dir", folder, *FEW, chosen, prefix=refusing(refused), status=1)
    for row in results["benchmarks"]:
        assert message in row["error_message"] and "GBps" not in row


def test_a_limit_on_file_size_is_a_failure(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    assert "ulimit -f" in run(PROGRAM, "--dir", folder, *FEW, preexec_fn=limit, status=1).stderr


@pytest.mark.parametrize("more", [[], ["--benchmark_repetitions=2", "--benchmark_min_time=2x"]])
def test_it_writes_what_it_states(folder, more):
    require_drive(folder)
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
    done = run(PROGRAM, "--dir", folder, *FEW, QUICK, *more)
    written = 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before)
    stated = int(re.search(r"Will write at most (\d+) MiB", done.stderr)[1])
    assert written / MIB == pytest.approx(stated, abs=0.9)  # the file system adds its own records


def test_an_existing_file_is_only_read(folder):
    names = rows(measure(PROGRAM, "--file", folder / "model", *FEW[1:]))
    assert names and all("/read/" in name and "/size:2MiB" in name for name in names)
    line = ["--storage", folder / "model", "--transfer", "1 1 (C0->F0->S0)", "1M"]
    for program, arguments in [(PROGRAM, ["--dir", folder / "model"]), ("bytepath-transfer", line)]:
        assert "never writes to one" in run(program, *arguments, status=2).stderr


def test_pages_that_stay_cached_give_no_cold_figure(folder):
    require_drive(folder)
    arguments = [*FEW, QUICK, "--benchmark_filter=read/access:(buffered|mmap)"]
    done = run(PROGRAM, "--dir", folder, *arguments, prefix=refusing("dropping"), status=3)
    assert "would not be cold" in done.stderr and "GB/s\n" not in done.stdout
    with (
        (folder / "model").open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as held,
    ):
        assert zlib.crc32(held) == zlib.crc32(file.read())
        results = measure(PROGRAM, "--file", folder / "model", *arguments, status=3)
    assert all("would not be cold" in row["error_message"] for row in results["benchmarks"])


def test_holes_give_no_figure(tmp_path):
    require_drive(tmp_path)
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2 * MIB)
    arguments = ["--file", tmp_path / "sparse", *FEW, "--benchmark_filter=-cached"]
    for row in measure(PROGRAM, *arguments, status=3)["benchmarks"]:
        assert "came from the drive" in row["error_message"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give either --dir"),
        ("--dir . --file model", "give either --dir"),
        ("--dir absent", "No such file"),
        ("--file .", "give it to --dir"),
        ("--file /dev/null", "character device"),
        ("--file model --sizes 1GiB", "has only 2097252 bytes"),
        ("--dir . --sizes 100", "less than a block"),
        ("--dir . --block-sizes 1000", "a multiple of 4KiB"),
        ("--dir . --depth 0", "depths from 1 to 1024"),
        ("--dir . --order backwards", "none of sequential, random"),
    ],
)
def test_bad_input(folder, arguments, message):
    assert message in run(PROGRAM, *arguments.split(), cwd=folder, status=2).stderr
