"""compare --base-command and --new-command."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from bytepath.compare import gate as gate_module
from matrices import MATRIX, write_matrix
from programs import path_of, run

SCRIPT = Path(__file__).with_name("scripted_benchmark.py")


@pytest.fixture
def commands(tmp_path):
    def call(base="", new="", wrapper="{}"):
        program = shlex.join([sys.executable, "-SE", str(SCRIPT), f"log={tmp_path}/the log"])
        return [
            f"--{side}-command=" + wrapper.format(f"{program} side={side} {words}")
            for side, words in [("base", base), ("new", new)]
        ]

    return call


@pytest.fixture
def gate(bytepath, commands, tmp_path):
    """It also holds that the kept runs give the same answer."""

    def call(base="", new="", *flags, status=0, wrapper="{}"):
        kept = tmp_path / "kept"
        words = [*commands(base, new, wrapper), "--out", kept, *flags]
        done = bytepath("compare", *words, status=status)
        if status != 2:
            later = bytepath("compare", kept / "base", kept / "new", status=status)
            assert later.stdout == done.stdout
        return done

    return call


def calls(folder):
    return [json.loads(line) for line in (folder / "the log").read_text().splitlines()]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


def test_it_stops_when_it_knows_and_gives_intervals(gate, tmp_path):
    done = gate("ns=100,200,150", "ns=130,260,195", status=1)
    line = done.stdout.splitlines()[1].split()
    assert line[0] == "BM_sort/8" and line[5] == "+30.0%" and line[-1] == "slower"
    assert 28 < float(line[6][:-1]) <= 30 <= float(line[8][:-1]) < 32
    assert "9 rounds in" in done.stdout and "Failed: 1 slower, 1 same" in done.stdout
    assert done.stderr.startswith("round 1: running ")
    sides = [call["side"] for call in calls(tmp_path)]
    assert len(sides) == 18 and all({*sides[n : n + 2]} == {"base", "new"} for n in range(0, 18, 2))


def test_a_coin_decides_the_order_and_the_manifest_records_it(gate, tmp_path):
    gate_module.random.seed(1)
    assert "Passed: 1 faster, 1 same" in gate("ns=100", "ns=50").stdout
    was_first = [call["side"] == "new" for call in calls(tmp_path)[::2]]
    assert len(set(was_first)) == 2 and was_first[::2] != [was_first[0]] * len(was_first[::2])
    assert json.loads((tmp_path / "kept/new/rounds.json").read_text())["ran_first"] == was_first


@pytest.mark.parametrize("wrapper", ["env -i {}", 'sh -c "{}"', "timeout 99 nice \\\n {}"])
def test_it_works_behind_wrappers(gate, wrapper):
    assert "Passed: 2 same" in gate(wrapper=wrapper).stdout


def test_it_reads_standard_output_where_the_file_is_out_of_reach_or_the_users(gate, tmp_path):
    gate("remote=yes", shlex.quote(f"--benchmark_out={tmp_path}/mine.json"))
    assert "BM_sort" in (tmp_path / "mine.json").read_text()


def test_runs_are_short_but_the_users_settings_win(commands, tmp_path):
    words = commands("--benchmark_min_time=3")
    run("bytepath", "compare", *words, env={"OMP_NUM_THREADS": "7"})
    seen = {(call["side"], call["benchmark_min_time"], call["omp"]) for call in calls(tmp_path)}
    assert seen == {("base", "3", "7"), ("new", "0.02", "7")}


def test_undecided_at_the_budget_it_gives_the_recorded_cause(gate, monkeypatch):
    monkeypatch.setattr(gate_module.Gate, "has_time", lambda it: len(it.sides[0].series.runs) < 10)
    done = gate("ns=100", "ns=70,150 cpu=0.5", status=4)
    assert "Recorded in 10 of 20 runs: BM_sort/8: it was off the CPU for 50%" in done.stdout
    assert "undecided: needs about" in done.stdout and "Give --budget " in done.stdout


def test_the_budget_ends_rounds_that_cannot_decide(bytepath, commands):
    words = commands("ns=100", "ns=1,10000")
    assert "Undecided" in bytepath("compare", *words, "--budget=3s", status=4).stdout


@pytest.mark.parametrize(
    "fault, text",
    [
        ("crash=1", 'crash=1" exited with 1: out of luck'),
        ("crash=3", "failed: in round 3, "),
        ("error=2", "failed: wrong sum"),
        ("omit=2", "missing: from 1 of 2 runs"),
    ],
)
def test_a_fault_of_new_fails_at_once(gate, tmp_path, fault, text):
    assert text in gate("", fault, status=1).stdout
    assert len(calls(tmp_path)) <= 6


def test_a_round_that_base_lost_keeps_the_others_paired(gate):
    done = gate("ns=100,200,400 error=2", "ns=100,200,400")
    assert re.search(r"BM_sort/8 .* \+0.0% +-1.\d% to \+1.\d%  same", done.stdout)


def test_a_base_without_a_figure_is_no_pass(gate):
    message = gate("error=1", "ns=300", "--filter=sort", status=2).stderr
    assert "no figure to compare with: wrong sum" in message


def test_a_base_that_fails_is_no_verdict_on_new(gate):
    message = gate("crash=2", status=2).stderr
    assert "in round 2, the command of BASE" in message and "out of luck" in message


def test_a_command_that_hangs_is_named_and_ended_with_its_children(gate, tmp_path, monkeypatch):
    monkeypatch.setattr(gate_module, "PATIENCE_SECONDS", 2)
    assert 'hang=2" hung, and was ended after' in gate("", "hang=2", status=1).stdout
    assert not any(map(is_running, (tmp_path / "the log.pids").read_text().split()))


@pytest.mark.parametrize("new_is_first", [True, False])
def test_a_new_that_always_hangs_fails_in_either_order(gate, monkeypatch, new_is_first):
    monkeypatch.setattr(gate_module, "PATIENCE_SECONDS", 2)
    monkeypatch.setattr(gate_module, "HANG_FACTOR", 1)
    monkeypatch.setattr(gate_module, "FIRST_RUN_SHARE", 0)
    order = -1 if new_is_first else 1
    monkeypatch.setattr(gate_module.random, "sample", lambda sides, _: sides[::order])
    done = gate("", "hang=1", status=1)
    assert re.search(r'in round 1, .*hang=1" hung, and was ended after .*; BASE took', done.stdout)


def test_two_long_first_runs_are_no_hang(bytepath, monkeypatch):
    monkeypatch.setattr(gate_module, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(gate_module, "FIRST_RUN_SHARE", 0)
    words = ["--base-command=sh -c 'sleep 600'", "--new-command=sh -c 'sleep 600'"]
    assert "needs a larger --budget" in bytepath("compare", *words, status=2).stderr


def test_a_slow_pair_of_a_matrix_fails_in_rounds(bytepath, tmp_path):
    for side, rate in [("base", 24), ("new", 18)]:
        rates = {("a", "b"): rate, ("c", "a"): 9}  # the slowest pair is the matrix's own figure
        write_matrix(tmp_path / side, list("abc"), lambda *pair, own=rates: own.get(pair, 24))
    words = [f"--{side}-command=sh -c 'cat {tmp_path}/{side}'" for side in ("base", "new")]
    cases = json.loads(bytepath("compare", *words, "--format=json", status=1).stdout)["cases"]
    assert [case["verdict"] for case in cases] == ["slower", *["same"] * 6]
    assert cases[0]["name"] == f"{MATRIX}/from:a/to:b"
    assert cases[0]["change"] == pytest.approx(-0.25, abs=0.001)


def test_a_first_run_gets_no_more_than_the_budget(bytepath):
    words = ["--base-command=sh -c 'sleep 600'", "--new-command=sh -c 'sleep 600'"]
    message = bytepath("compare", *words, "--budget=0.2s", status=2).stderr
    assert "sleep 600'\" had not finished" in message and "it hangs, or needs" in message


def test_an_interrupt_ends_the_command_and_keeps_the_rounds(bytepath, commands, tmp_path):
    words = [path_of("bytepath"), "compare", *commands("hang=4"), f"--out={tmp_path}/kept"]
    (tmp_path / "tmp").mkdir()
    process = subprocess.Popen(words, env=os.environ | {"TMPDIR": f"{tmp_path}/tmp"})
    pids = tmp_path / "the log.pids"
    while process.poll() is None and not (pids.exists() and pids.read_text()):
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 128 + signal.SIGTERM
    assert not any(map(is_running, pids.read_text().split()))
    assert not any((tmp_path / "tmp").iterdir())
    assert "3 rounds" in bytepath("compare", tmp_path / "kept/base", tmp_path / "kept/new").stdout


@pytest.mark.parametrize(
    "command, cause",
    [
        ("", "is empty"),
        ("true 'a", "no closing quotation"),
        ("no-such-program", "cannot run no-such-program"),
        ("A=1 true", "put env before it"),
        ("true | cat", "without a shell"),
        ("true", "gave no results"),
        ("env no-such-program", "exited with 127"),
        (
            shlex.join([path_of("bytepath-memory"), "--sizes=many"]),
            "exited with 2: bytepath-memory: --sizes",
        ),
    ],
)
def test_a_bad_command_is_refused_with_its_cause(bytepath, commands, command, cause):
    message = bytepath("compare", commands()[0], f"--new-command={command}", status=2).stderr
    assert "--new-command" in message and cause in message


@pytest.mark.parametrize(
    "words, cause",
    [
        ("--base-command=true", "give either"),
        ("a --new-command=true", "give either"),
        ("a b --base-command=true --new-command=true", "give either"),
        ("a b --budget=1m", "go with --base-command"),
        ("--budget=0", "written as 90s or 3m"),
        ("--budget=soon", "written as 90s or 3m"),
    ],
)
def test_bad_usage_is_refused(bytepath, words, cause):
    assert cause in bytepath("compare", *words.split(), status=2).stderr


def test_kept_runs_are_never_replaced_and_pair_only_with_their_own(
    bytepath, gate, commands, tmp_path
):
    gate()
    assert "it is not empty" in gate(status=2).stderr
    bytepath("compare", *commands(), f"--out={tmp_path}/other")
    mixed = bytepath("compare", tmp_path / "kept/base", "--all", tmp_path / "other/new", status=4)
    assert "The unit is the" in mixed.stdout


def test_a_gpu_that_lost_lanes_fails_the_real_command():
    program = shlex.quote(path_of("bytepath-gpu-double"))
    program += " --benchmark_filter=^h2d/pinned/engine:dma --sizes=256KiB --benchmark_min_time=3x"
    base = f"--base-command=env BYTEPATH_DOUBLE=gpus=2 {program}"
    new = f"--new-command=env 'BYTEPATH_DOUBLE=gpus=2 width@1=8' {program}"
    done = run("bytepath", "compare", base, new, "--format=json", status=1)
    slower, same = json.loads(done.stdout)["cases"]
    assert slower["name"] == "h2d/pinned/engine:dma/gpu:1/size:256KiB"
    assert slower["interval"] == pytest.approx([-0.5, -0.5], abs=0.01)
    assert (slower["verdict"], same["verdict"]) == ("slower", "same")
