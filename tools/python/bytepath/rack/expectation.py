"""The file of --expect: device counts, floors for rates and limits for latencies."""

import json
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bytepath.errors import BadInput
from bytepath.files import FORMAT, Json, check_format, expecting, read_json
from bytepath.fleet import Figure, allowance
from bytepath.results import short_name

BOUNDS = {"min_GBps": "GB/s", "max_ns": "ns"}
KEYS = ["format", "note", "devices", *BOUNDS]
DEVICES = {"gpus": "GPU", "rdma_ports": "RDMA port", "cpus": "CPU", "numa_nodes": "NUMA node"}


@dataclass
class Expectation:
    devices: dict[str, int] = field(default_factory=dict)
    bounds: dict[str, Figure] = field(default_factory=dict)  # by name, or by a pattern with *


def is_pattern(name: str) -> bool:
    return "*" in name


def refuse_unknown(path: Path, given: list[str], known: list[str]) -> None:
    """A misspelt key would check nothing."""
    for key in given:
        if key not in known:
            raise BadInput(f"{path}: {key!r} is unknown; choose from {', '.join(known)}")


def without_repeats(path: Path, pairs: list[tuple[str, object]]) -> Json:
    """The parser would keep the last of two equal keys, and check nothing of the other."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise BadInput(f"{path}: {key!r} stands twice; keep one")
    return dict(pairs)


def read_expectation(path: Path) -> Expectation:
    fields = read_json(path, object_pairs_hook=partial(without_repeats, path))
    with expecting(path, "a file for --expect"):
        refuse_unknown(path, list(fields.keys()), KEYS)
        check_format(path, fields.get("format", FORMAT))
        expectation = Expectation(fields.get("devices", {}), {})
        refuse_unknown(path, list(expectation.devices.keys()), list(DEVICES))
        for kind, count in expectation.devices.items():
            if type(count) not in (int, float) or count not in range(1 << 20):
                raise BadInput(f"{path}: devices: {kind} is {count!r}; give a count, unquoted")
            expectation.devices[kind] = int(count)
        for key, unit in BOUNDS.items():
            for name, value in fields.get(key, {}).items():
                if type(value) not in (int, float) or not 0 < value < math.inf:
                    raise BadInput(f"{path}: {name} is {value!r}; give a number above 0, unquoted")
                expectation.bounds[short_name(name)] = Figure(float(value), unit)
    if not expectation.devices and not expectation.bounds:
        raise BadInput(f"{path}: it expects nothing; make one with --write-expect")
    return expectation


def expectation_text(
    host: str, devices: dict[str, int], figures: dict[str, Figure], tolerance: float
) -> str:
    fields: dict[str, object] = {
        "format": FORMAT,
        "note": f"From {host}, with a tolerance of {tolerance * 100:g}%",
        "devices": {kind: count for kind, count in devices.items() if kind in DEVICES},
    }
    for key, unit in BOUNDS.items():
        factor = math.exp(allowance(unit, tolerance) * (1 if unit == "ns" else -1))
        fields[key] = {
            name: float(f"{own.value * factor:.4g}")
            for name, own in figures.items()
            if own.unit == unit and own.is_comparable
        }
    return json.dumps(fields, indent=2) + "\n"
