"""Listing and planning on loaded machines of odd shapes, for which there are never figures."""

import re
import resource

import pytest
from programs import BUILD, names, run

TRANSFER, GPU = "bytepath-transfer-double", "bytepath-gpu-double"


def bitmap(ids):
    mask = sum(1 << member for member in ids)
    return ",".join(
        f"0x{mask >> at & 0xFFFFFFFF:08x}" for at in range(max(ids) // 32 * 32, -1, -32)
    )


def element(kind, cpus, nodes, extra="", inside=""):
    sets = {"cpuset": bitmap(cpus), "nodeset": bitmap(nodes)}
    both = " ".join(f'{key}="{value}" complete_{key}="{value}"' for key, value in sets.items())
    return f'<object type="{kind}" {both} {extra}>{inside}</object>\n'


def loaded(folder, packages, functions=0, gpus="gpus=2"):
    """The variables for a machine. A package is its CPUs and the GiB of its nodes, by id."""
    inside = ""
    for cpus, nodes in packages:
        memory = [
            element("NUMANode", cpus, [node], f'os_index="{node}" local_memory="{size << 30}"')
            for node, size in nodes.items()
        ]
        units = [element("PU", [cpu], nodes, f'os_index="{cpu}"') for cpu in cpus]
        inside += element("Package", cpus, nodes, inside="".join(memory + units))
    for number in range(functions):
        address = f"0000:{1 + number // 256:02x}:{number // 8 % 32:02x}.{number % 8}"
        kind = "0200 [15b3:101e] [15b3:0001] 00"
        inside += f'<object type="PCIDev" pci_busid="{address}" pci_type="{kind}"/>\n'
    cpus = [cpu for package in packages for cpu in package[0]]
    nodes = [node for package in packages for node in package[1]]
    path = folder / "machine.xml"
    machine = element("Machine", cpus, nodes, 'os_index="0"', inside)
    path.write_text(f'<topology version="2.0">\n{machine}</topology>\n')
    return {"HWLOC_XMLFILE": str(path), "BYTEPATH_DOUBLE": gpus}


# Node 0 has no memory, and node 9 no CPUs.
ODD = [([2, 3], {0: 0}), ([8, 9], {3: 16, 9: 64}), ([40], {6: 16})]
LARGE = [(range(16 * node, 16 * node + 16), {node: 32}) for node in range(24)]


def test_wildcards_and_presets_take_the_nodes_that_can_serve(tmp_path):
    env = loaded(tmp_path, ODD, gpus="gpus=2 node@1=6")
    plan = run(TRANSFER, "--dry-run", "--transfer=1 1 (C*->C*->N)", env=env).stdout
    assert re.findall(r"C(\d)->C(\d)->N", plan) == [(a, b) for a in "369" for b in "036"]
    pairs = names(TRANSFER, "p2p", "--ways=one", "--gpu-count=0", env=env)
    assert [re.findall(r"C(\d)", name) for name in pairs] == [[a, b] for a in "36" for b in "36"]
    plan = run(TRANSFER, "--dry-run", "--transfer=2 1 (P0 G0 N) (P1 G1 N)", "1M", env=env).stdout
    assert "needs NUMA node 3: 1 MiB, NUMA node 6: 1 MiB" in plan
    listed = names(GPU, "--host-node=all", "--benchmark_filter=^duplex.*dma/gpu:0", env=env)
    assert [name[-1] for name in listed] == ["3", "6", "9"]


def test_a_node_that_cannot_serve_is_refused_with_those_that_can(tmp_path):
    env = loaded(tmp_path, ODD)
    for line, message in [("C0 C3 N", "memory on NUMA nodes 3,6,9"), ("C3 C9 N", "nodes 0,3,6")]:
        assert message in run(TRANSFER, f"--transfer=1 1 {line}", env=env, status=2).stderr
    assert "choose from 3,6,9" in run(GPU, "--host-node=0", env=env, status=2).stderr


@pytest.mark.parametrize(
    ("program", "arguments", "count"),
    [
        (TRANSFER, ["p2p", "--dry-run"], 24 * 24 + 8 * 32 + 24 * 23 // 2 + 28),
        (TRANSFER, ["rsweep", "--dry-run"], 100),
        (GPU, ["--host-node=all", "--benchmark_list_tests", "--benchmark_filter=^duplex"], 384),
    ],
)
def test_384_cpus_and_1000_functions_are_planned_with_little_work(
    tmp_path, program, arguments, count
):
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    env = loaded(tmp_path, LARGE, 1000, "gpus=8")
    assert run(program, *arguments, env=env, preexec_fn=limit).stdout.count("/size:") == count


@pytest.mark.parametrize("program", [GPU, TRANSFER, "bytepath-mpi", "bytepath-rdma"])
def test_a_loaded_machine_is_listed_and_never_measured(tmp_path, program):
    if program.endswith(("mpi", "rdma")) and not (BUILD / "bin" / program).exists():
        pytest.skip("this build has no such back end")
    env, out = loaded(tmp_path, ODD), tmp_path / "out.json"
    assert names(program, env=env)
    done = run(program, f"--benchmark_out={out}", env=env, status=2)
    assert "topology is a loaded one" in done.stderr and done.stdout == "" and not out.exists()
