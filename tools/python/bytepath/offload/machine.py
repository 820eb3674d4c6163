"""What a machine can hold, and the best rate at which each of its paths was seen to read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from bytepath.files import Json
from bytepath.results import Measurement, ResultFile
from bytepath.text import binary_size

RESERVE = 1 << 30  # for the system, or for a GPU's driver and the engine's work space
LEAST_BUFFER = 16 << 20  # a smaller one fills no link
PAGE_LOCKED = ("pinned", "registered", "write_combined")
COLD = ("direct", "buffered", "mmap")


@dataclass(frozen=True)
class Rate:
    path: str  # in plain words
    benchmarks: tuple[str, ...]
    per_second: float  # bytes
    doubt: str = ""


@dataclass(frozen=True)
class Memory:
    name: str
    room: float
    rate: Rate | None
    cache_bytes: float = 0
    cache_rate: Rate | None = None
    index: int = 0  # of a GPU


@dataclass(frozen=True)
class Sweep:
    text: str  # where its knee is, or why it has none
    knee: Measurement | None


@dataclass(frozen=True)
class Machine:
    host: Json
    memory: Memory
    nodes: list[Memory]  # none if there is only one
    gpus: list[Memory]  # the fastest first
    link: Rate | None  # to the GPUs
    storage: dict[str, Rate]  # by the way of access; "gpu" leads to a GPU
    read_sweeps: list[Sweep]  # of host memory, over the threads
    copy_sweeps: list[Sweep]  # to a GPU, over the sizes
    reads: list[Measurement]  # these two serve where no knee is stored
    copies: list[Measurement]

    @property
    def drive(self) -> Rate | None:
        return fastest(self.storage.get(access) for access in COLD)

    @property
    def gpus_use_host_memory(self) -> bool:
        """An integrated GPU that has more than the host got its own share from the firmware."""
        return any(
            gpu.get("integrated") and gpu["memory_bytes"] <= self.host["limits"]["memory_bytes"]
            for gpu in self.host.get("gpus", [])
        )


def fastest(rates: Iterable[Rate | None]) -> Rate | None:
    known = [rate for rate in rates if rate]
    return max(known, key=lambda rate: rate.per_second) if known else None


def added(path: str, rates: list[Rate | None]) -> Rate | None:
    """Of paths that work at once."""
    known = list(filter(None, rates))
    if not known or len(known) < len(rates):
        return None
    names = tuple(dict.fromkeys(name for rate in known for name in rate.benchmarks))
    doubt = max(rate.doubt for rate in known)
    return Rate(path, names, sum(rate.per_second for rate in known), doubt)


def rate_of(path: str, found: Measurement) -> Rate:
    """A bound takes the fastest sample, and not the mean."""
    best = max(found.value, found.counters.get("best_GBps", 0))
    if found.identity.path == "gpu_memory" and found.identity.operation == "copy":
        best *= 2  # it counts a byte once, but reads and writes it
    is_no_drive = found.details.get("in_ram") and ("access", "cached") not in found.identity.keys
    doubt = "its file was in RAM; measure on a drive" if is_no_drive else ""
    if not doubt and found.details.get("cold") is False:
        doubt = "a cache may have served it (cold:unproven); measure a file larger than the memory"
    return Rate(path, (found.name,), best * 1e9, doubt)


def size_of(found: Measurement) -> float:
    return found.counters.get("size_bytes", 0)


def beyond(cache_bytes: float) -> float:
    """The least buffer whose rate is that of the memory."""
    return max(LEAST_BUFFER, cache_bytes)


def best(path: str, rows: list[Measurement], least_bytes: float = LEAST_BUFFER) -> Rate | None:
    if large := [row for row in rows if size_of(row) >= least_bytes]:
        return fastest(rate_of(path, row) for row in large)
    if not (rate := fastest(rate_of(path, row) for row in rows)):
        return None
    largest = binary_size(max(map(size_of, rows)))
    return replace(rate, doubt=f"measured on only {largest}; measure with the usual sizes")


def chosen(rows: list[Measurement], path: str, *operations: str) -> list[Measurement]:
    return [r for r in rows if r.identity.path == path and r.identity.operation in operations]


def file_reads(rows: list[Measurement], access: str) -> list[Measurement]:
    reads = chosen(rows, "storage", "read")
    return [row for row in reads if ("access", access) in row.identity.keys]


def room_in(capacity: float) -> float:
    return capacity - min(RESERVE, capacity / 8)


def all_memory_rate(host: Json, rows: list[Measurement], least_bytes: float) -> Rate | None:
    reads = chosen(rows, "dram", "read")
    if reads:  # a file in the page cache is memory too
        reads += file_reads(rows, "cached")
    rate = best("host memory", reads, least_bytes)
    threads = max((row.counters.get("thread_count", 0) for row in reads), default=0)
    if rate and not rate.doubt and 0 < threads < host["total_cpus"] / 2:  # half may be SMT
        doubt = f"measured with only {threads:.0f} of {host['total_cpus']} CPUs; measure with all"
        return replace(rate, doubt=doubt)
    return rate


def host_memories(host: Json, rows: list[Measurement]) -> tuple[Memory, list[Memory]]:
    # A level need not repeat what the one before it holds, so all of them count.
    cache_bytes = sum(cache["bytes"] * cache["instances"] for cache in host["caches"])
    least_bytes = beyond(cache_bytes)
    one_core = fastest(
        rate_of("", row) for row in chosen(rows, "cache", "read") if size_of(row) <= 32 << 10
    )
    cache_rate = added("CPU caches", [one_core] * int(host["total_cpus"]))
    limits = host["limits"]
    limit = min(limits["memory_bytes"], limits["cgroup_bytes"] or limits["memory_bytes"])
    usable = {
        node["id"]: node["memory_bytes"]
        for node in host["nodes"]
        if node["allowed"] and node["memory_bytes"] and node["kind"] != "GPUMemory"
    }

    def memory(name: str, capacity: float, rate: Rate | None) -> Memory:
        return Memory(name, room_in(min(capacity, limit)), rate, cache_bytes, cache_rate)

    def node_memory(node: int) -> Memory:
        reads = [row for row in chosen(rows, "numa", "read") if row.identity.memory_node == node]
        rate = best(f"node {node}'s memory", reads, least_bytes)
        return memory(f"node {node}", usable[node], rate)

    nodes = [node_memory(node) for node in usable]
    rate = all_memory_rate(host, rows, least_bytes)
    # Each node may have been measured by the same CPUs, so their sum can only be too high.
    rate = fastest([rate, added("host memory", [node.rate for node in nodes if node.rate])])
    return memory("host", sum(usable.values()) or limit, rate), nodes if len(nodes) > 1 else []


def gpu_memories(host: Json, rows: list[Measurement]) -> list[Memory]:
    streams = chosen(rows, "gpu_memory", "read", "dot", "triad", "add", "scale", "copy")

    def memory(gpu: Json) -> Memory:
        like = {(other["index"],) for other in host["gpus"] if other["name"] == gpu["name"]}
        own = [row for row in streams if row.identity.gpus == (gpu["index"],)]
        its_rows = own or [row for row in streams if row.identity.gpus in like]
        name = f"GPU {gpu['index']}"
        rate = best(f"{name}'s memory", its_rows, beyond(gpu["cache_bytes"]))
        return Memory(
            name, room_in(gpu["memory_bytes"]), rate, gpu["cache_bytes"], index=int(gpu["index"])
        )

    gpus = map(memory, host.get("gpus", []))
    return sorted(gpus, key=lambda gpu: -gpu.rate.per_second if gpu.rate else 0)


def uploads(rows: list[Measurement], operation: str = "copy") -> list[Measurement]:
    return [
        row
        for row in chosen(rows, "host_gpu", operation)
        if row.identity.direction == "to_gpu" and row.identity.buffers in PAGE_LOCKED
    ]


def link_rate(rows: list[Measurement], gpu_count: int) -> Rate | None:
    at_once = best("host to all GPUs", uploads(rows, "all_at_once"))
    rate = fastest([best("host to GPU", uploads(rows)), at_once])
    if rate and not rate.doubt and not at_once and gpu_count > 1:
        return replace(rate, doubt="measured on one link at a time; a survey measures all at once")
    return rate


def sweeps_among(files: list[ResultFile], key: str, rows: list[Measurement]) -> list[Sweep]:
    names = {row.name for row in rows}
    return [
        Sweep(knee.text, next((file.measurements.get(name) for name in knee.at), None))
        for file in files
        for knee in file.knees
        if knee.key == key and knee.benchmarks <= names
    ]


def storage_rates(rows: list[Measurement]) -> dict[str, Rate]:
    rates = {way: best(f"storage, {way}", file_reads(rows, way)) for way in (*COLD, "cached")}
    rates["gpu"] = best("storage to GPU", chosen(rows, "gpu_storage", "read"))
    return {access: rate for access, rate in rates.items() if rate}


def machine_of(files: list[ResultFile]) -> Machine:
    host = {key: value for file in files for key, value in file.host.items() if value != []}
    rows = [
        found
        for file in files
        for found in file.measurements.values()
        if not found.error and found.unit == "GB/s"
    ]
    host.setdefault("caches", [])
    memory, nodes = host_memories(host, rows)
    reads = [
        row for row in chosen(rows, "dram", "read") if size_of(row) >= beyond(memory.cache_bytes)
    ]
    return Machine(
        host,
        memory,
        nodes,
        gpu_memories(host, rows),
        link_rate(rows, len(host.get("gpus", []))),
        storage_rates(rows),
        read_sweeps=sweeps_among(files, "threads", reads),
        copy_sweeps=sweeps_among(files, "size", uploads(rows)),
        reads=reads,
        copies=uploads(rows),
    )
