"""Starts a program as several ranks: by MPI, or by TCP on loopback."""

import functools
import os
import re
import subprocess
from types import SimpleNamespace

from programs import BUILD, path_of

TOKEN = {"BYTEPATH_TOKEN": "a secret"}


def spy(folder, name, **settings):
    """The variables that preload a spy library with those settings."""
    variables = {f"SPY_{key.upper()}": str(value) for key, value in settings.items()}
    # LD_PRELOAD would split a path at its spaces.
    folders = filter(None, [str(BUILD / "tests" / folder), os.environ.get("LD_LIBRARY_PATH")])
    return {"LD_PRELOAD": f"lib{name}_spy.so", "LD_LIBRARY_PATH": ":".join(folders), **variables}


@functools.cache
def launcher():
    """The mpiexec of the library that the build found, or None."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    found = re.search("^MPIEXEC_EXECUTABLE:FILEPATH=(/.*)$", cache, re.MULTILINE)
    if not found or not (BUILD / "bin" / "bytepath-mpi").exists():
        return None
    version = subprocess.run([found[1], "--version"], capture_output=True, text=True).stdout
    if "HYDRA" in version:
        return [found[1], "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"]
    # Test machines have fewer free cores than ranks, and may offer more than loopback.
    options = "--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1"
    options += " --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
    return [found[1], *options.split()]


def mpirun(count, variables=None):
    """A prefix for programs.run; the variables reach the ranks and not the launcher."""
    assignments = [f"{name}={value}" for name, value in (variables or {}).items()]
    return [*launcher(), "-n", str(count), "env", *assignments]


def start(program, arguments, variables):
    return subprocess.Popen(
        [path_of(program), *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **TOKEN, **variables},
    )


def finish(process, timeout):
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    finally:
        process.kill()
    return SimpleNamespace(status=process.returncode, stdout=stdout, stderr=stderr)


def by_tcp(program, listener, *callers, variables=(), timeout=240):
    """How each rank ended. Each has its own list of arguments, and of `variables` its own dict."""
    own = [*variables, *[{}] * (1 + len(callers))]
    first = start(program, ["--listen", "127.0.0.1:0", *listener], own[0])
    address = re.search(r"listening on (\S+)", first.stderr.readline())[1]
    others = [
        start(program, ["--connect", address, *arguments], own[1 + index])
        for index, arguments in enumerate(callers)
    ]
    return [finish(process, timeout) for process in [first, *others]]
