"""Runs the built programs as a user would."""

import json
import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BYTEPATH_BUILD", SOURCE / "build"))
QUICK = "--benchmark_min_time=0.001"


def path_of(program):
    """A shipped program, or one that only the tests build."""
    shipped = BUILD / "bin" / program
    return str(shipped if shipped.exists() else BUILD / "tests" / "bin" / program)


def run(program, *arguments, status=0, env=None, prefix=(), timeout=240, **options):
    done = subprocess.run(
        [*prefix, path_of(program), *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        **options,
    )
    assert done.returncode == status, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def measure(program, *arguments, **options):
    """The result file of a short run."""
    return strict_json(run(program, QUICK, "--benchmark_format=json", *arguments, **options).stdout)


def rows(results):
    """The rows by name, without the framework's suffix."""
    return {row["name"].replace("/manual_time", ""): row for row in results["benchmarks"]}


def details(results, name):
    """What the bytepath object says of one benchmark."""
    return results["bytepath"]["benchmarks"][f"{name}/manual_time"]


def names(program, *arguments, **options):
    listed = run(program, "--benchmark_list_tests", *arguments, **options).stdout
    return [name.removesuffix("/manual_time") for name in listed.split()]


def refusing(what):
    """A prefix under which the kernel refuses those calls; refuse_calls.cpp lists them."""
    return [path_of("refuse-calls"), what]


def estimate_of(command):
    """Standard error up to the line that says how long a command will take. It is then stopped."""
    said = ""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        while "will take" not in said and (line := child.stderr.readline()):
            said += line.decode()
        child.terminate()
    return said
