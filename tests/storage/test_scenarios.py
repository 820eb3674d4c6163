"""The rows of bytepath-storage, files in transfer lists, and the survey's storage."""

import os
import tempfile

import pytest
from on_disk import DIRECT, FEW, PROGRAM, needs_rings, require_drive
from programs import details, measure, refusing, rows, run, strict_json

READ = f"storage/read/{DIRECT}/size:2MiB"
WRITE = f"storage/write/{DIRECT}/size:2MiB"


def labels(row):
    return {word for word in row.get("label", "").split() if not word.startswith("finding:")}


def test_all_rows(tmp_path):
    require_drive(tmp_path)
    results = measure(PROGRAM, "--dir", tmp_path, "--sizes=3MB")
    found = rows(results)
    assert len(found) == 17
    for name, row in found.items():
        identity = results["bytepath"]["identities"][f"{name}/manual_time"]
        access, operation = identity["keys"]["access"], identity["operation"]
        assert identity["path"] == "storage"
        assert name.startswith(f"storage/{operation}/access:{access}")
        assert row["size_bytes"] == 3_000_000 // 4096 * 4096
        assert ("cold:proven" in labels(row)) == (operation == "read" and access != "cached")
        if access == "direct":
            requests = -(-row["pass_bytes"] // row["block_bytes"])
            assert row["iops"] == pytest.approx(row["GBps"] * 1e9 / row["pass_bytes"] * requests)
            assert row["latency_us"] > 0 and row["p99_latency_us"] > 0
            # No more than `depth` requests are ever in flight.
            assert row["iops"] * row["latency_us"] / 1e6 <= row["depth"] * 1.001
        if access == "cached":
            assert details(results, name)["page_bytes"] >= os.sysconf("SC_PAGE_SIZE")
    (volume,) = results["bytepath"]["hosts"][0]["storage"]
    assert volume["drives"] and volume["file_system"] in ("ext4", "xfs") and not volume["in_ram"]


def test_a_sweep_of_requests_ends_in_a_sentence_on_the_screen_and_the_page(tmp_path):
    out, page = tmp_path / "out.json", tmp_path / "page.html"
    flags = "--sizes=1MiB", "--depth=1", "--order=random", "--block-sizes=64KiB..256KiB"
    flags += "--benchmark_filter=^storage/read/access:direct", "--benchmark_min_time=1x"
    screen = run(PROGRAM, "--dir", tmp_path, *flags, f"--benchmark_out={out}").stdout
    (knee,) = strict_json(out.read_text())["bytepath"]["knees"]
    assert len(knee["benchmarks"]) == 3 and knee["text"] in screen
    run("bytepath", "report", out, "-o", page)
    assert f"random, depth 1: {knee['text']}" in page.read_text()


def test_tmpfs_is_called_ram():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        done = run(
            PROGRAM, "--dir", folder, *FEW, "--benchmark_min_time=1x", "--benchmark_format=json"
        )
    assert "which is RAM" in done.stderr
    for row in strict_json(done.stdout)["benchmarks"]:
        assert "device:RAM" in labels(row) and "cold:proven" not in labels(row)


@needs_rings
@pytest.mark.parametrize(
    ("refused", "expected"),
    [
        ("registering", set()),
        ("rings", {"io_uring:no"}),
        ("ring-calls", {"io_uring:no"}),
        ("direct", {"direct:no"}),
        ("direct,rings", {"io_uring:no", "direct:no"}),
    ],
)
def test_what_is_refused_is_labelled(tmp_path, refused, expected):
    require_drive(tmp_path)
    arguments = ["--dir", tmp_path, *FEW, "--benchmark_filter=direct"]
    found = rows(measure(PROGRAM, *arguments, prefix=refusing(refused)))
    assert labels(found[READ]) == expected | {"cold:proven", "in_flight:2"}
    assert labels(found[WRITE]) == expected | {"in_flight:2"}


@pytest.mark.parametrize(("size", "expected"), [("3MiB", {"in_flight:3"}), ("4MiB", set())])
def test_a_file_too_small_for_the_depth_is_labelled(tmp_path, size, expected):
    flags = [*FEW[1:], f"--sizes={size}", f"--dir={tmp_path}", "--benchmark_filter=read/" + DIRECT]
    (row,) = measure(PROGRAM, *flags)["benchmarks"]
    assert {word for word in labels(row) if word.startswith("in_flight")} == expected


def test_a_list_loads_files_beside_a_gpu(tmp_path):
    require_drive(tmp_path)
    line = "5 1 (S0->F0->C0) (C0->F0->S0) (S0->F0->N) (P0->D0->G0) (C0->C0->C0)"
    arguments = ["--storage", tmp_path, "--transfer", line, "2M"]
    results = measure("bytepath-transfer-double", *arguments, env={"BYTEPATH_DOUBLE": "gpus=1"})
    ((name, row),) = rows(results).items()
    assert "/access:direct/" in name and name.endswith("/mapped:mmap")
    assert row["pass_bytes"] == 5 << 21 and "cold:proven" in labels(row)
    parts = [part for part in details(results, name)["parts"] if part["kind"] == "transfer"]
    assert [part.get("storage_path") for part in parts] == [str(tmp_path)] * 3 + [None] * 2
    assert os.listdir(tmp_path) == []


def test_transferbenchs_variable_names_the_folder(tmp_path):
    env = {"TB_STORAGE_PATHS": f"{tmp_path}/a.dat,{tmp_path}/b.dat"}
    results = measure("bytepath-transfer", "cmdline", "1M", "1 2 (S*->F0->C0)", env=env)
    assert results["benchmarks"][0]["pass_bytes"] == 2 << 20
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 1 (S1->F0->C0)", "has only S0"),
        ("1 1 (S0->C0->C0)", "only executor F can"),
        ("1 1 (S0->F0->S0)", "one file and one memory"),
        ("1 1 (C0->F0->C0)", "one file and one memory"),
        ("1 1 (N->F0->S0)", "one file and one memory"),
        ("-1 (S0->F0->C0 1 1000)", "a multiple of 4KiB"),
        ("1 300 (S0->F0->C0)", "requests in flight"),
    ],
)
def test_a_bad_line_is_refused(tmp_path, line, message):
    done = run("bytepath-transfer", "--storage", tmp_path, f"--transfer={line}", status=2)
    assert message in done.stderr


def test_the_survey_has_storage_only_with_a_folder(tmp_path):
    assert "storage" not in run("bytepath", "survey", "--dry-run", "--only=memory").stdout
    assert "--dir" in run("bytepath", "survey", "--only=storage", status=2).stderr
    out = tmp_path / "out"
    arguments = ["survey", "--only=storage", "--size=2MiB", "--min-time=0.001", "--out", out]
    assert "No such file" in run("bytepath", *arguments, "--dir", out / "absent", status=2).stderr
    assert not out.exists()

    done = run("bytepath", *arguments, "--dir", tmp_path)
    assert "Will write at most" in done.stderr
    assert f"Storage: {tmp_path}: " in done.stdout and "storage: read, cached" in done.stdout
    page = (out / "report.html").read_text()
    assert 'id="storage"' in page and "Size of a request" in page
