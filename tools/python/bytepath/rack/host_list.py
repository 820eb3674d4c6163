"""Lists of hosts as Slurm and pdsh write them: gpu[01-16,20],login1."""

import itertools
import math
import re

from bytepath.errors import BadInput

MOST_HOSTS = 100_000
ENTRY = r"(?:[^\s,\[\]]|\[\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*\])+"


def spans_of(ranges: str) -> list[tuple[range, int]]:
    """Each with the width that its numbers are padded to."""
    spans = []
    for span in ranges.split(","):
        first, _, last = span.partition("-")
        spans.append((range(int(first), int(last or first) + 1), len(first)))
        if not spans[-1][0]:
            raise BadInput(f"--hosts: the range {span} runs backwards")
    return spans


def expand_hosts(text: str) -> list[str]:
    if not text.strip(", \t\r\n") or re.sub(ENTRY, "", text).strip(", \t\r\n"):
        raise BadInput(f"--hosts: {text!r} is no list of hosts such as node[01-64],login1")
    hosts: list[str] = []
    for entry in re.findall(ENTRY, text):
        pieces = re.split(r"[\[\]]", entry)
        brackets = [spans_of(ranges) for ranges in pieces[1::2]]
        count = math.prod(sum(len(numbers) for numbers, _ in spans) for spans in brackets)
        if len(hosts) + count > MOST_HOSTS:
            raise BadInput(f"--hosts: more than {MOST_HOSTS:,} hosts; check the ranges")
        choices = [[piece] for piece in pieces]
        choices[1::2] = [
            [f"{number:0{width}}" for numbers, width in spans for number in numbers]
            for spans in brackets
        ]
        hosts.extend(map("".join, itertools.product(*choices)))
    return hosts
