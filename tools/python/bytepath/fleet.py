"""Which hosts lag the others. Both `check` and the report's `outlier` finding ask this."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median, median_low

from bytepath.runs import Run, by_name
from bytepath.text import figure

SPREADS = 5  # the lag allowed in a benchmark that is noisy across the fleet
MAD_TO_DEVIATION = 1.4826
WIDEST_ALLOWANCE = -math.log(0.7)  # no noise excuses more
SPLIT_GAP = WIDEST_ALLOWANCE
LEAST_HOSTS_FOR_SPREAD = 10  # fewer say nothing of how much healthy hosts vary
USUAL_TOLERANCE = 0.1


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    is_comparable: bool = True

    @property
    def merit(self) -> float:
        """A log, signed so that more is better."""
        return -math.log(self.value) if self.unit == "ns" else math.log(self.value)

    def __str__(self) -> str:
        return f"{figure(self.value)} {self.unit}"


@dataclass(frozen=True)
class Lag:
    name: str
    own: Figure
    reference: Figure
    whose: str  # "the floor"

    @property
    def severity(self) -> float:
        return self.reference.merit - self.own.merit

    def __str__(self) -> str:
        share = self.own.value / self.reference.value - 1
        side = "over" if share > 0 else "under"
        return (
            f"{self.name} is {self.own}, {abs(share):.0%} {side} {self.whose} of {self.reference}"
        )


def figures_of(runs: list[Run]) -> dict[str, Figure]:
    """One host's median over its runs. A soak's total follows the sizes that the host chose."""
    good = {name: [m for m in found if not m.error] for name, found in by_name(runs).items()}
    return {
        name: Figure(
            median(measurement.value for measurement in found),
            found[0].unit,
            found[0].identity.operation != "soak",
        )
        for name, found in good.items()
        if found
    }


def allowance(unit: str, tolerance: float) -> float:
    return math.log1p(tolerance) if unit == "ns" else -math.log1p(-tolerance)


@dataclass
class Standing:
    """Where one host stands in its fleet."""

    lags: list[Lag] = field(default_factory=list)  # worst first
    excused: list[Lag] = field(default_factory=list)  # past the tolerance, but within the spread
    leads: list[Lag] = field(
        default_factory=list
    )  # far ahead, with too few beside it to be the norm
    compared: set[str] = field(default_factory=set)


def faster_group(ranked: list[Figure]) -> list[Figure]:
    """The best hosts, where a wide gap parts them from the median."""
    for count in range(len(ranked) // 2, 0, -1):
        if 2 * count < len(ranked) and ranked[count - 1].merit - ranked[count].merit > SPLIT_GAP:
            return ranked[:count]
    return []


def middle_of(ranked: list[Figure]) -> Figure:
    """Of two middle hosts, the better one."""
    return ranked[(len(ranked) - 1) // 2]


def standings(
    hosts: dict[str, dict[str, Figure]], tolerance: float | None = None
) -> dict[str, Standing]:
    """A tolerance that the user gave holds as it is."""
    across: dict[tuple[str, str], dict[str, Figure]] = defaultdict(dict)
    for host, figures in hosts.items():
        for name, own in figures.items():
            if own.is_comparable:
                across[name, own.unit][host] = own

    found = {host: Standing() for host in hosts}
    for (name, unit), figures in across.items():
        if len(figures) < 2:
            continue
        ranked = sorted(figures.values(), key=lambda own: -own.merit)
        middle, faster = middle_of(ranked), faster_group(ranked)
        is_split = len(faster) >= max(2, len(ranked) / 4)
        reference = middle_of(faster) if is_split else middle
        whose = f"the {len(faster)} faster hosts' median" if is_split else "the fleet's median"
        allowed = widened = allowance(unit, tolerance or USUAL_TOLERANCE)
        if tolerance is None and len(ranked) >= LEAST_HOSTS_FOR_SPREAD:
            deviation = median_low(abs(own.merit - middle.merit) for own in ranked)
            widened = max(allowed, min(SPREADS * MAD_TO_DEVIATION * deviation, WIDEST_ALLOWANCE))
        for host, own in figures.items():
            standing, lag = found[host], Lag(name, own, reference, whose)
            standing.compared.add(name)
            if lag.severity > allowed:
                (standing.lags if lag.severity > widened else standing.excused).append(lag)
            elif faster and not is_split and own.merit >= faster[-1].merit:
                standing.leads.append(lag)
    for standing in found.values():
        standing.lags.sort(key=lambda lag: -lag.severity)
    return found
