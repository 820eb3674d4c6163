"""Real verbs on the guest's two soft-RoCE devices."""

import re

import pytest
from launch import by_tcp, launcher, mpirun, spy
from programs import QUICK, details, measure, rows, run, strict_json

PROGRAM = "bytepath-rdma"
SOON = 30
SMALL = ["--sizes=5001B", "--depth=4"]
ONE_CASE = [QUICK, *SMALL, "--benchmark_filter=rdma/write/buffer:warm"]


def fault(**settings):
    return spy("rdma", "verbs", **settings)


def test_the_unit_tests_that_need_devices():
    variables = {"BYTEPATH_DOUBLE": "gpus=2 dma_buf=1", **fault(dma_buf=1)}
    assert "SKIPPED" not in run("rdma_test", "--gtest_brief=1", env=variables).stdout


def test_every_family_between_two_nics():
    results = measure(PROGRAM, *SMALL, "--nic=rxe0,rxe1", "--queue-pairs=2")
    found = rows(results)
    assert len(found) == 17
    for name, row in found.items():
        assert "path:host" in row["label"] and ("registration_ns" in row) == ("warm" not in name)
        if "latency" in name or "register" in name:
            assert row["pass_bytes"] == 5001 and "ceiling_GBps" not in row
            continue
        ways = 2 if "duplex" in name else 1
        assert row["pass_bytes"] == 5001 * 2 * ways and row["ceiling_GBps"] == 1.25 * ways
        if "fresh" in name:
            assert row["real_time"] > 2 * row["registration_ns"]
    read = details(results, "rdma/read/buffer:warm/size:5001B/nic:rxe0-rxe1/queue_pairs:2/depth:4")
    assert read["source_port"].endswith("/rxe1:1") and read["destination_port"].endswith("/rxe0:1")
    assert (read["source_gid_index"], read["mtu_bytes"]) == (1, 4096)
    assert [nic["device"] for nic in results["bytepath"]["hosts"][0]["nics"]] == ["rxe0", "rxe1"]


def test_a_sweep_of_sizes_ends_in_a_sentence():
    flags = "--sizes=1KiB,4KiB,16KiB", "--depth=4", "--benchmark_filter=rdma/write/buffer:warm"
    results = measure(PROGRAM, *flags)
    (knee,) = results["bytepath"]["knees"]
    assert (knee["kind"], len(knee["benchmarks"])) == ("size", 3)
    assert re.match("Messages of |The rate is still rising at 16 KiB|The curve is", knee["text"])


def test_one_nic_to_itself_by_the_route_asked_for():
    options = ["--gid-index=0", "--traffic-class=104", "--service-level=3"]
    done = run(PROGRAM, *ONE_CASE, *options, env=fault(routes=1))
    assert "path:loopback" in done.stdout
    assert done.stderr.count("route gid=0 class=104 level=3") == 2


def test_ranks_started_by_tcp_each_name_their_nic():
    both = [QUICK, *SMALL, "--benchmark_filter=(write|read)/buffer", "--benchmark_format=json"]
    first, second = by_tcp(PROGRAM, [*both, "--nic=rxe0"], [*both, "--nic=rxe1"])
    assert (first.status, second.status, second.stdout) == (0, 0, ""), first.stderr
    results = strict_json(first.stdout)
    assert len(rows(results)) == 12 and len(results["bytepath"]["hosts"]) == 2
    write = details(results, "rdma/write/buffer:fresh/size:5001B/nic:rxe0-rxe1/depth:4")
    assert write["destination_port"].endswith("/rxe1:1")


@pytest.mark.skipif(not launcher(), reason="needs MPI")
@pytest.mark.parametrize("count", [2, 4])
def test_ranks_started_by_mpi(count):
    arguments = [*SMALL, "--nic=rxe0,rxe1", "--benchmark_filter=rdma/(write|read)/buffer:warm"]
    results = measure(PROGRAM, *arguments, prefix=mpirun(count))
    assert len(results["bytepath"]["hosts"]) == count and len(rows(results)) == 2
    for row in rows(results).values():
        assert row["pass_bytes"] == 5001 * count // 2 and row["ceiling_GBps"] == 1.25


def test_a_byte_that_never_arrives_leaves_no_figure():
    done = run(PROGRAM, QUICK, *SMALL, env=fault(drop_last_byte=1), status=1, timeout=SOON)
    assert done.stdout.count("FAILED") == 17 and "is wrong at byte 5000" in done.stderr
    assert done.stdout.count("error: wrong-data") == 1
    assert re.search(r"error: wrong-data\n  \S+:1 .*returned wrong data", done.stdout)


def test_sends_between_ranks_are_held_against_the_ports():
    both = [QUICK, *SMALL, "--benchmark_filter=send", "--benchmark_format=json"]
    first, second = by_tcp(PROGRAM, [*both, "--nic=rxe0"], [*both, "--nic=rxe1"])
    assert (first.status, second.status) == (0, 0), first.stderr
    results = strict_json(first.stdout)
    assert [row["ceiling_GBps"] for row in rows(results).values()] == [1.25, 1.25, 2.5, 2.5]
    send = details(results, "rdma/send/buffer:warm/size:5001B/nic:rxe0-rxe1/depth:4")
    assert (send["source_nic"], send["destination_nic"]) == ("rxe0:1", "rxe1:1")


def test_one_short_send_among_whole_ones_leaves_no_figure():
    arguments = [*SMALL, "--benchmark_min_time=20x", "--benchmark_filter=rdma/send/buffer:warm"]
    done = run(PROGRAM, *arguments, "--nic=rxe0,rxe1", env=fault(shorten_one=1), status=1)
    received, sent = re.search(r"rxe1:1 received (\d+) of the (\d+) bytes", done.stderr).groups()
    assert int(received) == int(sent) - 1


def test_a_partitioned_infiniband_port_that_needs_a_global_route():
    arguments = [*ONE_CASE, "--nic=rxe0,rxe1", "--timeout=20"]
    results = measure(PROGRAM, *arguments, env=fault(infiniband=1))
    assert [details(results, name)["partition_key"] for name in rows(results)] == ["0x8005"]
    limited = [*ONE_CASE, "--pkey-index=0", "--timeout=2"]
    assert "--pkey-index" in run(PROGRAM, *limited, env=fault(infiniband=1), status=1).stderr
    done = run(PROGRAM, *ONE_CASE, "--pkey-index=1", env=fault(infiniband=1), status=2)
    assert "it has 0x7fff at index 0, 0x8005 at index 2" in done.stderr


def requests(name, size, *more, program=PROGRAM, **faults):
    """The cache line and the inline flag of each."""
    arguments = [f"--benchmark_filter=rdma/{name}/buffer:warm", f"--sizes={size}", *more]
    variables = {"BYTEPATH_DOUBLE": "host_access=1", **fault(requests=1, **faults)}
    done = run(program, *arguments, "--benchmark_min_time=70x", "--depth=4", env=variables)
    return set(re.findall(r"request line=(\d+) inline=(\d)", done.stderr))


def test_small_messages_walk_through_a_page():
    assert requests("(write|read|send)", "8B") == {(str(line), "0") for line in range(64)}
    assert requests("write", "2049B") == {("0", "0")}


def test_latency_of_small_writes_is_inline_where_the_nic_and_the_memory_allow():
    assert requests("latency/write", "200B") == {("0", "1")}
    assert requests("latency/write", "200B", most_inline=96) == {("0", "0")}
    on_gpu = requests("latency/write", "8B", "--buffers=gpu", program=f"{PROGRAM}-double")
    assert {flag for _, flag in on_gpu} == {"0"}


def with_data_direct(root_port=1, pcie_mapping=1, **faults):
    """The double's first GPU is under root port 1."""
    path = f"/devices/pci0000:00/0000:00:0{root_port}.0/0000:30:00.0"
    double = f"gpus=1 dma_buf=1 pcie_mapping={pcie_mapping}"
    return {"BYTEPATH_DOUBLE": double, **fault(dma_buf=1, data_direct=path, **faults)}


@pytest.mark.parametrize(
    ("buffers", "machine", "method"),
    [
        ("gpu", {}, "data-direct"),
        ("gpu", {"root_port": 2}, "dma-buf"),
        ("gpu", {"pcie_mapping": 0}, "dma-buf"),
        ("gpu", {"refuse_direct": 1}, "dma-buf"),
        ("host", {}, "host"),
    ],
)
def test_data_direct_is_used_or_else_the_row_is_labelled(buffers, machine, method):
    arguments = [*SMALL, "--nic=rxe0,rxe1", f"--buffers={buffers}", "--benchmark_filter=a/write/"]
    results = measure(f"{PROGRAM}-double", *arguments, env=with_data_direct(**machine))
    assert len(rows(results)) == 2
    for name, row in rows(results).items():
        facts = details(results, name)
        assert facts["source_registration"] == facts["destination_registration"] == method
        assert ("data_direct:unused" in row["label"]) == (method == "dma-buf")
        assert ("ceiling_GBps" in row) == (method != "dma-buf")


def test_data_direct_takes_a_buffer_that_begins_inside_a_page():
    arguments = ["--transfer=1 1 (G0->I0.1->G0)", "8192", "--byte-offset=4100", "--depth=4"]
    results = measure("bytepath-transfer-double", *arguments, env=with_data_direct())
    (name,) = rows(results)
    assert details(results, name)["parts"][0]["destination_registration"] == "data-direct"


def test_memory_that_the_nic_cannot_reach_comes_with_what_is_set():
    done = run(PROGRAM, *ONE_CASE, env=fault(protection_error=1), status=1, timeout=SOON)
    assert re.search("could not reach the memory.*ACS are unknown: sysfs does not", done.stderr)


def test_a_killed_rank_ends_the_other():
    first, second = by_tcp(PROGRAM, ONE_CASE, ONE_CASE, variables=[fault(kill=1)], timeout=SOON)
    assert (first.status, second.status) == (-9, 1)
    assert re.search("rank 0 at .* closed the connection", second.stderr)


def test_a_request_that_never_completes_has_a_deadline():
    done = run(PROGRAM, *ONE_CASE, "--timeout=2", env=fault(swallow=1), status=1, timeout=SOON)
    assert "completed no request in 1 s" in done.stderr


def test_a_low_locked_memory_limit_is_named_with_an_amount_that_suffices():
    def limited(kibibytes, status):
        prefix = ["prlimit", f"--memlock={kibibytes << 10}", "setpriv", "--bounding-set=-ipc_lock"]
        arguments = [QUICK, "--sizes=3MiB", "--benchmark_filter=rdma/write/buffer:fresh"]
        return run(PROGRAM, *arguments, prefix=prefix, status=status, timeout=SOON).stderr

    message = limited(64, status=3)
    assert "limit is 64 KiB, and this needs 10 MiB" in message
    limited(int(re.search(r"ulimit -l (\d+)", message)[1]), status=0)


def test_the_amount_counts_the_whole_page_that_each_small_buffer_locks():
    def limited(kibibytes, status):
        prefix = ["prlimit", f"--memlock={kibibytes << 10}", "setpriv", "--bounding-set=-ipc_lock"]
        line = "--transfer=64 1" + " (C0->I0.1->C0)" * 64
        arguments = [line, "4", "--depth=1", "--pages=small", "--benchmark_min_time=1x"]
        return run("bytepath-transfer", *arguments, prefix=prefix, status=status).stderr

    assert "limit is 64 KiB, and this needs 5 MiB" in limited(64, status=3)
    limited(5 << 10, status=0)


def test_an_unknown_device_is_refused_with_those_there_are():
    done = run(PROGRAM, "--nic=mlx5_0", status=2)
    assert "this host has rxe0 port 1, rxe1 port 1" in done.stderr


@pytest.mark.parametrize(
    ("double", "faults", "method"),
    [("dma_buf=1", {"dma_buf": 1}, "dma-buf"), ("dma_buf=1 host_access=1", {}, "peer-memory")],
)
def test_gpu_memory(double, faults, method):
    arguments = [*SMALL, "--buffers=gpu", "--benchmark_filter=rdma/(write|read)/"]
    variables = {"BYTEPATH_DOUBLE": double, **fault(**faults)}
    results = measure(f"{PROGRAM}-double", *arguments, env=variables)
    assert len(rows(results)) == 4
    for name in rows(results):
        assert details(results, name)["destination_registration"] == method


def test_gpu_memory_that_no_nic_can_reach_is_refused():
    done = run(f"{PROGRAM}-double", *ONE_CASE, "--buffers=gpu", status=3)
    assert "exports no dma-buf" in done.stderr and "nvidia_peermem" in done.stderr


def test_rails_run_alone_and_together():
    variables = {"BYTEPATH_DOUBLE": "gpus=2 host_access=1"}
    results = measure(f"{PROGRAM}-double", *SMALL, "--benchmark_filter=rails", env=variables)
    assert [name.split("/")[2] for name in rows(results)] == ["gpu:0", "gpu:1", "gpu:all"]
    parts = details(results, "rdma/rails/gpu:all/size:5001B/depth:4")["parts"]
    assert [part["name"] for part in parts] == ["gpu:0 rxe0:1->rxe0:1", "gpu:1 rxe1:1->rxe1:1"]


def test_rails_alone_need_a_gpu():
    assert "left out" not in run(PROGRAM, "--benchmark_filter=rails", status=3).stderr
