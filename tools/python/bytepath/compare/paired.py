"""Compares two sides round by round. The verdicts depend on nothing but what --out keeps."""

from __future__ import annotations

from bytepath.compare.comparison import Comparison, Row, Verdict, decided, pair_up
from bytepath.compare.round_tests import Ratios, is_settled, run_round_tests
from bytepath.compare.rounds import Series
from bytepath.errors import BadInput
from bytepath.fleet import allowance
from bytepath.inputs import Inputs
from bytepath.results import Measurement
from bytepath.runs import Run
from bytepath.selection import Selection


def has_figure(run: Run, like: Measurement) -> bool:
    """By identity, which a pair of a matrix shares with the whole."""
    return any(one.identity == like.identity and not one.error for one in run.measurements.values())


def rows_of(base: Series, new: Series, is_selected: Selection) -> tuple[list[Row], list[str]]:
    """As `pair_up`. A round in which BASE has no figure counts for neither side."""
    if not new.runs:
        return [], []
    rows, notes = pair_up(Inputs(runs=base.runs), Inputs(runs=new.runs), is_selected, True)
    for row in rows:
        row.in_rounds = True
        if row.is_paired and len(row.base) < len(row.new):
            row.new = [now for run, now in zip(base.runs, row.new) if has_figure(run, row.base[0])]
    return rows, notes


def ratios_of(rows: list[Row], threshold: float) -> dict[str, Ratios]:
    return {
        row.name: Ratios(
            [now.sign * (now.log_mean - old.log_mean) for old, now in zip(row.base, row.new)],
            allowance(row.new[0].unit, threshold),
        )
        for row in rows
        if row.is_paired
    }


def is_decided(base: Series, new: Series, is_selected: Selection, threshold: float) -> bool:
    rows, _ = rows_of(base, new, is_selected)
    is_broken = any(row.verdict in (Verdict.FAILED, Verdict.MISSING) for row in rows)
    return is_broken or is_settled(ratios_of(rows, threshold))


def compare_rounds(
    base: Series, new: Series, is_selected: Selection, threshold: float
) -> Comparison:
    place = f"in round {len(new.runs) + 1}"
    if base.failure:
        raise BadInput(f"{place}, the command of BASE, {base.command!r}, {base.failure}")
    rows, notes = rows_of(base, new, is_selected)
    if rows and not new.failure and all(row.verdict is Verdict.NEW for row in rows):
        found = (one for run in base.runs for one in run.measurements.values())
        error = next((one.error for one in found if one.error), "it ran none of these")
        raise BadInput(f"BASE, {base.command!r}, has no figure to compare with: {error}")
    tests = run_round_tests(ratios_of(rows, threshold), len(set(new.ran_first)) > 1)
    for row in rows:
        row.test = tests.get(row.name)
    if new.failure:
        note = f"{place}, {new.command!r} {new.failure}"
        rows.append(Row("the command of NEW", [], [], Verdict.FAILED, note, in_rounds=True))
    comparison = decided(rows, threshold)
    comparison.notes += notes
    comparison.rounds, comparison.seconds = len(new.runs), base.seconds + new.seconds
    return comparison
