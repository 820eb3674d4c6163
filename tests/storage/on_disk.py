"""What the tests of bytepath-storage share."""

import os
import subprocess

import pytest

PROGRAM = "bytepath-storage"
FEW = ["--sizes=2MiB", "--block-sizes=1MiB", "--depth=4", "--order=sequential"]
DIRECT = "access:direct/block:1MiB/depth:4"

needs_rings = pytest.mark.skipif("WITHOUT_LIBURING" in os.environ, reason="built without liburing")


def require_drive(folder):
    kind = subprocess.check_output(["stat", "-f", "-c", "%T", folder], text=True).strip()
    if kind not in ("ext2/ext3", "xfs"):
        pytest.skip(f"the temporary folder is on {kind}")
