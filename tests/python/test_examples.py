"""The sbatch script, with a stand-in for srun that leaves prepared surveys."""

import os
import subprocess
from random import Random

import pytest
from programs import BUILD, SOURCE
from synthetic import gpu_figures, write_survey

SRUN = """#!/bin/sh
for pattern; do :; done
for host in prepared/*; do cp -r "$host" "${pattern%/%h}/"; done
exit "$SRUN_STATUS"
"""


@pytest.mark.parametrize(
    "hosts, status, output", [("n[1-3]", 0, "3 good, 0 bad"), ("n[1-4]", 1, "n4: no survey")]
)
def test_the_rack_script_ends_with_the_checks_verdict(tmp_path, hosts, status, output):
    for name in ["n1", "n2", "n3"]:
        write_survey(tmp_path / "prepared" / name, [gpu_figures(Random(name))], name)
    (tmp_path / "srun").write_text(SRUN)
    (tmp_path / "srun").chmod(0o755)
    slurm = {"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": hosts, "SRUN_STATUS": str(status)}
    done = subprocess.run(
        ["bash", SOURCE / "examples/rack.sbatch"],
        cwd=tmp_path,
        env=os.environ | slurm | {"PATH": f"{tmp_path}:{BUILD}/bin:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status and output in done.stdout + done.stderr
    assert (tmp_path / "rack-7/report.html").exists()
