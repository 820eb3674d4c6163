"""Whether this process may open performance counters."""

import re
from pathlib import Path

import pytest


def may_count():
    paranoid = Path("/proc/sys/kernel/perf_event_paranoid")
    if not paranoid.exists():
        return False
    held = int(re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[1], 16)
    cap_sys_admin = 21
    return int(paranoid.read_text()) <= 0 or bool(held >> cap_sys_admin & 1)


def require_counters():
    if not may_count():
        pytest.skip("counting on every CPU needs root or kernel.perf_event_paranoid=0")
