"""Results that several hosts made together. Each fault goes to the host that has it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_high

from bytepath.fleet import figures_of
from bytepath.grouping import grouped
from bytepath.legacy_matrices import BETWEEN_HOSTS, completed_ends
from bytepath.pairs import USUAL_TOLERANCE, End, known
from bytepath.rack.hosts import Host
from bytepath.results import NETWORK, Finding, Measurement, ResultFile
from bytepath.runs import Run, verdict_of
from bytepath.selection import Selection
from bytepath.verdicts import Fault, Part, Verdict, joined

END_REMEDY = "Check that host's cable, its port on the switch, and the NIC's PCIe link."
PAIR_REMEDY = "Check the route between the two hosts, and the cables and ports of both."


def current_results(files: list[ResultFile]) -> Iterator[tuple[ResultFile, set[str]]]:
    """Each file with those of its benchmarks that the same hosts did not run again later."""
    newer: dict[frozenset[str], set[str]] = {}
    for file in sorted(files, key=lambda file: file.date, reverse=True):
        again = newer.setdefault(frozenset(file.host_names), set())
        names = {*file.measurements, *file.skipped}
        if names - again:
            yield file, names - again
        again |= names


def side_text(verb: str, share: float, tolerance: float) -> str:
    return f"{verb} at {share:.0%} of the others" if share < 1 - tolerance else f"{verb} normally"


def lag_of(end: End, benchmark: str, tolerance: float) -> Fault | None:
    known = [("sends", end.sends), ("receives", end.receives)]
    sides = sorted((share, verb) for verb, share in known if share is not None)
    if not sides or sides[0][0] >= 1 - tolerance:
        return None
    texts = "; it ".join(side_text(verb, share, tolerance) for share, verb in sides)
    finding = Finding("outlier", "warning", benchmark, f"{end.name} {texts}", END_REMEDY, True)
    return Fault(Part(**end.part), finding)


def further_lags(found: Measurement, is_noisy: bool, tolerance: float | None) -> list[Fault]:
    """The hosts that fail a tolerance of the user's, or that an older release did not name."""
    matrix = found.matrix
    if not matrix or found.unit == "ns" or (matrix.is_diagnosed and tolerance is None):
        return []
    ends = matrix.ends if matrix.is_diagnosed else completed_ends(matrix)
    trusted = (end for end in ends if end.is_steady or not is_noisy)
    lags = (lag_of(end, found.name, tolerance or USUAL_TOLERANCE) for end in trusted)
    return [lag for lag in lags if lag]


def slowest_pair(found: Measurement, is_noisy: bool, tolerance: float) -> list[Fault]:
    """If it fails the tolerance. The run lists no pair that a slow host or an uplink explains."""
    matrix = found.matrix
    if not matrix or found.unit == "ns":
        return []
    usual = median_high(rate for row in matrix.rows for rate in known(row))
    slow = (
        (rate / usual, sender.name, receiver.name)
        for sender, row in zip(matrix.ends, matrix.rows)
        for receiver, rate in zip(matrix.ends, row)
        if rate < (1 - tolerance) * usual and (sender.is_steady or not is_noisy)
    )
    if not (slowest := min(slow, default=None)):
        return []
    share, sender, receiver = slowest
    evidence = f"{sender} to {receiver} runs at {share:.0%} of the other pairs"
    finding = Finding("outlier", "warning", found.name, evidence, PAIR_REMEDY, True)
    path = f"the path between {sender} and {receiver}"
    return [Fault(Part("network", path, path, ""), finding)]


def placed(fault: Fault, file: ResultFile) -> Fault:
    finding = fault.finding
    if finding.benchmark and (fault.part.name == BETWEEN_HOSTS or file.stored_verdict is None):
        fault = Fault(Part("network", BETWEEN_HOSTS, BETWEEN_HOSTS, ""), finding)
    return replace(fault, is_between_hosts=bool(finding.benchmark))


def verdict_between(file: ResultFile, tolerance: float | None) -> Verdict:
    verdict = verdict_of(file)
    faults = [placed(fault, file) for fault in verdict.faults]
    excused = [fault for fault in faults if 0 < fault.finding.lag <= (tolerance or 0)]
    faults = [fault for fault in faults if fault not in excused]
    unexplained = {name for fault in excused for name in fault.finding.benchmarks}
    unexplained -= {name for fault in faults for name in fault.finding.benchmarks}
    for name, found in file.measurements.items():
        lags = further_lags(found, name in verdict.noisy, tolerance)
        if tolerance and name in unexplained and not lags:
            lags = slowest_pair(found, name in verdict.noisy, tolerance)
        if lags and found.matrix and not found.matrix.is_diagnosed:
            faults = [f for f in faults if (f.finding.id, f.finding.benchmark) != ("outlier", name)]
        faults += [replace(lag, is_between_hosts=True) for lag in lags]
    return replace(verdict, faults=faults)


def slowest_share(measured: list[Measurement]) -> float:
    """The slowest pair's share of the fastest one's rate."""
    rates = (
        [rate for row in m.matrix.rows for rate in known(row)]
        for m in measured
        if m.matrix and m.unit != "ns"
    )
    return min((min(own) / max(own) for own in rates if own), default=0)


def is_explained(collective: Measurement, share: float) -> bool:
    """Whether links at that share of their rate can make it so slow, within a factor of 2."""
    poor = collective.counters.get("link_GBps", 0) / 3
    poor = min(poor, collective.details.get("least_bus_GBps", poor))
    return collective.counters.get("bus_GBps", 0) >= poor * share / 2


def leave_out_symptoms(network: Host, measured: list[Measurement]) -> None:
    """One slow link slows a whole collective. If a matrix has found it, that is the only fault."""
    faults = network.verdict.faults
    matrices = {found.name for found in measured if found.matrix}
    causes = [fault for fault in faults if fault.finding.benchmark in matrices]
    if not any(cause.finding.lag or cause.finding.id == "outlier" for cause in causes):
        return
    share = slowest_share(measured)
    too_slow = {found.name for found in measured if not is_explained(found, share)}
    symptoms = [
        fault
        for fault in faults
        if (fault.part.kind, fault.finding.id) == ("network", "below-ceiling")
        and fault not in causes
        and fault.finding.benchmark not in too_slow
    ]
    network.verdict = replace(network.verdict, faults=[f for f in faults if f not in symptoms])
    for fault in symptoms:
        network.doubts.append(f"{fault.finding.benchmark} is slow too, as the matrix explains")


def network_of(files: list[ResultFile], is_selected: Selection, tolerance: float | None) -> Host:
    """With the faults of all hosts."""
    verdicts, runs = [], []
    for file, names in current_results(files):
        is_open = set(filter(is_selected, names)).__contains__
        verdicts.append(verdict_between(file, tolerance).among(is_open))
        runs.append(Run(file.path, [file]).among(is_open))
    network = Host(NETWORK, verdict=joined(verdicts), figures=figures_of(runs), is_network=True)
    leave_out_symptoms(network, [found for run in runs for found in run.measurements.values()])
    if len(verdicts) < len(files):
        network.doubts.append("of results that the same hosts made again, only the newest count")
    return network


def short(name: str) -> str:
    return name.lower().partition(".")[0]


def spread_faults(network: Host, files: list[ResultFile], hosts: list[Host]) -> list[Host]:
    """Moves the network's faults to their hosts. Returns the members that `hosts` lacked."""
    members = dict.fromkeys(name for file in files for name in file.host_names)
    by_name = {host.name: host for host in hosts}
    # One that has no survey is named by its folder or by the scheduler, and so without a domain.
    unsurveyed = {short(host.name): host for host in hosts if not host.folder}
    added = []
    owners = {}
    for name in members:
        if not (host := by_name.get(name) or unsurveyed.get(short(name))):
            added.append(host := Host(name))
        owners[name] = host

    by_owner = grouped(network.verdict.faults, lambda f: f.part.host * (f.part.host in owners))
    network.verdict = replace(network.verdict, faults=by_owner.get("", []))
    all_are_slow = any(fault.finding.id == "below-ceiling" for fault in network.verdict.faults)
    for name, host in owners.items():
        host.verdict = replace(host.verdict, faults=host.verdict.faults + by_owner.get(name, []))
        host.is_link_judged = bool(network.verdict.judged) and not all_are_slow
    # Beside surveys, a sound link alone must not make a host good.
    for host in added if any(host.folder for host in hosts) else []:
        host.is_link_judged = False
        host.doubts.append("it is in the network's results, but has no survey")
    for host in hosts:
        if host.folder and host.name not in owners:
            host.doubts.append("it is in none of the network's results")
    return added
