import argparse
import sys
from pathlib import Path

from bytepath.errors import BadInput, Status
from bytepath.files import check_writable, replace_file
from bytepath.gate.comparison import compare, pair_up
from bytepath.gate.contexts import context_warnings
from bytepath.gate.output import as_export, as_markdown, as_table
from bytepath.inputs import Inputs, read_inputs
from bytepath.selection import selection_of
from bytepath.text import one_line


def read_side(path: Path) -> Inputs:
    inputs = read_inputs([path])
    for survey in inputs.surveys:
        if not survey.complete:
            raise BadInput(f"{survey.folder}: this survey did not finish; run it again")
    if not inputs.runs:
        raise BadInput(f"{path}: no results here; name a survey, or what --benchmark_out wrote")
    return inputs


def run(arguments: argparse.Namespace) -> Status:
    base, new = read_side(arguments.base), read_side(arguments.new)
    if arguments.export:
        results = [file.path for run in base.runs + new.runs for file in run.files]
        check_writable(arguments.export, results)
    comparison = compare(pair_up(base, new, selection_of(arguments)), arguments.threshold)
    warnings = context_warnings(base.runs, new.runs, comparison.rows)
    for warning in warnings:
        print(f"warning: {one_line(warning)}", file=sys.stderr)
    if arguments.export:
        replace_file(arguments.export, as_export(comparison))
    if arguments.format == "markdown":
        print(as_markdown(comparison, arguments.all, warnings))
    else:
        print(as_table(comparison, arguments.all))
    return comparison.status
