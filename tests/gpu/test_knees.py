"""A copy on the double takes its latency plus its bytes over its rate, so its knee is known."""

import re
from pathlib import Path

import pytest
from on_double import measure, run

PINNED = "^h2d/pinned/engine:dma"


@pytest.mark.parametrize(("gigabytes", "microseconds"), [(25, 1), (6, 2), (12, 5), (0.5, 3)])
def test_the_knee_of_each_gpu_is_where_its_latency_and_rate_put_it(gigabytes, microseconds):
    def seconds(size):
        return microseconds * 1e-6 + size / (gigabytes * 1e9)

    sizes = [4096 << doublings for doublings in range(11)]
    peak = sizes[-1] / seconds(sizes[-1])
    truth = next(size for size in sizes if size / seconds(size) >= 0.9 * peak)
    settings = f"gpus=2 h2d@1={gigabytes} latency@1={microseconds}"
    ideal, slow = measure(settings, PINNED, size="4KiB..4MiB")["bytepath"]["knees"]
    assert ideal["at"][0]["size_bytes"] == 4096
    assert (slow["kind"], slow["outcome"], slow["identity"]["gpus"]) == ("size", "found", [1])
    assert slow["at"][0]["size_bytes"] == truth
    assert slow["at"][0]["pass_seconds"] == pytest.approx(seconds(truth), rel=0.02)
    assert slow["peak_GBps"] == pytest.approx(peak / 1e9, rel=0.02)


def test_the_screen_ends_in_the_sentence_and_a_short_sweep_has_no_knee():
    def screen(sizes):
        return run("latency=1", f"--benchmark_filter={PINNED}", f"--sizes={sizes}").stdout

    sentence = "Copies of 256 KiB reach 90% of the peak, and take 11 us each."
    assert f"\nknees\n  h2d/pinned/engine:dma/gpu:0\n    {sentence}\n" in screen("4KiB..2MiB")
    assert "The rate is still rising at 256 KiB, so it has no knee." in screen("4KiB..256KiB")
    assert "knees" not in screen("4KiB,2MiB")


def test_the_finer_sweep_of_the_docs_has_the_peak_of_the_whole_one():
    page = (Path(__file__).parents[2] / "docs/knees.md").read_text()
    sizes = re.search(r"--sizes (\S+\+[^`]+)`", page)[1]
    (knee,) = measure("latency=10", PINNED, size=sizes)["bytepath"]["knees"]
    assert knee["peak_GBps"] == pytest.approx(24.82, rel=0.01)
    assert knee["at"][0]["size_bytes"] == 2 << 20
