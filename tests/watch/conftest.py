"""Platforms made of software events, which the real system call counts on any machine."""

import json
import os
import re
from pathlib import Path

import pytest

PAGE_FAULTS = "config=2"
MINOR_FAULTS = "config=5"


def may_count():
    paranoid = Path("/proc/sys/kernel/perf_event_paranoid")
    if not paranoid.exists():
        return False
    held = int(re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[1], 16)
    cap_sys_admin = 21
    return int(paranoid.read_text()) <= 0 or bool(held >> cap_sys_admin & 1)


@pytest.fixture
def write_platform(tmp_path):
    """A page counts as read for each fault, and as written for each minor one."""

    def write(channels=1, bytes_per_count=None, **keys):
        size = bytes_per_count or os.sysconf("SC_PAGESIZE")
        platform = {
            "name": "faults",
            "pmu": "software",
            "read": [{"event": PAGE_FAULTS, "bytes_per_count": size}],
            "write": [{"event": MINOR_FAULTS, "bytes_per_count": size}],
            # Software events ignore config1, so each channel sees all faults.
            "channels": [f"config1={n}" for n in range(channels)],
        }
        path = tmp_path / "platform.json"
        path.write_text(json.dumps(platform | keys))
        return path

    return write


@pytest.fixture
def platform(write_platform):
    """The same, for tests that open the counters."""
    if not may_count():
        pytest.skip("counting on every CPU needs root or kernel.perf_event_paranoid=0")
    return write_platform
