"""Runs the real main against the double."""

import programs

PROGRAM = "bytepath-gpu-double"
SIZE = "size:64KiB"
# Virtual seconds: a few passes of each copy.
BRIEF = ("--benchmark_min_time=0.00001", "--block-sizes=8KiB")


def run(settings, *arguments, **options):
    return programs.run(PROGRAM, *BRIEF, *arguments, env={"BYTEPATH_DOUBLE": settings}, **options)


def measure(settings, pattern, *arguments, size="64KiB", **options):
    flags = ("--benchmark_format=json", f"--benchmark_filter={pattern}", f"--sizes={size}")
    return programs.strict_json(run(settings, *flags, *arguments, **options).stdout)


def names(settings, *arguments):
    return programs.names(PROGRAM, *arguments, env={"BYTEPATH_DOUBLE": settings})


def rates(results):
    return {name: row["GBps"] for name, row in programs.rows(results).items() if "GBps" in row}


def finding_ids(results):
    return {finding["id"] for finding in results["bytepath"]["findings"]}
