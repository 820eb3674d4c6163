"""A host's nodes and devices, each with the rates measured to it, for the picture."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from itertools import permutations

from bytepath.files import Json
from bytepath.report.data import HostState
from bytepath.report.names import keys_of
from bytepath.report.summary import largest_cases, value_range
from bytepath.results import Measurement
from bytepath.text import binary_size, figure

MOST_UNMEASURED = 6
MOST_SPARE_PORTS = 12
PORT_FACTS = ("source_port", "destination_port")


@dataclass
class Link:
    text: str = ""
    rates: str = ""
    degraded: bool = False


@dataclass
class Device:
    title: str
    detail: str
    node: int | None
    link: Link
    switch: str = ""  # the one nearest the root port
    uplink: Link = field(default_factory=Link)


def best(measurements: list[Measurement], prefix: str, **keys: object) -> float | None:
    """The fastest way that was measured over one link."""
    wanted = {key: str(value) for key, value in keys.items()}.items()
    rates = [
        found.value
        for found in measurements
        if found.name.startswith(prefix) and found.unit == "GB/s"
        if wanted <= keys_of(found.name).items()
    ]
    return max(rates, default=None)


def rates_text(rates: dict[str, float | None]) -> str:
    known = [f"{word} {figure(rate)}" for word, rate in rates.items() if rate]
    return f"{'   '.join(known)} GB/s" if known else ""


def link_of(hops: list[Json], rates: str = "", under_load: bool = True) -> Link:
    """The worst of those hops. An idle link may slow down by itself, but does not narrow."""
    if not hops:
        return Link(rates=rates)

    def is_degraded(hop: Json) -> bool:
        measure = "GBps" if under_load else "width"
        return bool(hop["possible"] and hop["link"][measure] < hop["possible"][measure])

    hop = min(hops, key=lambda hop: (not is_degraded(hop), hop["link"]["GBps"]))
    text = "{GTps:g} GT/s x{width}".format(**hop["link"])
    if is_degraded(hop):
        text = f"▲ {text}, of " + "{GTps:g} GT/s x{width}".format(**hop["possible"])
    return Link(text, rates, is_degraded(hop))


def attach(
    device: Device, hops: list[Json], rates: str, under_load: bool, is_virtual: bool
) -> Device:
    """Above a device's own link, a hypervisor's bridges claim speeds that bind nothing."""
    device.link = link_of(hops[:1] if is_virtual else hops[:-1] or hops, rates, under_load)
    if len(hops) > 1:
        device.switch = hops[-1]["device"]
        device.uplink = link_of([] if is_virtual else hops[-1:], "", under_load)
    return device


def devices_of(host: HostState) -> list[Device]:
    ends = largest_cases(host.good)
    pci = {entry["address"]: entry for entry in host.description.get("pci", [])}
    attached = partial(attach, is_virtual=bool(host.description.get("virtual")))
    devices: list[Device] = []
    spare_ports: list[Device] = []
    for gpu in host.description.get("gpus", []):
        pci.pop(gpu["pci_address"], None)
        index = gpu["index"]
        detail = binary_size(gpu["memory_bytes"])
        if inside := best(ends, "gpu_stream/triad", gpu=index):
            detail += f", triad {figure(inside)} GB/s"
        elif inside := best(ends, "d2d/", gpu=index):
            detail += f", copy {figure(inside)} GB/s"
        ways = {"→": best(ends, "h2d/", gpu=index), "←": best(ends, "d2h/", gpu=index)}
        device = Device(f"GPU {index}: {gpu['name']}", detail, gpu["node"], Link())
        devices.append(attached(device, gpu["links_under_load"], rates_text(ways), True))
    for nic in host.description.get("nics", []):
        port = f"{nic['device']}:{nic['port']}"
        uses = [m for m in ends if f"{host.name}/{port}" in map(m.details.get, PORT_FACTS)]
        ways = {"write": best(uses, "rdma/write"), "read": best(uses, "rdma/read")}
        speed = f"{nic['GBps'] * 8:.4g} Gb/s" if nic["active"] else "down"
        device = Device(port, f"{nic['link_layer']}, {speed}", nic["node"], Link())
        hops = pci.get(nic["pci_address"], {}).get("hops", [])
        (devices if uses else spare_ports).append(attached(device, hops, rates_text(ways), False))
    # A host may have hundreds of virtual functions, whose links are unknown.
    devices += sorted(spare_ports, key=lambda device: not device.link.text)[:MOST_SPARE_PORTS]
    for nic in host.description.get("nics", []):
        pci.pop(nic["pci_address"], None)
    for entry in [entry for entry in pci.values() if entry["hops"]][:MOST_UNMEASURED]:
        device = Device(
            f"{entry['kind']} {entry['driver']}", entry["address"], entry["node"], Link()
        )
        devices.append(attached(device, entry["hops"], "", False))
    return devices


def memory_rates(host: HostState, nodes: list[int], is_only_node: bool) -> str:
    """The range over those nodes."""
    ends = largest_cases(host.good)
    words = []
    for way in ("read", "write"):
        rates = [best(ends, f"numa/{way}", memory_node=node) for node in nodes]
        if is_only_node and not any(rates):
            rates = [best(ends, f"memory/{way}")]
        if known := [rate for rate in rates if rate]:
            words.append(f"{way} {value_range(known)}")
    if words:
        return f"{'   '.join(words)} GB/s"
    return rates_text({"triad": best(ends, "stream/triad")}) if is_only_node else ""


def rates_between(host: HostState, prefix: str, source: str, target: str, ends: list[int]) -> str:
    """The range over all pairs of those ends, of the fastest way between each."""
    pairs = set(permutations(map(str, ends), 2))
    fastest: dict[tuple[str, str], float] = {}
    for found in largest_cases(host.good):
        keys = keys_of(found.name)
        pair = (keys.get(source, ""), keys.get(target, ""))
        if found.name.startswith(prefix) and pair in pairs and "duplex" not in found.name:
            fastest[pair] = max(fastest.get(pair, 0), found.value)
    return f"{value_range(list(fastest.values()))} GB/s" if fastest else ""
