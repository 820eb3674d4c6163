from pathlib import Path

import pytest


@pytest.fixture
def cgroup(request):
    """In the guest: makes a group with the given files, and returns a prefix to run in it."""
    root = Path("/sys/fs/cgroup")
    (root / "cgroup.subtree_control").write_text("+memory +cpu +cpuset")

    def make(**files):
        group = root / request.node.name
        group.mkdir()
        for name, value in files.items():
            (group / name.replace("_", ".")).write_text(value)
        return ["sh", "-c", f'echo $$ >{group}/cgroup.procs && exec "$@"', "sh"]

    return make
