"""Warm against fresh: what reusing a buffer is worth, and what the first pass gets."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from bytepath.report.data import HostState
from bytepath.report.names import DEVICE_KEYS, without
from bytepath.report.summary import largest_cases

# Part of a cold benchmark's name, the same part of its warm twin's, and the word for it.
TWINS = [
    ("/buffer:fresh/", "/buffer:warm/", "fresh buffers"),
    ("/buffer:rotating/", "/buffer:warm/", "rotating buffers"),
    ("/allocating/", "/pageable/", "allocated each time"),
]
FIRST_PASS = "the first pass"
MOST_FIRST_PASSES = 8


@dataclass
class Contrast:
    name: str
    condition: str
    warm: float
    cold: float

    @property
    def share(self) -> float:
        return self.cold / self.warm


def contrasts(hosts: list[HostState]) -> list[Contrast]:
    """Medians over devices and hosts. Of the first passes, only those furthest behind."""
    pairs = defaultdict(list)
    for host in hosts:
        rates = [found for found in host.good if found.unit == "GB/s"]
        twins = {found.name: found for found in rates}
        for found in largest_cases(rates):
            name = found.name
            for cold, warm, condition in TWINS:
                if cold in name and (twin := twins.get(name.replace(cold, warm))):
                    key = (without(twin.name, *DEVICE_KEYS), condition)
                    pairs[key].append((twin.value, found.value))
            is_cold = any(cold in name for cold, _, _ in TWINS)
            if (first := found.counters.get("first_GBps")) and not is_cold:
                pairs[without(found.name, *DEVICE_KEYS), FIRST_PASS].append((found.value, first))

    rows = [
        Contrast(*key, median(warm for warm, _ in both), median(cold for _, cold in both))
        for key, both in pairs.items()
    ]
    firsts = sorted((row for row in rows if row.condition == FIRST_PASS), key=lambda row: row.share)
    return [row for row in rows if row.condition != FIRST_PASS] + firsts[:MOST_FIRST_PASSES]
