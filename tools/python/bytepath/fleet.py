"""Which hosts lag the others. Both `check` and the report's `outlier` finding ask this."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import median, median_high, median_low

from bytepath.runs import Run, by_name
from bytepath.text import figure

SPREADS = 5  # the lag allowed in a benchmark that is noisy across the fleet
MAD_TO_DEVIATION = 1.4826
WIDEST_ALLOWANCE = -math.log(0.7)  # no noise excuses more


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str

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

    @property
    def severity(self) -> float:
        return self.reference.merit - self.own.merit

    def describe(self, reference: str) -> str:
        share = self.own.value / self.reference.value - 1
        side = "over" if share > 0 else "under"
        return f"{self.name} is {self.own}, {abs(share):.0%} {side} {reference} of {self.reference}"


def figures_of(runs: list[Run]) -> dict[str, Figure]:
    """One host's median over its runs."""
    good = {name: [m for m in found if not m.error] for name, found in by_name(runs).items()}
    return {
        name: Figure(median(measurement.value for measurement in found), found[0].unit)
        for name, found in good.items()
        if found
    }


def allowance(unit: str, tolerance: float) -> float:
    return math.log1p(tolerance) if unit == "ns" else -math.log1p(-tolerance)


def lags_behind_fleet(
    hosts: dict[str, dict[str, Figure]], tolerance: float
) -> dict[str, list[Lag]]:
    """Each host's lags, worst first. Of two middle hosts, the better one is the median."""
    across: dict[tuple[str, str], dict[str, Figure]] = defaultdict(dict)
    for host, figures in hosts.items():
        for name, own in figures.items():
            across[name, own.unit][host] = own

    lags: dict[str, list[Lag]] = {host: [] for host in hosts}
    for (name, unit), figures in across.items():
        by_merit = {own.merit: own for own in figures.values()}
        middle = median_high(own.merit for own in figures.values())
        deviation = median_low(abs(own.merit - middle) for own in figures.values())
        noise = min(SPREADS * MAD_TO_DEVIATION * deviation, WIDEST_ALLOWANCE)
        for host, own in figures.items():
            if middle - own.merit > max(allowance(unit, tolerance), noise):
                lags[host].append(Lag(name, own, by_merit[middle]))
    return {host: sorted(found, key=lambda lag: -lag.severity) for host, found in lags.items()}
