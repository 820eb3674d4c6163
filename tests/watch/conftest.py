"""Platforms made of software events, which the real system call counts on any machine."""

import json
import os

import pytest
from counting import require_counters

PAGE_FAULTS = "config=2"
MINOR_FAULTS = "config=5"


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
    require_counters()
    return write_platform
