"""Google Benchmark result files, with or without bytepath's additions, as plain data."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from bytepath.errors import BadInput
from bytepath.files import FORMAT, Json, check_format, expecting, read_json
from bytepath.identity import Identity, identity_of
from bytepath.knees import Knee, knee_of
from bytepath.legacy import completed_finding, identity_of_name
from bytepath.old_framework import completed_rows, mended_json, old_date, repetitions_of
from bytepath.pairs import PairMatrix, slim_pair, take_matrix
from bytepath.selection import Selection

NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
COUNTERS = ["size_bytes", "thread_count", "first_GBps", "best_GBps", "ceiling_GBps"]
COUNTERS += ["block_bytes", "depth", "iops", "latency_us", "p99_latency_us"]  # of storage
COUNTERS += ["ranks", "bus_GBps", "link_GBps"]  # of collectives
COUNTERS += ["p50_latency_ns", "p99_latency_ns"]  # of single loads
COUNTERS += ["load_GBps"]  # of --load-threads
FIGURES = ["name", "real_time", "cpu_time", "GBps", "latency_ns", "bytes_per_second"]
SEVERITIES = ["error", "warning", "note"]
NETWORK = "the network"  # stands for the host of what several hosts measured together
LARGE_FILE_BYTES = 32 << 20


@dataclass
class Measurement:
    """One benchmark in one file. Logs make a spread relative, and a rate the mirror of a time."""

    name: str
    unit: str = "GB/s"  # or "ns"
    error: str = ""  # one that failed has no figures
    repetitions: int = 0
    log_mean: float = 0  # of `pooled`
    log_variance: float = 0
    counters: dict[str, float] = field(default_factory=dict)
    details: Json = field(default_factory=dict)
    identity: Identity = Identity()
    title: str = ""  # of its row on a survey's screen
    matrix: PairMatrix | None = None
    waiting: float = 0  # the share of its real time that was no CPU time

    @property
    def value(self) -> float:
        return math.exp(self.log_mean)

    @property
    def sign(self) -> int:
        """1 where more is better, -1 where less is."""
        return -1 if self.unit == "ns" else 1

    @property
    def ceiling(self) -> float | None:
        return self.counters.get("ceiling_GBps") or None

    @property
    def rated_ceiling(self) -> float | None:
        """What the parts can do, even where their link now allows less."""
        return self.details.get("ceiling", {}).get("rated_GBps") or self.ceiling


@dataclass(frozen=True)
class Finding:
    id: str
    severity: str
    benchmark: str
    evidence: str
    remedy: str
    fails_machine: bool = False
    concerns: tuple[str, ...] = ()  # further benchmarks
    lag: float = 0  # the share by which it is behind, where a tolerance decides

    @property
    def benchmarks(self) -> tuple[str, ...]:
        return self.benchmark, *self.concerns

    def is_among(self, is_selected: Selection) -> bool:
        return not self.benchmark or any(map(is_selected, self.benchmarks))


@dataclass
class ResultFile:
    path: Path
    date: datetime
    host: Json  # the one that wrote it
    measurements: dict[str, Measurement]
    findings: list[Finding]
    skipped: dict[str, str]  # name: reason
    fingerprint: int = 0  # the same for a copy, however it was saved
    context: Json = field(default_factory=dict)
    version: str | None = None  # of bytepath
    stored_verdict: Json | None = None
    program: str = ""
    host_names: tuple[str, ...] = ()  # of all that took part
    knees: list[Knee] = field(default_factory=list)
    has_cpu_scaling: bool = False

    @property
    def spans_hosts(self) -> bool:
        return len(self.host_names) > 1

    @property
    def owner(self) -> str:
        return NETWORK if self.spans_hosts else str(self.host["name"])

    @property
    def origin(self) -> str:
        """As `owner`, but two pairs of hosts have the same benchmarks on different cables."""
        return " and ".join(self.host_names) if len(self.host_names) == 2 else self.owner


def short_name(name: str) -> str:
    return name.removesuffix("/manual_time")


def figure_of(row: Json) -> tuple[float, str]:
    if "latency_ns" in row:
        return float(row["latency_ns"]), "ns"
    if "GBps" in row:
        return float(row["GBps"]), "GB/s"
    if "bytes_per_second" in row:
        return float(row["bytes_per_second"]) / 1e9, "GB/s"
    return float(row["real_time"]) * NANOSECONDS[row["time_unit"]], "ns"


def error_of(row: Json) -> str:
    return str(row.get("error_message") or "no message") if row.get("error_occurred") else ""


def pooled(rows: list[Json]) -> float:
    """All bytes over all time, or for a time its mean. Each iteration does the same work."""
    weights = [float(row.get("iterations") or 1) for row in rows]
    power = 1 if figure_of(rows[0])[1] == "ns" else -1
    total = sum(weight * figure_of(row)[0] ** power for weight, row in zip(weights, rows))
    return (total / sum(weights)) ** power


def measurement_of(name: str, rows: list[Json], details: Json) -> Measurement:
    if error := next(filter(None, map(error_of, rows)), ""):
        return Measurement(name, error=error)
    aggregates = {row["aggregate_name"]: row for row in rows if "aggregate_name" in row}
    used = [row for row in rows if "aggregate_name" not in row] or [aggregates["mean"]]
    values = [figure_of(row)[0] for row in used]
    if impossible := [value for value in values if not 0 < value < math.inf]:
        return Measurement(name, error=f"its figure is {impossible[0]}")

    logs = [math.log(value) for value in values]
    count, mean, unit = len(logs), fmean(logs), figure_of(used[0])[1]
    variance = sum((log - mean) ** 2 for log in logs) / max(count - 1, 1)
    if "aggregate_name" in used[0]:  # --benchmark_report_aggregates_only
        count = repetitions_of(used[0])
        deviation, its_unit = figure_of(aggregates["stddev"])  # old releases left out a rate of 0
        variance = (deviation / values[0]) ** 2 if its_unit == unit else 0
    counters = {key: float(used[-1][key]) for key in COUNTERS if key in used[-1]}
    return Measurement(name, unit, "", count, math.log(pooled(used)), variance, counters, details)


def waiting_share(name: str, row: Json) -> float:
    """A manual time is of some other clock."""
    real, cpu = row.get("real_time"), row.get("cpu_time")
    return 1 - float(cpu) / float(real) if real and cpu and name == short_name(name) else 0


def finding_of(entry: Json) -> Finding:
    if entry["severity"] not in SEVERITIES:
        raise ValueError(f"{entry['severity']!r} is no severity")
    entry = completed_finding(entry)
    name, concerns = entry.get("benchmark") or "", tuple(map(short_name, entry["concerns"]))
    texts = str(entry["id"]), entry["severity"], short_name(name), str(entry["evidence"])
    fails, lag = entry["fails_machine"] is True, float(entry.get("lag", 0))
    return Finding(*texts, str(entry["remedy"]), fails, concerns, lag)


def reasons_of(skipped: list[Json]) -> dict[str, str]:
    return {short_name(entry["name"]): str(entry["reason"]) for entry in skipped}


def written_date(text: str) -> datetime:
    """Before 3.11, Python reads neither a Z nor the seven decimals that PowerShell may add."""
    plain = re.sub(r"\.\d+", "", text).replace("Z", "+00:00")
    return old_date(text) or datetime.fromisoformat(plain)


def date_of(text: str) -> datetime:
    return written_date(text).astimezone()


def host_of_context(context: Json) -> Json:
    """What the framework alone records."""
    return {"name": context.get("host_name", "unknown"), "total_cpus": context.get("num_cpus")}


def host_names_of(ours: Json) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(host.get("name")) for host in ours.get("hosts") or []))


def parse_results(path: Path, json: Json) -> ResultFile:
    with expecting(path, "a Google Benchmark result file"):
        context, ours = json["context"], json.get("bytepath", {})
        check_format(path, ours.get("format", FORMAT))
        rows: dict[str, list[Json]] = defaultdict(list)
        skipped = reasons_of(ours.get("skipped", []))
        for row in completed_rows(json["benchmarks"]):
            if row.get("skipped"):  # by another program's SkipWithMessage, which is no failure
                skipped[short_name(row["name"])] = str(row.get("skip_message", ""))
            elif row.get("aggregate_name") not in ("BigO", "RMS"):
                rows[row.get("run_name", row["name"])].append(row)
        if not rows and not skipped:
            raise BadInput(f"{path}: it holds no benchmarks; check the filter of its run")
        measurements = {}
        for name, its_rows in rows.items():
            with expecting(f"{path}: {name}", "a benchmark's result"):
                details = dict(ours.get("benchmarks", {}).get(name, {}))
                found = measurement_of(short_name(name), its_rows, details)
                found.matrix = take_matrix(details)
                entry = ours.get("identities", {}).get(name)
                found.identity = identity_of(entry, name) if entry else identity_of_name(found.name)
                found.waiting = 0 if ours else waiting_share(name, its_rows[0])
                measurements[found.name] = found
        date = date_of(context["date"])
        host = host_of_context(context) | (ours.get("hosts") or [{}])[0]
        figures = tuple(tuple(map(row.get, FIGURES)) for row in json["benchmarks"])
        return ResultFile(
            path,
            date=date,
            host=host,
            context=context,
            version=ours.get("version"),
            measurements=measurements,
            findings=[finding_of(entry) for entry in ours.get("findings", [])],
            skipped=skipped,
            fingerprint=hash((date, host["name"], repr(figures))),
            stored_verdict=ours.get("verdict"),
            program=str(ours.get("program", "")),
            host_names=host_names_of(ours),
            knees=[knee_of(entry) for entry in ours.get("knees", [])],
            has_cpu_scaling=context.get("cpu_scaling_enabled") is True,
        )


def read_result_json(path: Path) -> Any:
    is_large = os.path.isfile(path) and os.path.getsize(path) > LARGE_FILE_BYTES
    return read_json(path, mended_json, object_hook=slim_pair if is_large else None)


def read_results(path: Path) -> ResultFile:
    return parse_results(path, read_result_json(path))
