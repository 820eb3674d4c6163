"""The folder that `bytepath survey` leaves."""

from dataclasses import dataclass
from pathlib import Path

from bytepath.files import check_format, expecting, read_json
from bytepath.results import Finding, finding_of, read_results, short_name
from bytepath.runs import Run

MANIFEST = "survey.json"
PARTS = ["memory", "transfer", "gpu", "rdma", "mpi"]


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str
    absent: bool  # the machine has no such hardware


@dataclass
class Survey:
    folder: Path
    host_name: str
    complete: bool
    devices: dict[str, int]
    runs: list[Run]
    failed_steps: dict[str, str]  # those that left no results, with the reason
    skipped: list[Skipped]
    findings: list[Finding]
    omitted: list[str]  # the parts that --only left out


def read_survey(folder: Path) -> Survey:
    path = folder / MANIFEST
    json = read_json(path)
    with expecting(path, "a survey's manifest"):
        check_format(path, json["format"])
        runs: dict[int, Run] = {}
        failed_steps = {}
        for step in json["steps"]:
            has_error_rows = False
            if step["results"]:
                run = runs.setdefault(step["run"], Run(folder, in_survey=True))
                run.files.append(read_results(folder / step["results"]))
                has_error_rows = any(one.error for one in run.files[-1].measurements.values())
            # A program can also fail after it wrote good results.
            if step["outcome"] == "failed" and not has_error_rows:
                failed_steps[str(step["name"])] = str(step["reason"])
        return Survey(
            folder,
            host_name=str(json["host_name"]),
            complete=json["complete"] is True,
            devices={kind: int(count) for kind, count in json["devices"].items()},
            runs=list(runs.values()),
            failed_steps=failed_steps,
            skipped=[
                Skipped(short_name(entry["name"]), str(entry["reason"]), entry["absent"] is True)
                for entry in json["skipped"]
            ],
            findings=[finding_of(entry) for entry in json["findings"]],
            omitted=[part for part in PARTS if part not in json.get("parts", PARTS)],
        )
