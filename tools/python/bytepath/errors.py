"""Exit statuses, as in the C++ programs. A message names the place, the cause and the remedy."""

from enum import IntEnum


class Status(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    UNDECIDED = 4


class Error(Exception):
    status = Status.FAILED


class Unavailable(Error):
    """Python lacks a module."""

    status = Status.UNAVAILABLE


class BadInput(Error):
    """Bad usage, or a file that cannot be read or written."""

    status = Status.BAD_INPUT
