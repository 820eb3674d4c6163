"""Reads the lists beside this file: each line is a command, a colon, and words released for it."""

import shlex
from pathlib import Path

import pytest
from programs import path_of

HERE = Path(__file__).parent


def lines_of(name):
    found = {}
    for line in (HERE / name).read_text().splitlines():
        command, words = line.split(": ")
        found.setdefault(command, set()).update(words.split())
    cases = [pytest.param(command, words, id=command) for command, words in found.items()]
    return pytest.mark.parametrize(("command", "released"), cases)


def parsed(command, **variables):
    """Its words, and the variables with any that stand before it."""
    words = shlex.split(command)
    while "=" in words[0]:
        name, value = words.pop(0).split("=", 1)
        variables[name] = value
    if not Path(path_of(words[0])).exists():
        pytest.skip(f"{words[0]} is not built")
    return words, variables
