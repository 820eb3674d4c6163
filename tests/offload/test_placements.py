"""The arithmetic, on a machine with round numbers. Sizes are GB, and rates GB/s."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import pytest
from bytepath.identity import Identity
from bytepath.knees import Knee
from bytepath.offload.advice import advice_on
from bytepath.offload.machine import RESERVE, machine_of
from bytepath.offload.model import Model, Part
from bytepath.offload.placements import placements_of
from bytepath.results import ResultFile, measurement_of

GB = 10**9


def row(path, rate, operation="read", size=GB, best=0, threads=64, **fields):
    name = f"{path} {operation} {rate} {fields}"
    figures = {"GBps": rate, "best_GBps": best, "size_bytes": size, "thread_count": threads}
    found = measurement_of(name, [figures], {})
    found.identity = Identity(path=path, operation=operation, **fields)
    return found


def gpu(index, room, name="card"):
    return {"index": index, "name": name, "memory_bytes": room * GB + RESERVE, "cache_bytes": 0}


def node(number, room, kind=""):
    return {"id": number, "allowed": True, "kind": kind, "memory_bytes": room * GB + RESERVE}


def link(rate, operation="copy", buffers="pinned"):
    return row("host_gpu", rate, operation, direction="to_gpu", buffers=buffers)


def drive(access, rate):
    return row("storage", rate, keys=(("access", access),))


USUAL = [row("dram", 100), row("gpu_memory", 1000, "triad", gpus=(0,)), link(25)]


def machine(rows=USUAL, knees=(), **host):
    limits = {"memory_bytes": 10_000 * GB, "cgroup_bytes": None}
    host = {"total_cpus": 64, "caches": [], "limits": limits, "nodes": [node(0, 200)]} | host
    return machine_of(
        [ResultFile(Path(), None, host, {r.name: r for r in rows}, [], {}, knees=knees)]
    )


def model(layer, layers=10, output=0):
    parts = [Part(**{kind: size * GB for kind, size in layer.items()})] * layers
    return Model(["m"], "llama", parts, Part(output * GB), 0, 0, 0, 0, 0, "f16", True, 0)


DENSE = model({"dense": 4})
EXPERTS = model({"dense": 1, "experts": 8, "active_experts": 2})


def placed(its_model, its_machine):
    return {one.id: one for one in placements_of(its_model, its_machine)}


def seconds(placement):
    return pytest.approx(1 / placement.tokens_per_second)


def advised(its_model, its_machine):
    placements = placements_of(its_model, its_machine)
    return {one.id: one.values for one in advice_on(its_model, its_machine, placements)}


def test_the_fastest_sample_of_a_read_beyond_the_caches_sets_the_bound():
    rows = [row("dram", 100, best=200), row("dram", 900, size=1 << 20), row("dram", 800, "triad")]
    host = placed(DENSE, machine(rows))["host"]
    assert seconds(host) == 40 / 200 and not host.limit.rate.doubt


def test_a_small_buffer_or_few_threads_are_doubted():
    assert "only 1 MiB" in machine([row("dram", 9, size=1 << 20)]).memory.rate.doubt
    assert "only 8 of 64" in machine([row("dram", 9, threads=8)]).memory.rate.doubt
    assert not machine([row("dram", 9, threads=32)]).memory.rate.doubt


def test_what_the_caches_hold_need_not_come_from_memory():
    caches = [{"bytes": GB // 16, "instances": 12}, {"bytes": GB // 256, "instances": 64}]
    large = machine([*USUAL, row("cache", 100, size=16384)], caches=caches)
    assert seconds(placed(model({"dense": 0.3}), large)["host"]) == 2 / 100
    assert seconds(placed(model({"dense": 0.05}), large)["host"]) == 0.5 / 6400
    assert placed(model({"dense": 0.05}), machine(caches=caches))["host"].tokens_per_second is None


def test_one_node_is_the_fastest_that_has_room():
    nodes = [node(0, 100), node(1, 20, "HBM"), node(2, 500, "GPUMemory")]
    rows = [
        row("dram", 90),
        *(row("numa", r, memory_node=n) for n, r in enumerate([100, 400, 900])),
    ]
    both = machine(rows, nodes=nodes)
    assert seconds(placed(DENSE, both)["one_node"]) == 40 / 100
    assert seconds(placed(model({"dense": 1}), both)["one_node"]) == 10 / 400
    assert seconds(placed(DENSE, both)["host"]) == 40 / 500
    assert placed(model({"dense": 13}), both)["host"].lacks


def test_the_cache_and_a_containers_limit_decide_what_fits():
    limited = machine(limits={"memory_bytes": 900 * GB, "cgroup_bytes": 45 * GB})
    assert not placed(DENSE, limited)["host"].lacks
    assert placed(model({"dense": 4, "cache": 1}), limited)["host"].lacks


def test_a_split_takes_the_time_of_both_sides():
    found = placed(model({"dense": 4}, output=2), machine(gpus=[gpu(0, 23)]))
    assert found["one_gpu"].lacks == "GPU 0: 42.0 GB > 23.0 GB"
    assert seconds(found["split"]) == 22 / 1000 + 20 / 100
    assert found["split"].settings == {"-ngl": 6} and not found["split"].lacks
    assert found["split"].limit.rate.path == "host memory"


def test_llama_cpp_counts_draft_layers_too():
    found = placed(replace(DENSE, draft_layers=1), machine(gpus=[gpu(0, 80)]))
    assert found["one_gpu"].settings == {"-ngl": 12} and "split" not in found


def test_gpus_take_turns_by_layers_and_add_up_in_tensor_parallel():
    rows = [*USUAL, row("gpu_memory", 250, "copy", gpus=(1,))]
    found = placed(DENSE, machine(rows, gpus=[gpu(0, 24), gpu(1, 24)]))
    assert seconds(found["all_gpus"]) == 24 / 1000 + 16 / 500
    assert seconds(found["tensor_parallel"]) == 40 / 1500


def test_a_layer_does_not_span_two_gpus():
    found = placed(model({"dense": 4}, 5), machine(gpus=[gpu(0, 11), gpu(1, 11)]))
    assert found["all_gpus"].lacks and not found["tensor_parallel"].lacks


def test_a_gpu_takes_the_rate_only_of_its_like():
    found = machine(gpus=[gpu(0, 24), gpu(1, 24), gpu(2, 24, "other")])
    assert [one.rate and round(one.rate.per_second / GB) for one in found.gpus] == [
        1000,
        1000,
        None,
    ]
    assert placed(DENSE, found)["tensor_parallel"].tokens_per_second is None


def test_experts_on_the_cpu():
    one_gpu = machine(gpus=[gpu(0, 35)])
    found = placed(EXPERTS, one_gpu)
    assert seconds(found["experts_on_cpu"]) == 10 / 1000 + 20 / 100
    assert seconds(found["some_experts_on_cpu"]) == 16 / 1000 + 14 / 100
    assert found["some_experts_on_cpu"].settings == {"-ngl": 11, "--n-cpu-moe": 7}
    assert advised(EXPERTS, one_gpu)["placement"] == {"id": "some_experts_on_cpu"}
    assert placed(EXPERTS, machine(gpus=[gpu(0, 9)]))["experts_on_cpu"].lacks
    assert "experts_on_cpu" not in placed(DENSE, one_gpu)


def test_streaming_copies_the_weights_but_not_the_cache():
    with_cache = model({"dense": 4, "cache": 1, "cache_read": 1})
    found = placed(with_cache, machine([*USUAL, link(900, buffers="managed")], gpus=[gpu(0, 30)]))
    assert seconds(found["streamed"]) == 40 / 25
    assert seconds(found["partly_streamed"]) == 20 / 25
    two = machine([*USUAL, link(50, "all_at_once")], gpus=[gpu(0, 30), gpu(1, 30)])
    assert seconds(placed(DENSE, two)["streamed"]) == 40 / 50


def test_paging_reads_what_memory_cannot_keep_and_never_at_the_cached_rate():
    rows = [*USUAL, drive("direct", 5), drive("mmap", 2), drive("cached", 80)]
    small = machine(rows, nodes=[node(0, 30)])
    assert seconds(placed(DENSE, small)["paged"]) == 40 / 5
    assert seconds(placed(DENSE, small)["partly_paged"]) == 10 / 5
    assert seconds(placed(EXPERTS, small)["partly_paged"]) == 15 / 5
    assert advised(DENSE, small)["load_time"]["seconds"] == pytest.approx(
        {"direct": 8, "mmap": 20, "cached": 0.5, "host_to_gpu": 1.6}
    )
    assert placed(DENSE, machine())["paged"].tokens_per_second is None


@pytest.mark.parametrize(("filled", "channels", "empty"), [(4, 12, 16), (8, 8, 0), (4, None, None)])
def test_empty_channels(filled, channels, empty):
    sockets = [{"filled_channels": filled, "channels": channels, "GBps": 120}] * 2
    advice = advised(DENSE, machine(dram_sockets=sockets))["empty_channels"]
    assert advice["empty"] == empty
    assert advice.get("tokens_per_second") == (pytest.approx(7.5) if empty else None)


def test_one_gpu_is_advised_where_more_give_no_more():
    two = machine(gpus=[gpu(0, 20), gpu(1, 80)])
    assert advised(DENSE, two)["placement"] == {"id": "one_gpu"}
    assert placed(DENSE, two)["one_gpu"].settings == {"-ngl": 11, "-sm": "none", "-mg": 1}


def knee(key, rows, at):
    return Knee(key, "", frozenset(one.name for one in rows), frozenset([rows[at].name]))


@pytest.mark.parametrize(
    ("operation", "size", "threads"), [("read", GB, 12), ("write", GB, None), ("read", 4096, None)]
)
def test_the_threads_are_the_knee_of_reads_from_memory(operation, size, threads):
    rows = [row("dram", 9 * count, operation, size, threads=count) for count in (1, 12, 64)]
    found = machine(rows, [knee("threads", rows, 1)])
    assert advised(DENSE, found)["threads"] == {"threads": threads}


@pytest.mark.parametrize(("direction", "size"), [("to_gpu", 2 << 20), ("to_host", None)])
def test_the_copy_size_is_the_knee_of_pinned_uploads(direction, size):
    way = {"direction": direction, "buffers": "pinned"}
    rows = [row("host_gpu", n, "copy", n << 20, **way) for n in (1, 2, 64)]
    found = machine(rows, [knee("size", rows, 1)], gpus=[gpu(0, 24)])
    assert advised(DENSE, found)["copy_size"] == {"bytes": size}


def test_a_folder_in_ram_is_no_drive():
    found = drive("buffered", 9)
    assert not machine([found]).drive.doubt
    found.details["in_ram"] = True
    assert "in RAM" in machine([found]).drive.doubt


@pytest.mark.parametrize("is_cold", [True, False])
def test_a_read_that_may_not_have_been_cold_is_doubted(is_cold):
    found = drive("buffered", 9)
    found.details["cold"] = is_cold
    assert ("cold:unproven" in machine([found]).drive.doubt) != is_cold


def loads_in_llama_cpp(its_model, flags):
    """The bytes on each GPU, by the rule of llama_model::load_tensors."""
    ends = list(accumulate(map(int, flags["-ts"].split("/"))))
    parts = [*its_model.layers, *[Part()] * its_model.draft_layers, its_model.output]
    first = len(parts) - flags["-ngl"]
    loads = [0] * len(ends)
    for layer, part in list(enumerate(parts))[first:]:
        its_gpu = bisect_right([end / ends[-1] for end in ends], (layer - first) / flags["-ngl"])
        loads[its_gpu] += part.held - part.experts * (layer < flags.get("--n-cpu-moe", 0))
    return loads


@pytest.mark.parametrize("rooms", [(24, 24), (12, 40), (40, 12), (20, 1, 30), (60, 60)])
@pytest.mark.parametrize("drafts", [0, 1])
def test_the_flags_overfill_no_gpu(rooms, drafts):
    its_model = replace(EXPERTS, output=Part(3 * GB), draft_layers=drafts)
    found = placed(its_model, machine(gpus=[gpu(*one) for one in enumerate(rooms)]))
    names = found.keys() & {"all_gpus", "split", "experts_on_cpu", "some_experts_on_cpu"}
    fitting = [found[name] for name in names if not found[name].lacks]
    assert len(fitting) >= 2
    for placement in fitting:
        loads = loads_in_llama_cpp(its_model, placement.settings)
        assert all(load <= room * GB for load, room in zip(loads, rooms, strict=True)), placement.id


def test_the_bound_holds_where_the_faster_gpu_has_the_layers_without_experts():
    rows = [*USUAL, row("gpu_memory", 100, "triad", gpus=(1,))]
    found = placed(EXPERTS, machine(rows, gpus=[gpu(0, 17), gpu(1, 18)]))["some_experts_on_cpu"]
    assert found.settings == {"-ngl": 11, "-ts": "8/3", "--n-cpu-moe": 7}
    assert 1 / found.tokens_per_second <= 10 / 1000 + 6 / 100 + 14 / 100


def test_the_flags_ask_for_the_cache_that_was_counted_and_for_all_nodes():
    rows = [row("dram", 9 * count, threads=count) for count in (1, 12, 64)]
    found = machine(rows, [knee("threads", rows, 1)], nodes=[node(0, 100), node(1, 100)])
    flags = advised(replace(DENSE, context=8192, cache_type="q8_0"), found)["llama_cpp"]["flags"]
    cache = {"-c": 8192, "-np": 1, "-ctk": "q8_0", "-ctv": "q8_0"}
    assert flags == cache | {"--numa": "distribute", "-t": 12}


def test_a_placement_that_llama_cpp_lacks_is_only_mentioned():
    found = machine([row("dram", 50), USUAL[1], link(55)], gpus=[gpu(0, 24)])
    first = advice_on(DENSE, found, placements_of(DENSE, found))[0]
    assert first.values == {"id": "split"} and "24.0 GB kept could be faster" in first.text


def test_the_gpu_keeps_its_part_of_a_model_that_must_be_paged():
    small = machine([*USUAL, drive("direct", 5)], nodes=[node(0, 15)], gpus=[gpu(0, 20)])
    assert seconds(placed(DENSE, small)["split_paged"]) == 20 / 1000 + 5 / 5
    assert advised(DENSE, small)["llama_cpp"]["flags"] == {"-np": 1, "-ngl": 6}
    assert seconds(placed(EXPERTS, small)["experts_on_cpu_paged"]) == 10 / 1000 + 65 / 4 / 5
    assert "split_paged" not in placed(DENSE, machine(gpus=[gpu(0, 20)]))
    no_drive = machine(nodes=[node(0, 15)], gpus=[gpu(0, 20)])
    assert placed(DENSE, no_drive)["split_paged"].tokens_per_second is None


def test_the_memory_of_an_integrated_gpu_counts_once():
    def fitting(its_gpu):
        limits = {"memory_bytes": 25 * GB + RESERVE, "cgroup_bytes": None}
        found = machine(nodes=[node(0, 25)], gpus=[its_gpu], limits=limits)
        return {name for name, one in placed(DENSE, found).items() if not one.lacks}

    on_both = {"split", "partly_streamed"}
    assert on_both <= fitting(gpu(0, 25))
    assert not on_both & fitting(gpu(0, 25) | {"integrated": True})
    assert on_both <= fitting(gpu(0, 32) | {"integrated": True})


def test_paging_into_gpus():
    rows = [*USUAL, row("gpu_storage", 20), drive("direct", 40)]
    one = machine(rows, gpus=[gpu(0, 30)])
    assert seconds(placed(DENSE, one)["paged_to_gpu"]) == 40 / 20
    assert seconds(placed(DENSE, one)["partly_paged_to_gpu"]) == 10 / 20
    assert advised(DENSE, one)["load_time"]["seconds"]["storage_to_gpu"] == pytest.approx(30 / 20)
    two = machine([*rows, link(50, "all_at_once")], gpus=[gpu(0, 15), gpu(1, 15)])
    assert seconds(placed(DENSE, two)["paged_to_gpu"]) == 40 / 40


def test_a_model_whose_table_alone_finds_no_room_is_not_paged_whole():
    its_model = replace(DENSE, table_bytes=2 * GB)
    small = machine([*USUAL, drive("direct", 5)], nodes=[node(0, 41)])
    assert placed(its_model, small)["host"].lacks
    assert seconds(placed(its_model, small)["partly_paged"]) == 40 / 100
    assert advised(its_model, small)["placement"] == {"id": "partly_paged"}


def test_whole_numbers_may_have_a_point():
    found = machine(total_cpus=64.0, gpus=[gpu(0.0, 24), gpu(1.0, 24)])
    assert placed(DENSE, found)["all_gpus"].settings == {"-ngl": 11, "-ts": "5/6"}


def test_one_link_is_no_bound_for_several():
    two = [gpu(0, 30), gpu(1, 30)]
    assert "one link" in machine(gpus=two).link.doubt
    assert not machine([*USUAL, link(50, "all_at_once")], gpus=two).link.doubt


def test_rows_without_a_stored_knee_give_what_advice_they_can():
    way = {"direction": "to_gpu", "buffers": "pinned"}
    rates = {4 << 10: 1, 64 << 10: 9, 1 << 20: 23, 256 << 20: 25}
    rows = [row("host_gpu", rate, "copy", size, **way) for size, rate in rates.items()]
    rows += [row("host_gpu", 50, "copy", keys=(("gpu", "1"),), **way)]
    found = machine([*rows, row("dram", 12, threads=1), row("dram", 100)], gpus=[gpu(0, 24)])
    advice = {one.id: one for one in advice_on(DENSE, found, placements_of(DENSE, found))}
    assert "at least 9." in advice["threads"].text
    assert advice["copy_size"].values == {"bytes": 1 << 20}
