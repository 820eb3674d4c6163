"""report, compare and check where the machine is not kind to them."""

import os
import signal
import subprocess

import pytest
from confinement import POWERLESS
from programs import path_of, run
from synthetic import write_samples, write_survey


@pytest.fixture(autouse=True)
def rack(tmp_path, monkeypatch):
    for name, rate in [("a", 10.5), ("b", 5.25)]:
        write_survey(tmp_path / "rack" / name, [{"copy": [rate, rate]}], name)
    write_samples(tmp_path / "rack/a/run-1/gpu.csv", {"copy": [10, 11]})
    (tmp_path / "page.html").write_text("old")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.chdir(tmp_path)


def assert_nothing_changed(folder):
    assert (folder / "page.html").read_text() == "old"
    assert [*folder.glob(".*"), *folder.glob("tmp/*")] == []


def at_start(folder, code):
    """The variables with which Python runs that code before any of ours."""
    (folder / "sitecustomize.py").write_text(f"import os, sys\n{code}\n")
    return {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize(
    ("event", "subject", "number"),
    [
        ("open", "main.py", signal.SIGINT),
        ("import", "numpy", signal.SIGTERM),
        ("open", "survey.json", signal.SIGINT),
        ("open", "backend_svg", signal.SIGINT),
        ("os.rename", "page.html", signal.SIGTERM),
    ],
    ids=["starting", "loading", "reading", "drawing", "writing"],
)
def test_an_interrupt_in_any_phase_leaves_no_trace(tmp_path, event, subject, number):
    due = f"event == {event!r} and {subject!r} in str(about[:2])"
    hook = f"sys.addaudithook(lambda event, about: {due} and os.kill(os.getpid(), {int(number)}))"
    env = at_start(tmp_path, hook)
    done = run("bytepath", "report", "rack", "-o", "page.html", env=env, status=128 + number)
    assert done.stderr == "\ninterrupted\n"
    assert_nothing_changed(tmp_path)


def test_an_old_python_gets_one_line(tmp_path):
    env = at_start(tmp_path, "sys.version_info = (3, 6, 8)")
    (line,) = run("bytepath", "check", "rack", env=env, status=3).stderr.splitlines()
    assert "needs Python 3.9 or later" in line and "is 3.6; set BYTEPATH_PYTHON" in line


def test_libraries_that_do_not_suit_each_other_get_one_line(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ValueError('dtype size\\nchanged')")
    env = {"PYTHONPATH": str(tmp_path)}
    done = run("bytepath", "compare", "rack/a", "rack/a", env=env, status=3)
    (line,) = done.stderr.splitlines()
    assert "dtype size changed" in line and "pip install" in line


def test_an_ordinary_user_with_a_closed_home_tight_limits_and_a_german_locale(tmp_path):
    (tmp_path / "home").mkdir(0o555)
    (tmp_path / "rack").rename("Messung für März")
    page = os.fsdecode(b"Gr\xf6\xdfe 1.html")  # no UTF-8
    env = {"HOME": str(tmp_path / "home"), "LC_ALL": "de_DE", "MPLBACKEND": "module://absent"}
    prefix = ["prlimit", f"--as={512 << 20}", "--nofile=16", *POWERLESS]
    words = ["report", "Messung für März", "-o", page]
    done = run("bytepath", *words, env=env, prefix=prefix, errors="surrogateescape")
    assert (done.stdout, done.stderr) == (f"{page}\n", "")
    assert "5.25 – 10.5" in (tmp_path / page).read_text()
    assert_nothing_changed(tmp_path)


@pytest.mark.parametrize("locale", ["C", "de_DE", "de_DE.UTF-8"])
def test_figures_keep_their_points_in_any_locale(locale):
    done = run("bytepath", "check", "rack", env={"LC_ALL": locale}, status=1)
    assert done.stdout == "b: copy is 5.25 GB/s, 50% under the fleet's median of 10.5 GB/s\n"


def test_too_little_address_space_is_no_verdict():
    prefix = ["prlimit", f"--as={128 << 20}"]
    done = run("bytepath", "compare", "rack/a", "rack/b", prefix=prefix, status=2)
    assert "ulimit -v allows 128 MiB" in done.stderr
    assert "b: copy" in run("bytepath", "check", "rack", prefix=prefix, status=1).stdout


def test_a_full_disk_keeps_the_old_file(tmp_path):
    words = ["check", "rack/a", "--write-expect", "page.html"]
    done = run("bytepath", *words, prefix=["prlimit", "--fsize=20"], status=2)
    assert done.stderr.startswith("bytepath: page.html: cannot write it: ")
    assert_nothing_changed(tmp_path)


def test_a_replaced_file_keeps_its_mode_and_a_closed_one_stays(tmp_path):
    words = ["check", "rack/a", "--write-expect", "page.html"]
    (tmp_path / "page.html").chmod(0o400)
    assert "closed to you" in run("bytepath", *words, prefix=POWERLESS, status=2).stderr
    assert_nothing_changed(tmp_path)
    (tmp_path / "page.html").chmod(0o600)
    run("bytepath", *words)
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600


def test_a_host_whose_files_are_closed_is_named(tmp_path):
    (tmp_path / "rack/a/run-1/gpu.json").chmod(0)
    done = run("bytepath", "check", "rack", prefix=POWERLESS, status=1)
    assert done.stdout.startswith("a: ") and "Permission denied" in done.stdout


def test_output_that_cannot_be_written_is_status_1_without_a_traceback():
    def ending(**streams):
        command = [path_of("bytepath"), "check", "rack/a", "--write-expect", "expect.json"]
        done = subprocess.run(command, text=True, stderr=subprocess.PIPE, **streams)
        return done.returncode, done.stderr

    with open("/dev/full", "w") as full:
        message = "bytepath: cannot write the output: No space left on device\n"
        assert ending(stdout=full) == (1, message)
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(stdout=writer) == (1, "")
    os.close(writer)


def test_a_lost_diagnostic_changes_no_verdict():
    with open("/dev/full", "w") as full:
        command = [path_of("bytepath"), "check", "rack", "--tolerance=60%"]
        assert subprocess.run(command, stderr=full).returncode == 0
