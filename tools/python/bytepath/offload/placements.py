"""Where a model can lie, and the least time that a token then takes."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import accumulate

from bytepath.files import Json
from bytepath.offload.machine import Machine, Memory, Rate, added, fastest
from bytepath.offload.model import Model, Part, total
from bytepath.text import decimal_size


@dataclass(frozen=True)
class Leg:
    """The bytes of one token that cross one path."""

    bytes: float
    rate: Rate | None  # none if it was not measured

    @property
    def seconds(self) -> float:
        return self.bytes / self.rate.per_second if self.rate else 0


@dataclass(frozen=True)
class Placement:
    id: str
    title: str
    legs: list[Leg]
    lacks: str = ""  # why it does not fit
    overlaps: bool = False  # its legs work at once, and not in turn
    settings: Json = field(default_factory=dict)  # llama.cpp's flags

    @property
    def limit(self) -> Leg | None:
        """The leg that takes longest; none if one was not measured."""
        if not all(leg.rate for leg in self.legs):
            return None
        return max(self.legs, key=lambda leg: leg.seconds)

    @property
    def tokens_per_second(self) -> float | None:
        times = [leg.seconds for leg in self.legs]
        seconds = max(times) if self.overlaps else sum(times)
        return 1 / seconds if self.limit and seconds else None


def reading(memory: Memory, size: float) -> Leg:
    """At best, the caches keep their fill of the model from one token to the next."""
    leg = Leg(max(size - memory.cache_bytes, 0), memory.rate)
    through_caches = Leg(size, memory.cache_rate)
    return through_caches if memory.rate and through_caches.seconds > leg.seconds else leg


def lack(memory: Memory, size: float) -> str:
    if size <= memory.room:
        return ""
    return f"{memory.name}: {decimal_size(size)} > {decimal_size(memory.room)}"


def together(gpus: list[Memory]) -> Memory:
    """All of them read at once."""
    if len(gpus) == 1:
        return gpus[0]
    rate = added("all GPUs' memory", [gpu.rate for gpu in gpus])
    room, cache_bytes = sum(gpu.room for gpu in gpus), sum(gpu.cache_bytes for gpu in gpus)
    return Memory("GPUs", room, rate, cache_bytes)


def packed(parts: list[Part], gpus: list[Memory], fill: float = 1) -> list[Memory]:
    """The GPU of each part, up to the first that finds no room. llama.cpp ends on the last GPU."""
    places: list[Memory] = []
    for gpu in sorted(gpus, key=lambda gpu: -gpu.index):
        room = gpu.room * fill
        while len(places) < len(parts) and (room := room - parts[len(places)].held) >= 0:
            places.append(gpu)
    return places


def most_read(parts: list[Part], room: float) -> float:
    """The most that a token can read from so much room, whichever parts lie in it."""
    read = 0.0
    for part in sorted(parts, key=lambda part: -part.read / (part.held or 1)):
        read += part.read * min(max(room, 0) / (part.held or 1), 1)
        room -= part.held
    return read


def in_turn(parts: list[Part], gpus: list[Memory]) -> Leg:
    """One GPU reads while the others wait. What finds no room counts at the rate of the fastest."""
    size = total(parts).read
    reached = [most_read(parts, room) for room in accumulate(gpu.room for gpu in gpus)]
    legs = [Leg(size - reached[-1] + reached[0], gpus[0].rate)]
    for gpu, before, after in zip(gpus[1:], reached, reached[1:]):
        legs += [Leg(after - before, gpu.rate)] if after > before else []
    seconds = sum(leg.seconds for leg in legs)
    rates = list(dict.fromkeys(leg.rate for leg in legs))
    rate = rates[0] if len(rates) == 1 else added("GPU memory", rates)
    mean = replace(rate, per_second=size / seconds) if rate and seconds else rate
    return reading(replace(together(gpus), rate=mean), size)


def lack_on_gpus(parts: list[Part], gpus: list[Memory]) -> str:
    if len(packed(parts, gpus)) == len(parts):
        return ""
    return lack(together(gpus), total(parts).held) or "GPUs: not in whole layers"


def whole_in(
    memories: list[Memory], part: Part, tables: float = 0
) -> tuple[Memory, list[Leg], str]:
    """The fastest of those that it fits in, or else the largest."""
    size = part.held + tables
    memory = max(
        memories,
        key=lambda one: (min(one.room, size), one.rate.per_second if one.rate else 0),
    )
    return memory, [reading(memory, part.read)], lack(memory, size)


def in_host_memory(model: Model, machine: Machine) -> list[Placement]:
    _, legs, lacks = whole_in([machine.memory], model.whole, model.table_bytes)
    flags = ({"-ngl": 0} if machine.gpus else {}) | numa_flag(machine)
    title = "in host memory, on all nodes" if machine.nodes else "in host memory"
    placements = [Placement("host", title, legs, lacks, settings=flags)]
    if machine.nodes:
        node, legs, lacks = whole_in(machine.nodes, model.whole, model.table_bytes)
        placements.append(Placement("one_node", f"in host memory, on {node.name}", legs, lacks))
    return placements


def gpu_flags(model: Model, parts: list[Part], gpus: list[Memory]) -> Json:
    """Left alone, llama.cpp deals out layers by their number, although their sizes differ."""
    if not model.layers:
        return {}
    flags: Json = {"-ngl": len(parts) + model.draft_layers}
    if len(gpus) > 1 and not lack_on_gpus(parts, gpus):
        tries = (packed(parts, gpus, percent / 100) for percent in range(1, 101))
        evenest = next(places for places in tries if len(places) == len(parts))
        counts = Counter(gpu.index for gpu in evenest + evenest[:1] * model.draft_layers)
        last = max(gpu.index for gpu in gpus)
        # llama-bench would take commas for several runs.
        flags["-ts"] = "/".join(str(counts[index]) for index in range(last + 1))
    return flags


def numa_flag(machine: Machine) -> Json:
    return {"--numa": "distribute"} if machine.nodes else {}


def on_gpus(model: Model, gpus: list[Memory]) -> list[Placement]:
    gpu, legs, lacks = whole_in(gpus, model.whole)
    flags = gpu_flags(model, model.parts, [gpu])
    one = Placement("one_gpu", f"on {gpu.name}", legs, lacks, settings=flags)
    if len(gpus) == 1:
        return [one]
    one = replace(one, settings=flags | {"-sm": "none", "-mg": gpu.index})
    legs, lacks = [in_turn(model.parts, gpus)], lack_on_gpus(model.parts, gpus)
    flags = gpu_flags(model, model.parts, gpus)
    by_layers = Placement("all_gpus", "on the GPUs, by layers", legs, lacks, settings=flags)
    _, legs, lacks = whole_in([together(gpus)], model.whole)
    return [
        one,
        by_layers,
        Placement("tensor_parallel", "on the GPUs, tensor parallel", legs, lacks),
    ]


def host_beside(machine: Machine, on_gpus: float) -> Memory:
    """The host memory that is left when the GPUs hold so many bytes."""
    if not machine.gpus_use_host_memory:
        return machine.memory
    room = max(machine.memory.room - on_gpus, 0)
    return replace(machine.memory, name="host, beside its integrated GPU", room=room)


def shared(
    model: Model,
    machine: Machine,
    name: str,
    title: str,
    on_gpu: list[Part],
    on_host: Part,
    flags: Json,
) -> list[Placement]:
    """If only the host lacks room, a mapped model still runs: the drive supplies the rest."""
    memory = host_beside(machine, total(on_gpu).held)
    gpus, host = in_turn(on_gpu, machine.gpus), reading(machine.memory, on_host.read)
    gpus_lack = lack_on_gpus(on_gpu, machine.gpus)
    lacks = gpus_lack or lack(memory, on_host.held + model.table_bytes)
    flags = gpu_flags(model, on_gpu, machine.gpus) | flags | numa_flag(machine)
    one = Placement(name, title, [gpus, host], lacks, settings=flags)
    room = memory.room - on_host.cache
    if not lacks or gpus_lack or room <= 0:
        return [one]
    drive = Leg(missed(on_host, room), machine.drive)
    slower = max(host, drive, key=lambda leg: (not leg.rate, leg.seconds))
    return [one, Placement(f"{name}_paged", f"{title}, paged", [gpus, slower], settings=flags)]


def share_text(model: Model, parts: int) -> str:
    if model.layers:
        return f"{max(parts - 1, 0)} of {len(model.layers)} layers"
    return f"{parts}% of the weights"


def split_by_layers(model: Model, machine: Machine) -> list[Placement]:
    parts = model.parts
    count = len(packed(parts, machine.gpus))
    if count in (0, len(parts)):
        return []
    title = f"split, {share_text(model, count)} on GPU"
    return shared(model, machine, "split", title, parts[:count], total(parts[count:]), {})


def experts_on_cpu(model: Model, machine: Machine) -> list[Placement]:
    if not any(layer.experts for layer in model.layers):
        return []

    def on_gpu(count: int) -> list[Part]:
        layers = [one.without_experts() if n < count else one for n, one in enumerate(model.layers)]
        return replace(model, layers=layers).parts

    def of_first(count: int, name: str, title: str) -> list[Placement]:
        experts = total(model.layers[:count]).only_experts()
        return shared(model, machine, name, title, on_gpu(count), experts, {"--n-cpu-moe": count})

    layers = len(model.layers)
    placements = of_first(layers, "experts_on_cpu", "experts on the CPU")
    fitting = (n for n in range(layers) if len(packed(on_gpu(n), machine.gpus)) > layers)
    if least := next(fitting, 0):
        title = f"experts of {least} of {layers} layers on the CPU"
        placements += of_first(least, "some_experts_on_cpu", title)
    return placements


def missed(whole: Part, room: float) -> float:
    """What a token reads of the weights that find no room. Those that it always needs go first."""
    if room < whole.dense:
        return whole.weights_read - room
    return whole.active_experts * max(whole.weights - room, 0) / (whole.experts or 1)


def fetched(
    model: Model,
    name: str,
    title: str,
    source: Rate | None,
    target: Memory,
    lacks: str = "",
    tables: float = 0,
) -> list[Placement]:
    """Each token fetches its weights anew: all of them, or those that `target` cannot keep."""
    whole = model.whole
    needed = whole.cache + max(part.weights_read for part in model.parts)
    lacks = lacks or lack(target, needed)
    reads = [reading(target, whole.read)] if target.rate else []

    def placement(its_name: str, its_title: str, size: float) -> Placement:
        return Placement(its_name, its_title, [Leg(size, source), *reads], lacks, overlaps=True)

    placements = [placement(name, title, whole.weights_read)]
    if needed < target.room < whole.held + tables:
        room = target.room - whole.cache
        kept = f"{title}, {decimal_size(room)} kept"
        placements.append(placement(f"partly_{name}", kept, missed(whole, room)))
    return placements


def with_gpus(model: Model, machine: Machine) -> list[Placement]:
    lacks = lack(machine.memory, model.weight_bytes)
    gpus = together(machine.gpus)
    streamed = fetched(model, "streamed", "streamed over PCIe", machine.link, gpus, lacks)
    if len(streamed) > 1:  # the host need not hold all
        rest = model.whole.held + model.table_bytes - gpus.room
        streamed[1] = replace(streamed[1], lacks=lack(host_beside(machine, gpus.room), rest))
    placements = [
        *on_gpus(model, machine.gpus),
        *split_by_layers(model, machine),
        *experts_on_cpu(model, machine),
        *streamed,
    ]
    if rate := machine.storage.get("gpu"):
        if len(machine.gpus) > 1 and machine.drive and machine.link:  # it was measured to one
            to_all = min(machine.drive, machine.link, key=lambda one: one.per_second)
            rate = fastest([rate, to_all])
        placements += fetched(model, "paged_to_gpu", "paged from storage to GPU", rate, gpus)
    return placements


def placements_of(model: Model, machine: Machine) -> list[Placement]:
    drive, tables = machine.drive, model.table_bytes
    return [
        *in_host_memory(model, machine),
        *(with_gpus(model, machine) if machine.gpus else []),
        *fetched(model, "paged", "paged from storage", drive, machine.memory, tables=tables),
    ]
