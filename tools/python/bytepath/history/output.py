"""The changes of a history as a table, and as an outcome for other tools."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from bytepath.errors import Status
from bytepath.files import Json
from bytepath.formats import Case, Grade, Outcome
from bytepath.grouping import grouped
from bytepath.history.series import Change, Series
from bytepath.history.steps import LEAST_NIGHTS
from bytepath.text import counted, figure, one_line

COLUMNS = ["Since", "Before", "After", "Change"]


@dataclass
class History:
    series: list[Series]  # the worst first
    nights: int  # of the host that has the most
    threshold: float

    def __post_init__(self) -> None:
        self.has_several_hosts = len({series.host for series in self.series}) > 1

    def title(self, series: Series) -> str:
        return f"{series.host}: {series.name}" if self.has_several_hosts else series.name

    @property
    def status(self) -> Status:
        return Status.FAILED if any(one.has_standing_drop for one in self.series) else Status.OK

    @property
    def headline(self) -> str:
        judged = sum(series.is_judged for series in self.series)
        nights = counted(self.nights, "night")
        if not judged:
            return f"Not judged: a benchmark needs {LEAST_NIGHTS} nights; the runs cover {nights}"
        changed = sum(bool(series.changes) for series in self.series)
        slower = sum(series.has_standing_drop for series in self.series)
        tally = f"{changed:,} of {counted(judged, 'benchmark')} changed in {nights}"
        start = f"Failed: {slower:,} still slower" if slower else "Passed: no drop stands"
        return f"{start}; {tally} (threshold {self.threshold * 100:g}%)"

    @property
    def remarks(self) -> list[str]:
        short = sum(not series.is_judged for series in self.series)
        text = f"Not judged, with fewer than {LEAST_NIGHTS} nights: {counted(short, 'benchmark')}."
        return [text] if 0 < short < len(self.series) else []


def cells_of(series: Series, change: Change) -> list[str]:
    levels = [f"{figure(value)} {series.unit}" for value in (change.before, change.after)]
    return [change.first.day, *levels, f"{change.share:+.1%}"]


def as_table(history: History) -> str:
    """By date. Under each date stands what else changed then."""
    pairs = [(series, change) for series in history.series for change in series.changes]
    pairs.sort(key=lambda pair: pair[1].first.date)

    def cells(series: Series, change: Change) -> list[str]:
        day, *numbers = cells_of(series, change)
        return [day, one_line(history.title(series)), *numbers, change.verdict]

    heading = [COLUMNS[0], "Benchmark", *COLUMNS[1:], "Verdict"]
    widths = [max(map(len, column)) for column in zip(heading, *(cells(*one) for one in pairs))]

    def line(row: list[str]) -> str:
        left, numbers = map(str.ljust, row[:2], widths), map(str.rjust, row[2:-1], widths[2:])
        return "  ".join([*left, *numbers, row[-1]])

    lines = [line(heading)] if pairs else []
    groups = grouped(pairs, lambda one: (one[0].host, one[1].first.date, *one[1].differences))
    for group in groups.values():
        lines += [line(cells(*pair)) for pair in group]
        others = (one_line(difference.text) for difference in group[0][1].differences)
        lines += [f"{'':{widths[0]}}    also changed: {text}" for text in others]
    return "\n".join([*lines, "", *history.remarks, history.headline]).lstrip("\n")


def change_json(change: Change) -> Json:
    return {
        "shape": "drift" if change.is_drift else "step",
        "verdict": "slower" if change.is_drop else "faster",
        "date": change.first.day,
        "until": change.last.day,
        "time": change.first.date.isoformat(),
        "source": str(change.first.runs[0].source),
        "before": change.before,
        "after": change.after,
        "change": change.share,
        "stands": change.stands,
        "repaired": change.repaired.day if change.repaired else None,
        "also_changed": [asdict(one) for one in change.differences],
    }


def case_of(history: History, series: Series) -> Case:
    fields = {"host": series.host, "benchmark": series.name, "unit": series.unit}
    numbers = {"nights": len(series.places), "changes": list(map(change_json, series.changes))}
    case = Case(history.title(series), Grade.PASSED, "same", fields={**fields, **numbers})
    case.is_listed, case.is_notable = bool(series.changes), series.has_standing_drop
    case.cells = [""] * len(COLUMNS)
    if not series.is_judged:
        case.grade, case.verdict = Grade.UNDECIDED, "undecided"
        case.note = f"it has {len(series.places)} of the {LEAST_NIGHTS} nights that it needs"
    elif series.changes:
        drops = [change for change in series.changes if change.is_drop]
        main = ([change for change in drops if change.stands] or drops or series.changes)[-1]
        if main.stands:
            case.grade, case.verdict = Grade.FAILED, "slower"
        else:
            case.verdict = "repaired" if main.repaired else "ended" if drops else "faster"
        case.cells = cells_of(series, main)
        case.note = ". ".join(change.summary for change in series.changes)
    if series.error and case.grade is Grade.PASSED:
        case.grade, case.verdict, case.is_listed = Grade.UNDECIDED, "undecided", True
        case.note = ". ".join(filter(None, [case.note, f"newest night failed: {series.error}"]))
    return case


def as_outcome(history: History, warnings: list[str]) -> Outcome:
    return Outcome(
        "history",
        history.status,
        history.headline,
        [case_of(history, series) for series in history.series],
        columns=COLUMNS,
        fields={"threshold": history.threshold, "nights": history.nights},
        warnings=warnings,
        remarks=history.remarks,
    )
