"""One row for each benchmark of each run."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from bytepath.context import TOOLCHAIN, tags_of
from bytepath.identity import Identity
from bytepath.legacy import title_of_old
from bytepath.results import Measurement, ResultFile
from bytepath.runs import Run

MEANING = ["path", "title", "operation", "direction", "buffers", "by_kernel", "workers", "gpus"]
MEANING += ["cpu_node", "memory_node", "best_case", "whole_machine"]
IDENTITY = ["family", "variant", *MEANING]
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """What would steer a terminal, or is no UTF-8, is spelled out. Tabs and new lines stay."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return " ".join(map(str, value))  # with commas, a spreadsheet could see one number
    return "" if value is None else printable(str(value))


def identity_fields(identity: Identity) -> dict[str, str]:
    """Of another program's benchmark, only the pieces of its name are known."""
    fields = {name: text_of(getattr(identity, name)) for name in IDENTITY}
    fields["title"] = fields["title"] or title_of_old(identity)
    return fields | dict.fromkeys(MEANING if identity.operation == "unknown" else (), "")


def column_names(prefix: str, keys: Iterable[str]) -> dict[str, str]:
    """A name that suits pandas and Prometheus for each of the user's keys, and no name twice."""
    names: dict[str, str] = {}
    taken = set()
    # A key that is plain already comes first, so that it keeps its name.
    for key in sorted(set(keys), key=lambda key: (not re.fullmatch("[a-z0-9_]+", key), key)):
        stem = name = prefix + re.sub("[^a-z0-9_]", "_", key.lower())
        count = 1
        while name in taken:
            name = f"{stem}_{(count := count + 1)}"
        names[key] = name
        taken.add(name)
    return names


@dataclass
class Row:
    host: str
    run: int  # counts the host's runs from 1, the oldest first
    file: ResultFile
    found: Measurement

    @property
    def keys(self) -> dict[str, str]:
        return {key: value for key, value in self.found.identity.keys if value is not None}


class Table:
    def __init__(self, runs: list[Run]) -> None:
        self.rows: list[Row] = []
        counts: Counter[str] = Counter()
        for run in runs:
            host = text_of(run.origin)
            counts[host] += 1
            homes = {name: file for file in run.files for name in file.measurements}
            for name, file in homes.items():
                self.rows.append(Row(host, counts[host], file, file.measurements[name]))
        tags = (key for run in runs for file in run.files for key in tags_of(file))
        self.key_names = column_names("key_", (key for row in self.rows for key in row.keys))
        self.tag_names = column_names("tag_", tags)

    def labels(self, row: Row) -> dict[str, str]:
        """All that says what was measured."""
        keys = {self.key_names[key]: text_of(value) for key, value in row.keys.items()}
        return {"benchmark": text_of(row.found.name)} | identity_fields(row.found.identity) | keys

    def tags(self, file: ResultFile) -> dict[str, str]:
        return {self.tag_names[key]: text_of(value) for key, value in tags_of(file).items()}


def software_of(file: ResultFile) -> dict[str, str]:
    toolchain = {key: file.context.get(key) for key in TOOLCHAIN}
    return {key: text_of(it) for key, it in {"linux": file.host.get("kernel"), **toolchain}.items()}
