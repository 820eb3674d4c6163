"""A run: what one host measured at one time, in one or more result files."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from bytepath.files import Json, expecting
from bytepath.grouping import grouped
from bytepath.legacy_verdicts import inferred_verdict
from bytepath.results import Finding, Measurement, ResultFile
from bytepath.selection import Selection
from bytepath.verdicts import Verdict, joined, stored_verdict


def verdict_of(file: ResultFile) -> Verdict:
    if file.stored_verdict is None:
        return inferred_verdict(str(file.host["name"]), [file], file.findings, {})
    with expecting(file.path, "a result file with a verdict"):
        return stored_verdict(file.stored_verdict)


@dataclass
class Run:
    source: Path
    files: list[ResultFile] = field(default_factory=list)
    in_survey: bool = False  # all runs of a survey hold the same benchmarks
    failed_steps: dict[str, str] = field(default_factory=dict)  # of its survey

    @property
    def host_name(self) -> str:
        return self.files[0].owner

    @property
    def origin(self) -> str:
        return self.files[0].origin

    @property
    def date(self) -> datetime:
        return min(file.date for file in self.files)

    @cached_property
    def host(self) -> Json:
        """Each program describes the devices that it uses."""
        return {key: value for file in self.files for key, value in file.host.items()}

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        return {name: found for file in self.files for name, found in file.measurements.items()}

    @property
    def findings(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.findings]

    @cached_property
    def verdict(self) -> Verdict:
        """A survey has its own, over all of its runs."""
        return joined([verdict_of(file) for file in self.files])

    def among(self, is_selected: Selection) -> Run:
        files = [
            replace(
                file,
                measurements={k: m for k, m in file.measurements.items() if is_selected(k)},
                findings=[each for each in file.findings if each.is_among(is_selected)],
            )
            for file in self.files
        ]
        return replace(self, files=files)


def group_into_runs(files: list[ResultFile]) -> list[Run]:
    """Files of one host and folder are one run, until a benchmark comes again."""
    latest: dict[tuple[Path, str], tuple[Run, set[str]]] = {}
    runs = []
    for file in sorted(files, key=lambda file: file.date):
        place = (file.path.parent, file.origin)
        if place not in latest or not latest[place][1].isdisjoint(file.measurements):
            runs.append(Run(file.path))
            latest[place] = (runs[-1], set())
        run, names = latest[place]
        run.files.append(file)
        names.update(file.measurements)
    return runs


def by_name(runs: list[Run]) -> dict[str, list[Measurement]]:
    return grouped((m for run in runs for m in run.measurements.values()), lambda m: m.name)


def skip_reasons(runs: list[Run]) -> dict[str, str]:
    return {name: why for run in runs for file in run.files for name, why in file.skipped.items()}
