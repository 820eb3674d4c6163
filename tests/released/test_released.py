"""What users' scripts and stored files rely on. The files beside this one only ever grow."""

import re
from pathlib import Path

import pytest
from programs import measure, names, path_of, run

HERE = Path(__file__).parent
STORED = HERE / "format-1"
MACHINE = {
    "HWLOC_SYNTHETIC": "package:2 [numa(memory=64GiB)] l3:1(size=32MiB) core:4 pu:1",
    "BYTEPATH_DOUBLE": "gpus=2",
}


def lines_of(name):
    """Each line is a command, a colon, and the words released for it."""
    pairs = (line.split(": ") for line in (HERE / name).read_text().splitlines())
    found = {}
    for command, words in pairs:
        found.setdefault(command, set()).update(words.split())
    return [pytest.param(command.split(), words, id=command) for command, words in found.items()]


def require(program):
    if not Path(path_of(program)).exists():
        pytest.skip(f"{program} is not built")


@pytest.mark.parametrize(("command", "released"), lines_of("flags.txt"))
def test_flags_are_still_there(command, released):
    require(command[0])
    offered = re.findall(r"(?<![\w-])--?[a-z][\w-]*", run(*command, "--help").stdout)
    assert released - set(offered) == set()


@pytest.mark.parametrize(("command", "released"), lines_of("names.txt"))
def test_benchmarks_keep_their_names(command, released):
    require(command[0])
    assert released - set(names(*command, "--benchmark_filter=all", env=MACHINE)) == set()


@pytest.mark.parametrize(("command", "released"), lines_of("counters.txt"))
def test_rows_keep_their_counters(command, released):
    arguments = "--sizes=64KiB", "--min-samples=20"
    (row,) = measure(*command, *arguments, env={"BYTEPATH_DOUBLE": "gpus=1"})["benchmarks"]
    assert released - set(row) == set()


def test_a_stored_survey_still_opens_whole(tmp_path):
    page = tmp_path / "report.html"
    run("bytepath", "report", STORED, "-o", page)
    assert "stream/triad/kernel:tuned/threads:all" in page.read_text()
    run("bytepath", "check", STORED, "--expect", HERE / "expect.json")
    compared = run("bytepath", "compare", STORED, STORED, status=4)  # one run decides nothing
    assert "stream/triad/kernel:tuned/threads:all" in compared.stdout
