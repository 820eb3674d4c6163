from __future__ import annotations

import argparse
from datetime import datetime

from bytepath.console import show, tell
from bytepath.errors import BadInput, Status
from bytepath.formats import formatted
from bytepath.grouping import grouped
from bytepath.history.nights import Night, nights_of
from bytepath.history.output import History, as_outcome, as_table
from bytepath.history.series import USUAL_THRESHOLD, find_changes, forget_cut_luck
from bytepath.history.steps import LEAST_NIGHTS
from bytepath.inputs import read_inputs
from bytepath.runs import Run
from bytepath.selection import selection_of
from bytepath.text import counted, some_of


def is_since(night: Night, since: datetime | None) -> bool:
    """A time without a zone is read on the clock of the host that measured."""
    return not since or night.date >= since.replace(tzinfo=since.tzinfo or night.date.tzinfo)


def all_nights(runs: list[Run], arguments: argparse.Namespace) -> dict[str, list[Night]]:
    hosts = grouped(runs, lambda run: "all" if arguments.one_host else run.origin)
    return {host: nights_of(own) for host, own in hosts.items()}


def chosen_nights(
    hosts: dict[str, list[Night]], arguments: argparse.Namespace
) -> dict[str, list[Night]]:
    chosen = {}
    for host, own in hosts.items():
        if nights := [night for night in own if is_since(night, arguments.since)]:
            chosen[host] = nights[-(arguments.last or 0) :]
    if not chosen:
        newest = max(own[-1].runs[-1].date for own in hosts.values())
        raise BadInput(f"--since: the newest run is of {newest:%Y-%m-%d}; give an earlier day")
    return chosen


def warnings_of(history: History, hosts: dict[str, list[Night]]) -> list[str]:
    warnings = []
    if low := [history.title(series) for series in history.series if series.ends_low]:
        warnings.append(f"the newest night is far slower, but one night is no step: {some_of(low)}")
    if failed := [f"{history.title(one)} ({one.error})" for one in history.series if one.error]:
        warnings.append(f"failed in the newest night: {some_of(failed, 1)}")
    if len(hosts) >= LEAST_NIGHTS > history.nights:
        warnings.append(
            f"the runs are of {counted(len(hosts), 'host')}; if that is one machine whose name "
            "changes, as in a container, pass --one-host"
        )
    return warnings


def run(arguments: argparse.Namespace) -> Status:
    inputs = read_inputs(arguments.inputs, is_history=True)
    named = some_of(map(str, arguments.inputs))
    if inputs.unreadable and not inputs.runs:
        raise next(iter(inputs.unreadable.values()))
    if not inputs.runs:
        raise BadInput(f"{named}: no results here; name surveys, or what --benchmark_out wrote")
    is_selected = selection_of(arguments)
    runs = [run.among(is_selected) for run in inputs.runs]
    if not any(run.measurements for run in runs):
        raise BadInput(f"{named}: no benchmark is left; check --filter and --exclude")
    whole = all_nights(runs, arguments)
    hosts = chosen_nights(whole, arguments)
    threshold = arguments.threshold or USUAL_THRESHOLD
    found = find_changes(hosts, threshold)
    for series in found:
        forget_cut_luck(series, whole[series.host], hosts[series.host][0].date, threshold)
    found.sort(key=lambda series: series.rank)
    history = History(found, max(map(len, hosts.values())), threshold)
    warnings = inputs.warnings + warnings_of(history, hosts)
    for warning in warnings:
        tell(f"warning: {warning}")
    if arguments.format == "table":
        show(as_table(history))
    else:
        outcome = as_outcome(history, warnings)
        for case in outcome.cases:
            case.is_listed |= arguments.all
        show(formatted(outcome, arguments.format, arguments.all))
    return history.status
