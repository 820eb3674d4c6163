"""--filter and --exclude."""

import argparse
from collections.abc import Callable

Selection = Callable[[str], bool]


def selection_of(arguments: argparse.Namespace) -> Selection:
    def is_selected(name: str) -> bool:
        if arguments.exclude and arguments.exclude.search(name):
            return False
        return not arguments.filter or bool(arguments.filter.search(name))

    return is_selected
