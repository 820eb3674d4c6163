"""The top of the page: one figure for each path, and the findings."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median

from bytepath.fleet import Figure, lags_behind_fleet
from bytepath.report.data import HostState
from bytepath.report.names import DEVICE_KEYS, family, without
from bytepath.results import SEVERITIES, Finding, Measurement
from bytepath.text import figure, some_of

HOST_TOLERANCE = 0.1  # the default of `bytepath check`
MOST_PATHS = 30
FAMILIES = ["memory", "stream", "mbw", "numa", "latency", "h2d", "d2h", "duplex", "d2d"]


@dataclass
class PathRow:
    """One kind of path, over all the devices and hosts that have it."""

    name: str
    measurements: list[Measurement]

    @property
    def unit(self) -> str:
        return self.measurements[0].unit

    @property
    def value(self) -> float:
        return median(measurement.value for measurement in self.measurements)

    @property
    def spread(self) -> str:
        return value_range([measurement.value for measurement in self.measurements])

    @property
    def share(self) -> float | None:
        shares = [m.value / m.ceiling for m in self.measurements if m.ceiling]
        return median(shares) if shares else None


@dataclass
class FindingGroup:
    id: str
    severity: str
    cases: dict[tuple[str, str], None] = field(default_factory=dict)  # place and evidence
    remedies: dict[str, None] = field(default_factory=dict)


def value_range(values: list[float]) -> str:
    low, high = figure(min(values)), figure(max(values))
    return low if low == high else f"{low} – {high}"


def largest_cases(measurements: list[Measurement]) -> list[Measurement]:
    """The end of each sweep: the largest size, with the most threads."""

    def extent(measurement: Measurement) -> tuple[float, float]:
        counters = measurement.counters
        return counters.get("size_bytes", 0), counters.get("thread_count", 0)

    sweeps = defaultdict(list)
    for measurement in measurements:
        sweeps[without(measurement.name, "size", "threads")].append(measurement)
    return [max(sweep, key=extent) for sweep in sweeps.values()]


def path_rows(hosts: list[HostState]) -> list[PathRow]:
    """Where there are too many, each family keeps its first few."""
    paths = defaultdict(list)
    for host in hosts:
        for measurement in largest_cases(host.good):
            paths[without(measurement.name, *DEVICE_KEYS)].append(measurement)
    families = defaultdict(list)
    for name, found in paths.items():
        families[family(name)].append(PathRow(name, found))
    if len(families) > 1:
        families.pop("cache", None)  # its end is the memory's figure again
    order = [*filter(families.__contains__, FAMILIES), *(f for f in families if f not in FAMILIES)]
    ranked = [(rank, row) for name in order for rank, row in enumerate(families[name])]
    kept = {row.name for _, row in sorted(ranked, key=lambda entry: entry[0])[:MOST_PATHS]}
    return [row for _, row in ranked if row.name in kept]


def host_outliers(hosts: list[HostState]) -> dict[str, Finding]:
    figures = {host.name: {m.name: Figure(m.value, m.unit) for m in host.good} for host in hosts}
    remedy = "Read that host's other findings, and compare its hardware and settings with a peer's."
    outliers = {}
    for name, lags in lags_behind_fleet(figures, HOST_TOLERANCE).items():
        if lags and len(hosts) > 2:  # of two machines, one is just the slower
            evidence = some_of((lag.describe("the hosts' median") for lag in lags), 1)
            outliers[name] = Finding("outlier", "warning", "", evidence, remedy)
    return outliers


def failures(host: HostState) -> list[Finding]:
    explained = {finding.benchmark for finding in host.findings if finding.severity == "error"}
    errors = {m.name: m.error for m in host.measurements.values() if m.name not in explained}
    remedy = "These have no figure. Remove the cause, and measure again."
    errors |= host.troubles
    return [Finding("failed", "error", name, why, remedy) for name, why in errors.items() if why]


def finding_groups(hosts: list[HostState], outliers: dict[str, Finding]) -> list[FindingGroup]:
    groups: dict[tuple[str, str], FindingGroup] = {}
    for host in hosts:
        lagging = [outliers[host.name]] if host.name in outliers else []
        for finding in failures(host) + lagging + host.findings:
            key = (finding.id, finding.severity)
            group = groups.setdefault(key, FindingGroup(*key))
            place = f"{host.name} " * (len(hosts) > 1) + finding.benchmark
            group.cases[place.strip(), finding.evidence] = None
            group.remedies[finding.remedy] = None
    return sorted(groups.values(), key=lambda group: SEVERITIES.index(group.severity))


def skipped_by_reason(hosts: list[HostState]) -> dict[str, str]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for host in hosts:
        for name, reason in host.skipped.items():
            names[reason][f"{host.name} " * (len(hosts) > 1) + name] = None
    return {reason: some_of(found) for reason, found in names.items()}
