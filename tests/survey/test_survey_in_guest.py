"""Surveys of the guest, which has two soft-RoCE devices."""

import json

from programs import run


def survey(folder, prefix=(), status=0):
    flags = ["--only=rdma", "--size=64KiB", "--min-time=0", f"--out={folder}"]
    env = {"BYTEPATH_PYTHON": "/nonexistent"}
    done = run("bytepath", "survey", *flags, prefix=prefix, status=status, env=env)
    return " ".join(done.stdout.split()), json.loads((folder / "survey.json").read_text())


def test_every_port_is_measured_and_root_is_not_bound_by_its_limit(tmp_path):
    screen, manifest = survey(tmp_path, ["prlimit", "--memlock=32768"])
    assert manifest["devices"]["rdma_ports"] == 2
    assert "RDMA loopback: write (2)" in screen
    assert "memlock" not in screen and manifest["skipped"] == []


def test_a_32_kib_locked_memory_limit_with_an_rdma_device(tmp_path):
    limited = ["prlimit", "--memlock=32768", "setpriv", "--bounding-set=-ipc_lock"]
    screen, manifest = survey(tmp_path, limited, status=3)
    assert "warning: memlock the locked-memory limit is 32 KiB, and all that verbs" in screen
    assert [one["id"] for one in manifest["findings"]] == ["memlock"]
    assert [one["absent"] for one in manifest["skipped"]] == [False, False]
