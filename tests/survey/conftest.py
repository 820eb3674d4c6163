import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from programs import BUILD, path_of


class Installation:
    """A copy of `bytepath` beside the programs that a test chooses: the GPU double by default."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        (folder / "share").symlink_to(BUILD / "share")
        self.command = shutil.copy(path_of("bytepath"), folder / "bin")
        self.link("bytepath-memory", "bytepath-memory")
        self.link("bytepath-gpu", "bytepath-gpu-double")

    def place(self, name):
        path = self.folder / "bin" / name
        path.unlink(missing_ok=True)
        return path

    def link(self, name, program):
        self.place(name).symlink_to(path_of(program))

    def script(self, name, text):
        path = self.place(name)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def run(self, *arguments, status=0, env=None, prefix=()):
        done = subprocess.run(
            [*prefix, self.command, "survey", *arguments],
            capture_output=True,
            text=True,
            cwd=self.folder,
            env={**os.environ, "BYTEPATH_PYTHON": "/nonexistent", **(env or {})},
            timeout=600,
        )
        assert done.returncode == status, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def survey(self, *arguments, double="", env=None, status=0):
        """A quick survey into `out`."""
        quick = ["--out=out", "--size=1MiB", "--min-time=0"]
        env = {"BYTEPATH_DOUBLE": double, **(env or {})}
        done = self.run(*quick, *arguments, status=status, env=env)
        out = self.folder / "out"
        return SimpleNamespace(
            screen=" ".join(done.stdout.split()),
            lines=done.stdout.splitlines(),
            progress=done.stderr,
            manifest=json.loads((out / "survey.json").read_text()),
            out=out,
        )


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)
