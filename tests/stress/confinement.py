"""Prefixes for programs.run that take something away from the program."""

import os
import subprocess

import pytest

# Even root then cannot read a file of mode 0, lock memory at will or open counters.
POWERLESS = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []

CLOSE = """
closed=$(mktemp) && chmod 0 "$closed"
for path in $1; do
  if [ -d "$path" ]; then mount -t tmpfs -o "mode=$2" none "$path"
  else mount -B "$closed" "$path"; fi
done
rm "$closed" && shift 2 && exec setpriv --inh-caps=-all --bounding-set=-all "$@"
"""


def without(pattern, mode="0"):
    """The files that match are unreadable, and the folders empty and of that mode."""
    private = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("this process may not have mounts of its own")
    return [*private, "sh", "-ec", CLOSE, "sh", pattern, mode]
