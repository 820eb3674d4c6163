"""`bytepath offload` as users run it. The models are sparse files: a header, and then a hole."""

import json
import math
import os
import re
import shutil
import struct

import pytest
from programs import BUILD, SOURCE, path_of, run, strict_json

RELEASED = SOURCE / "tests" / "released"
SURVEY = RELEASED / "format-1"
F16, Q8_0 = (1, 2), (8, 34 / 32)  # the id, and the bytes of a weight


def write_gguf(path, keys, tensors, kind=F16):
    def text(words):
        return struct.pack("<Q", len(words)) + words.encode()

    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(keys))
    for key, value in keys.items():
        is_text = isinstance(value, str)
        header += text(key) + (
            b"\10\0\0\0" + text(value) if is_text else struct.pack("<II", 4, value)
        )
    offset = 0
    for name, shape in tensors.items():
        header += text(name) + struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, kind[0], offset
        )
        offset += int(math.prod(shape) * kind[1])
    path.write_bytes(header)
    os.truncate(path, len(header) + -len(header) % 32 + offset)
    return path


def described(layers=4, width=4096, experts=0, architecture="llama"):
    settings = {"block_count": layers, "embedding_length": width, "attention.head_count": 32}
    settings |= {"attention.head_count_kv": 8, "expert_count": experts, "expert_used_count": 2}
    keys = {f"{architecture}.{name}": value for name, value in settings.items()}
    tensors = {"token_embd.weight": (width, width), "output.weight": (width, width)}
    for layer in range(layers):
        tensors[f"blk.{layer}.attn_q.weight"] = (width, width)
        if experts:
            tensors[f"blk.{layer}.ffn_up_exps.weight"] = (width, width, experts)
    return {"general.architecture": architecture} | keys, tensors


@pytest.fixture
def model(tmp_path):
    return write_gguf(tmp_path / "model.gguf", *described())


@pytest.fixture
def split(tmp_path):
    keys, tensors = described()
    paths = [tmp_path / f"m-0000{number}-of-00003.gguf" for number in (1, 2, 3)]
    for index, path in enumerate(paths):
        own = {"split.no": index, "split.count": 3, "split.tensors.count": len(tensors)}
        write_gguf(path, own if index else keys | own, dict(list(tensors.items())[index::3]))
    return paths


def answer(*arguments):
    return strict_json(run("bytepath", "offload", "--json", *arguments).stdout)


def screen(*arguments):
    return " ".join(run("bytepath", "offload", *arguments).stdout.split())


def refusal(*arguments):
    done = run("bytepath", "offload", *arguments, status=2)
    assert not done.stdout
    return done.stderr


def placements(found):
    return {one["id"]: one for one in found["placements"]}


def test_a_token_reads_the_active_weights_and_the_cache(tmp_path):
    path = write_gguf(tmp_path / "m.gguf", *described(experts=8), Q8_0)
    found = answer(path, SURVEY, "--context", 1000, "--cache-type", "Q8_0")
    assert found["bytes_per_token"] == (13 * 4096**2 + 4 * 1000 * 2048) * 34 / 32
    assert found["model"]["weight_bytes"] == 38 * 4096**2 * 34 / 32


def test_a_header_of_400_gb_is_read_in_little_memory(tmp_path):
    path = write_gguf(tmp_path / "m.gguf", *described(layers=94, experts=128))
    done = run("bytepath", "offload", path, SURVEY, prefix=["prlimit", "--data=200000000"])
    assert "407 GB of weights" in done.stdout.replace("\n         ", " ")


def test_a_header_alone_serves_and_a_cut_file_says_how_long_it_is(model):
    whole = answer(model, SURVEY)
    os.truncate(model, 1 << 20)
    os.truncate(model, int(re.search(r"head -c (\d+)", refusal(model, SURVEY))[1]))
    alone = answer(model, SURVEY)
    alone["notes"].remove("The file holds only a header, and no weights.")
    assert alone == whole


def test_any_or_all_files_of_a_split_model_give_the_whole(model, split):
    whole = answer(model, SURVEY)["bytes_per_token"]
    for named in (split[1:2], split):
        assert answer(*named, SURVEY)["bytes_per_token"] == whole


def test_the_faulty_file_of_a_split_model_is_named(split):
    assert "must end in -00001-of-00003.gguf" in refusal(
        split[0].rename(renamed := split[0].with_name("other.gguf")), SURVEY
    )
    renamed.rename(split[0])
    os.truncate(split[2], split[2].stat().st_size - 1)
    assert f"{split[2]}: cut short" in refusal(split[0], SURVEY)
    split[1].unlink()
    assert f"{split[1]}: cannot read it" in refusal(split[0], SURVEY)
    split[1].symlink_to(split[0])
    assert f"{split[1]}: its header is not that of file 2" in refusal(split[0], SURVEY)


def test_a_foreign_file_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    cases = {SURVEY / "survey.json": "not a GGUF", SURVEY: "this is a folder"}
    cases |= {tmp_path / "pipe": "this is no plain file", tmp_path / "absent": "cannot read it"}
    for path, cause in cases.items():
        assert f"{path}: {cause}" in refusal(path, SURVEY)


def test_bad_usage(model, tmp_path):
    assert "--model-size" in refusal()
    assert "not both" in refusal(model, "--model-size", "4GB")
    assert "--active-size" in refusal(model, SURVEY, "--active-size", "4GB")
    assert "larger than" in refusal("--model-size", "4GB", "--active-size", "5GB", SURVEY)
    assert "--context" in refusal(model, SURVEY, "--context=-1")
    assert "second model" in refusal(model, "other.gguf")
    assert "no results" in refusal(model, tmp_path)
    assert "name one survey" in refusal(model, SURVEY, RELEASED / "format-1-verdict")


def test_it_says_where_it_does_not_know_the_cache(tmp_path):
    path = write_gguf(tmp_path / "m.gguf", *described(architecture="new"))
    assert "does not know the cache of the architecture new" in screen(path, SURVEY)
    assert answer(path, SURVEY, "--context", 99)["model"]["cache_bytes"] is None


def test_a_size_stands_for_a_model():
    found = answer("--model-size", "40GB", "--active-size", "4GB", SURVEY)
    host = placements(found)["host"]
    assert found["bytes_per_token"] == 4e9 and not host["fits"]
    assert any("with the experts on the CPU" in note for note in found["notes"])
    assert host["tokens_per_second"] == pytest.approx(host["limited_by"]["GBps"] / 4, rel=0.01)


@pytest.mark.parametrize(
    ("stored", "path"),
    [
        ("format-1", "host memory"),
        ("format-1-gpu", "all GPUs' memory"),
        ("format-1-verdict", "GPU 0's memory"),
    ],
)
def test_released_files_serve_and_their_small_buffers_are_doubted(model, stored, path):
    text = screen(model, RELEASED / stored)
    assert f" {path}, " in text and "upper bounds for one sequence" in text
    assert "measured on only 1 MiB" in text


@pytest.fixture
def installed(tmp_path):
    """The command, with the GPU double as its only program."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "share").symlink_to(BUILD / "share")
    (tmp_path / "bin" / "bytepath-gpu").symlink_to(path_of("bytepath-gpu-double"))
    return shutil.copy(path_of("bytepath"), tmp_path / "bin")


@pytest.mark.slow
def test_without_a_survey_it_measures(installed):
    double = {"BYTEPATH_DOUBLE": "capacity=1GiB h2d=20 memory=800"}
    done = run(installed, "offload", "--model-size", "400MB", "--json", env=double)
    found = placements(strict_json(done.stdout))
    assert "which will take about" in done.stderr
    assert strict_json(done.stdout)["advice"]["copy_size"]["bytes"]
    assert found["one_gpu"]["tokens_per_second"] == pytest.approx(2000, rel=0.02)
    assert found["streamed"]["tokens_per_second"] == pytest.approx(50, rel=0.02)


@pytest.mark.parametrize(("fault", "status"), [("lost", 1), ("no_driver", 3)])
def test_a_measurement_that_fails_gives_no_figure(installed, fault, status):
    double = {"BYTEPATH_DOUBLE": f"capacity=1GiB fault={fault}"}
    done = run(installed, "offload", "--model-size", "1GB", env=double, status=status)
    assert not done.stdout and "bytepath-gpu" in done.stderr


def test_the_drive_is_measured_on_the_model_unless_that_is_a_hole(installed, tmp_path):
    (tmp_path / "bin" / "bytepath-gpu").unlink()
    if not os.path.exists(path_of("bytepath-storage")):
        pytest.skip("bytepath-storage was not built")
    (tmp_path / "bin" / "bytepath-storage").symlink_to(path_of("bytepath-storage"))
    path = write_gguf(tmp_path / "m.gguf", *described(width=512))
    assert "nothing could be measured" in run(installed, "offload", path, status=3).stderr
    with path.open("r+b") as file:
        file.seek(4096)
        file.write(os.urandom(path.stat().st_size - 4096))
    before = path.read_bytes()
    found = strict_json(run(installed, "offload", path, "--json").stdout)
    assert placements(found)["paged"]["tokens_per_second"] > 0
    assert path.read_bytes() == before


@pytest.mark.parametrize(("family", "is_told"), [("memory/read", True), ("memory/write", False)])
def test_a_noisy_measurement_is_no_bound(model, tmp_path, family, is_told):
    results = json.loads((SURVEY / "run-1" / "memory.json").read_text())
    names = [row["name"] for row in results["benchmarks"] if row["name"].startswith(family)]
    finding = {"id": "noisy", "severity": "warning", "evidence": "", "remedy": ""}
    results["bytepath"]["findings"] = [finding | {"benchmark": name} for name in names]
    (tmp_path / "memory.json").write_text(json.dumps(results))
    assert ("was noisy" in screen(model, tmp_path / "memory.json")) == is_told
