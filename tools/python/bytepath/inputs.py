"""From the files and folders that a user names to surveys, runs, samples and recordings."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bytepath.files import read_json, reading
from bytepath.results import ResultFile, parse_results
from bytepath.runs import Run, group_into_runs
from bytepath.surveys import MANIFEST, Survey, read_survey
from bytepath.text import natural_order

SUFFIXES = (".json", ".jsonl", ".csv")
RECORDING_START = re.compile(rb'"type"\s*:\s*"start"')


@dataclass
class Inputs:
    surveys: list[Survey] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # oldest first; the surveys' too
    tables: list[Path] = field(default_factory=list)  # CSV: samples, recordings or neither
    json_recordings: list[Path] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)  # all that were read


def files_under(folder: Path) -> Iterator[Path]:
    """A link to a folder is followed once, so `latest` counts no run twice."""
    seen = set()

    def refuse(error: OSError) -> None:
        with reading(Path(error.filename)):
            raise error

    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted((name for name in folders if name[0] != "."), key=natural_order)
        for name in sorted(names, key=natural_order):
            if name[0] != "." and name.lower().endswith(SUFFIXES):
                yield Path(parent, name)


def is_json_recording(path: Path) -> bool:
    if not os.path.isfile(path):  # a pipe can be read only once
        return False
    with reading(path), path.open("rb") as file:
        start = file.read(1 << 20)
    if path.suffix.lower() == ".jsonl" and (b"total_GBps" in start or b"\0" in start):
        return True  # if it was saved in another form, its reader says so
    return bool(RECORDING_START.search(start.lstrip().partition(b"\n")[0]))


def read_inputs(named: list[Path]) -> Inputs:
    """A folder's other JSON is passed over. A file that was named must be one of ours."""
    found: dict[str, Path] = {}
    for path in named:
        whole = path.parent if path.name == MANIFEST and os.path.exists(path) else path
        for file in files_under(whole) if os.path.isdir(whole) else [path]:
            found.setdefault(os.path.realpath(file), file)

    inputs = Inputs(paths=list(found.values()))
    inputs.surveys = [read_survey(path.parent) for path in inputs.paths if path.name == MANIFEST]
    survey_runs = [run for survey in inputs.surveys for run in survey.runs]
    taken = {os.path.realpath(file.path) for run in survey_runs for file in run.files}
    loose: list[ResultFile] = []
    for real, path in found.items():
        if path.name == MANIFEST or real in taken:
            continue
        if path.suffix.lower() == ".csv":
            inputs.tables.append(path)
        elif is_json_recording(path):
            inputs.json_recordings.append(path)
        elif path in named or path.suffix.lower() == ".json":
            json = read_json(path)
            if path in named or (isinstance(json, dict) and "benchmarks" in json):
                loose.append(parse_results(path, json))
    inputs.runs = sorted(survey_runs + group_into_runs(loose), key=lambda run: run.date)
    return inputs
