"""The folder that `bytepath survey` leaves."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path

from bytepath import legacy
from bytepath.files import Json, check_format, expecting, read_json
from bytepath.legacy_verdicts import inferred_verdict, survey_faults
from bytepath.results import Finding, date_of, finding_of, read_results, reasons_of, short_name
from bytepath.runs import Run
from bytepath.verdicts import Verdict, stored_verdict

MANIFEST = "survey.json"


@dataclass
class Survey:
    folder: Path
    host_name: str
    complete: bool
    devices: dict[str, int]
    runs: list[Run]
    failed_steps: dict[str, str]  # those that left no results, with the reason
    skipped: dict[str, str]  # name: reason
    unusable: dict[str, str]  # of those, the ones whose hardware the machine has
    findings: list[Finding]
    omitted: list[str]  # the parts that --only left out
    verdict: Verdict = field(default_factory=Verdict)
    date: datetime = datetime.fromtimestamp(0, timezone.utc)
    machine: Json = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)  # their names
    is_filtered: bool = False
    edition: int = 1  # a later one has more benchmarks


def verdict_of_old(survey: Survey) -> Verdict:
    files = [file for run in survey.runs for file in run.files]
    findings = survey.findings + [finding for file in files for finding in file.findings]
    verdict = inferred_verdict(survey.host_name, files, findings, survey.failed_steps)
    first = survey_faults(survey.host_name, survey.complete, survey.unusable)
    return replace(verdict, faults=first + verdict.faults)


def read_survey(folder: Path) -> Survey:
    path = folder / MANIFEST
    json = read_json(path)
    with expecting(path, "a survey's manifest"):
        check_format(path, json["format"])
        runs: dict[int, Run] = {}
        failed_steps: dict[str, str] = {}
        for step in json["steps"]:
            has_error_rows = False
            if step["results"]:
                run = runs.setdefault(step["run"], Run(folder, [], True, failed_steps))
                run.files.append(read_results(folder / step["results"]))
                for name, title in step.get("titles", {}).items():
                    if found := run.files[-1].measurements.get(short_name(name)):
                        found.title = str(title)
                has_error_rows = any(one.error for one in run.files[-1].measurements.values())
            # A program can also fail after it wrote good results.
            if step["outcome"] == "failed" and not has_error_rows:
                failed_steps[str(step["name"])] = str(step["reason"])
        survey = Survey(
            folder,
            host_name=str(json["host_name"]),
            complete=json["complete"] is True,
            devices={kind: int(count) for kind, count in json["devices"].items()},
            runs=list(runs.values()),
            failed_steps=failed_steps,
            skipped=reasons_of(json["skipped"]),
            unusable=reasons_of([each for each in json["skipped"] if each["absent"] is not True]),
            findings=[finding_of(entry) for entry in json["findings"]],
            omitted=legacy.omitted_parts(json),
            machine=dict(json.get("machine", {})),
            steps=[str(step["name"]) for step in json["steps"]],
            is_filtered=bool(json.get("filter") or json.get("exclude")),
            edition=int(json.get("edition", 1)),
        )
        if survey.is_filtered:
            survey.omitted.append("what the filter left out")
        dates = [run.date for run in survey.runs] or [date_of(json.get("date", "1970-01-02"))]
        survey.date = min(dates)
        stored = json.get("verdict")
        survey.verdict = stored_verdict(stored) if stored else verdict_of_old(survey)
        return survey
