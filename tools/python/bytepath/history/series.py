"""Each benchmark of each host through its nights, and its changes."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median

import numpy as np

from bytepath.grouping import grouped
from bytepath.history.circumstances import Circumstances, Difference, own_differences
from bytepath.history.nights import Night
from bytepath.history.shapes import LONGEST_LUCK, Shift
from bytepath.history.steps import LEAST_NIGHTS, Course, find_courses
from bytepath.text import natural_order

USUAL_THRESHOLD = 0.03
MISSED_NIGHTS = 2  # that a benchmark may always miss, and still count as measured
NIGHTS_BESIDE = 3  # a step, in which a benchmark's own details must be steady


@dataclass
class Change:
    first: Night
    last: Night  # the same for a step
    before: float
    after: float
    is_drop: bool  # slower: a lower rate, or a longer time
    repaired: Night | None
    stands: bool  # a drop that is not repaired, of a benchmark that is still measured
    differences: list[Difference]

    @property
    def share(self) -> float:
        return self.after / self.before - 1

    @property
    def is_drift(self) -> bool:
        return self.first is not self.last

    @property
    def verdict(self) -> str:
        text = "slower" if self.is_drop else "faster"
        text += f", drifting until {self.last.day}" if self.is_drift else ""
        if self.repaired:
            return f"{text}, repaired on {self.repaired.day}"
        return text + (", not repaired" if self.stands else ", no longer measured") * self.is_drop

    @property
    def summary(self) -> str:
        others = "; ".join(difference.text for difference in self.differences)
        text = f"{self.share:+.1%} on {self.first.day}, {self.verdict}"
        return f"{text} (also changed: {others})" if others else text


@dataclass
class Series:
    host: str
    name: str
    unit: str
    sign: int
    places: list[int] = field(default_factory=list)  # among its host's nights
    logs: list[float] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    deviation: float = 0  # of a night's log; 0 if it is not judged
    is_current: bool = True
    ends_low: bool = False
    error: str = ""  # of its host's newest night

    @property
    def is_judged(self) -> bool:
        return len(self.places) >= LEAST_NIGHTS

    @property
    def has_standing_drop(self) -> bool:
        return any(change.stands for change in self.changes)

    @property
    def rank(self) -> tuple[bool, float]:
        """Sorts the drops that stand first, and then the largest changes."""
        chosen = [one for one in self.changes if one.stands] or self.changes
        sizes = [abs(math.log(one.after / one.before)) for one in chosen]
        return not self.has_standing_drop, -max(sizes, default=0)


def step_failure(name: str, last: Night, newest: Night) -> str:
    """A program that crashes leaves no row with an error. Its file has the name of its step."""
    steps = {file.path.stem for run in last.runs for file in run.files if name in file.measurements}
    failed = (item for run in newest.runs for item in run.failed_steps.items())
    return next((f"survey step {step}: {why}" for step, why in failed if step in steps), "")


def series_of(host: str, nights: list[Night]) -> list[Series]:
    """A night's figure is the median of its runs. One that failed has no figure."""
    found: dict[tuple[str, str], Series] = {}
    for place, night in enumerate(nights):
        for name, own in night.measurements.items():
            if good := [one for one in own if not one.error]:
                unit = good[-1].unit
                if (name, unit) not in found:
                    found[name, unit] = Series(host, name, unit, good[-1].sign)
                found[name, unit].places.append(place)
                found[name, unit].logs.append(median(m.log_mean for m in good if m.unit == unit))
    for series in found.values():
        newest = nights[-1].measurements.get(series.name, [])
        series.error = next((one.error for one in newest if one.error), "")
        if not newest:
            series.error = step_failure(series.name, nights[series.places[-1]], nights[-1])
        usual_gap = np.diff(series.places).max(initial=MISSED_NIGHTS)
        series.is_current = bool(series.error or len(nights) - 1 - series.places[-1] <= usual_gap)
    return list(found.values())


def change_of(series: Series, shift: Shift, course: Course, around: Circumstances) -> Change:
    def nights(start: int, end: int) -> list[Night]:
        return [around.nights[place] for place in series.places[max(start, 0) : end]]

    def night(index: int) -> Night:
        return around.nights[series.places[index]]

    differences = around.between(series.places[shift.first - 1], series.places[shift.last])
    earlier = nights(shift.first - NIGHTS_BESIDE, shift.first)
    later = nights(shift.last, shift.last + NIGHTS_BESIDE)
    repair = course.repairs.get(shift)
    return Change(
        night(shift.first),
        night(shift.last),
        before=math.exp(shift.before * series.sign),
        after=math.exp(shift.after * series.sign),
        is_drop=shift.size < 0,
        repaired=night(repair.last) if repair else None,
        stands=shift.size < 0 and not repair and series.is_current,
        differences=differences + own_differences(series.name, earlier, later),
    )


def forget_cut_luck(series: Series, nights: list[Night], start: datetime, threshold: float) -> None:
    """A history cut at `start` may begin within a lucky spell, which only all `nights` show."""
    if not series.changes or not (change := series.changes[0]).is_drop or change.is_drift:
        return
    earlier = [n for n in nights if n.date < change.first.date and series.name in n.measurements]
    if sum(night.date >= start for night in earlier) > LONGEST_LUCK:
        return
    usual = earlier[:-LONGEST_LUCK][-LEAST_NIGHTS:]
    found = (one for night in usual for one in night.measurements[series.name])
    logs = [one.log_mean for one in found if not one.error and one.unit == series.unit]
    if logs and series.sign * (median(logs) - math.log(change.after)) < math.log1p(threshold) / 2:
        del series.changes[0]


def find_changes(hosts: dict[str, list[Night]], threshold: float = USUAL_THRESHOLD) -> list[Series]:
    """All series, the worst first. Hosts are never mixed, but share the chance of a false alarm."""
    names = sorted(hosts, key=natural_order)
    everything = [series for host in names for series in series_of(host, hosts[host])]
    judged = [series for series in everything if series.is_judged]
    for host, own in grouped(judged, lambda series: series.host).items():
        table = np.full((len(own), len(hosts[host])), np.nan)
        for row, series in zip(table, own):
            row[series.places] = np.multiply(series.logs, series.sign)
        around = Circumstances(hosts[host])
        for series, course in zip(own, find_courses(table, threshold, len(judged))):
            series.changes = [change_of(series, shift, course, around) for shift in course.shifts]
            series.deviation = course.deviation
            series.ends_low = course.ends_low and series.places[-1] == len(hosts[host]) - 1
    return sorted(everything, key=lambda series: series.rank)
