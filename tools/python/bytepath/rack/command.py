import argparse
from pathlib import Path

from bytepath.console import show, tell
from bytepath.errors import BadInput, Status
from bytepath.files import check_writable, replace_file
from bytepath.rack.expectation import Expectation, expectation_text, read_expectation
from bytepath.rack.host_list import expand_hosts
from bytepath.rack.hosts import Host, missing_hosts, read_hosts
from bytepath.rack.judgement import judge
from bytepath.selection import selection_of
from bytepath.surveys import MANIFEST
from bytepath.text import counted, natural_order, one_line, some_of

FAULTS_A_LINE = 2


def print_faults(hosts: list[Host], everything: bool) -> None:
    for host in sorted(hosts, key=lambda host: natural_order(host.name)):
        first = host.faults if everything else host.faults[:FAULTS_A_LINE]
        more = len(host.faults) - len(first)
        line = "; ".join(first + [counted(more, "more fault")] * (more > 0))
        show(one_line(f"{host.name}: {line}"))


def write_expectation(path: Path, hosts: list[Host], tolerance: float) -> Status:
    if len(hosts) > 1:
        names = some_of(host.name for host in hosts)
        raise BadInput(f"--write-expect takes the survey of one good host, not of {names}")
    host = hosts[0]
    if host.faults or not host.folder:
        print_faults(hosts, everything=True)
        tell(f"{path} is not written: this host is not good")
        return Status.FAILED
    check_writable(path, [host.folder / MANIFEST, *host.folder.glob("*/*.json")])
    replace_file(path, expectation_text(host.name, host.devices, host.figures, tolerance))
    if causes := sorted({cause for found in host.causes.values() for cause in found}):
        tell(f"warning: {host.name} has findings: {', '.join(causes)}")
    show(f"{path}: device counts and {counted(len(host.figures), 'bound')}")
    return Status.OK


def run(arguments: argparse.Namespace) -> Status:
    is_selected = selection_of(arguments)
    wanted = expand_hosts(arguments.hosts) if arguments.hosts is not None else []
    expectation = read_expectation(arguments.expect) if arguments.expect else Expectation({}, {})
    expectation.bounds = {k: bound for k, bound in expectation.bounds.items() if is_selected(k)}
    if arguments.expect and not (expectation.bounds or expectation.devices):
        raise BadInput(f"{arguments.expect}: the filter leaves nothing that it expects")
    hosts = read_hosts(arguments.folders, is_selected)
    if not any(host.figures or host.faults for host in hosts):
        raise BadInput("these surveys hold no benchmark to judge; check any filter")
    if arguments.strict:
        for host in hosts:
            host.faults += [f"{id}: {evidence}" for id, evidence in host.warnings.items()]
    if arguments.write_expect:
        return write_expectation(arguments.write_expect, hosts, arguments.tolerance)

    hosts += missing_hosts(hosts, wanted)
    judge(hosts, expectation, arguments.tolerance)
    bad = [host for host in hosts if host.faults]
    if len(hosts) == 1 and not bad and not (arguments.expect or arguments.strict):
        raise BadInput("one host is no fleet; name more surveys, or give --strict or --expect FILE")
    print_faults(bad, arguments.all)
    if warned := [host for host in hosts if host.warnings and not host.faults]:
        ids = ", ".join(sorted({id for host in warned for id in host.warnings}))
        names = some_of(sorted((host.name for host in warned), key=natural_order))
        tell(f"warning: {ids} on {names}; --strict counts such a host as bad")
    if omitted := sorted({part for host in hosts for part in host.omitted}):
        tell(f"warning: not surveyed, and so not judged: {', '.join(omitted)}")
    benchmarks = len({name for host in hosts for name in host.figures})
    tell(
        f"{counted(len(hosts), 'host')}, {counted(benchmarks, 'benchmark')}: "
        f"{len(hosts) - len(bad):,} good, {len(bad):,} bad"
    )
    return Status.FAILED if bad else Status.OK
