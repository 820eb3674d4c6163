"""--tag, --filter, --exclude, --pages and --variant, and what a result records of its toolchain."""

import json
import os
import re
from pathlib import Path

import pytest
from programs import rows, run

TUNABLE = "glibc.cpu.x86_non_temporal_threshold=0x100000"


def results(survey):
    steps = survey.manifest["steps"]
    return {s["name"]: json.loads((survey.out / s["results"]).read_text()) for s in steps}


def test_tags_and_the_toolchain_are_in_every_result(installed):
    tags = {"commit": "4f2a9c1", "why": 'a, b="c" [d,e] é', "empty": ""}
    survey = installed.survey(
        "--only=memory,gpu",
        "--filter=memcpy|^d2d",
        *(f"--tag={key}={value}" for key, value in tags.items()),
        env={"GLIBC_TUNABLES": TUNABLE, "MALLOC_ARENA_MAX": "2"},
    )
    assert survey.manifest["tags"] == tags and len(results(survey)) == 2
    for file in results(survey).values():
        context = file["context"]
        assert tags.items() <= context.items()
        assert re.fullmatch(r"(gcc|clang) \d+\.\d+\.\d+", context["compiler"])
        assert context["libc"] == os.confstr("CS_GNU_LIBC_VERSION")
        assert context["libc_tunables"] == f"{TUNABLE}:MALLOC_ARENA_MAX=2"


@pytest.mark.parametrize(
    "words",
    [
        ["--filter=^(memory|cache)/read", "--exclude=cache|threads:1/"],
        ["--filter=-^[^m]|^m[^e]|write|threads:1/"],
        ["--full", "--filter=^memory/read/threads:all/size:1MiB$"],
    ],
)
def test_a_filter_narrows_the_survey_and_says_so(installed, words):
    survey = installed.survey("--only=memory,gpu", *words)
    assert list(results(survey)) == ["memory"]
    assert list(rows(results(survey)["memory"])) == ["memory/read/threads:all/size:1MiB"]
    assert "gpu" in survey.manifest["omitted"] and "the filter leaves out" in survey.screen
    assert survey.manifest["verdict"]["faults"] == []
    assert "what the filter left out" in run("bytepath", "check", "--strict", survey.out).stderr


def test_pages_and_the_variant_reach_the_kernels(installed):
    words = "--pages=SMALL", "--variant=triad=cached-s2-p512", "--filter=triad"
    files = results(installed.survey("--only=memory,gpu", *words))
    ((name, details),) = files["memory"]["bytepath"]["benchmarks"].items()
    assert "/pages:small" in name and details["variant"] == "cached-s2-p512"
    assert rows(files["gpu"])


def test_pages_that_are_not_reserved_are_no_fault_of_the_host(installed):
    free = Path("/sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages")
    if free.exists() and int(free.read_text()):
        pytest.skip("this machine has such pages")
    done = installed.run("--out=out", "--only=memory", "--pages=1GiB", status=2)
    assert "use --pages thp" in done.stderr and not (installed.folder / "out").exists()


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--tag=commit", "--tag: 'commit' is not KEY=VALUE"),
        ("--tag==1", "is not KEY=VALUE"),
        ("--tag=date=today", "choose another key"),
        ("--tag=k=" + "v" * 5000, "4096 bytes at most"),
        ("--filter=(", "--filter: '(' is no regular expression"),
        ("--filter=-", "--filter: it is empty"),
        ("--filter=no-such", "leave none of the survey's benchmarks; with --full"),
        ("--pages=big", "--pages: 'big' is none of small, thp"),
        ("--variant=fast", "--variant: 'fast' is no part of a variant"),
        ("--pages=small", "are for memory and transfer"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_option_is_refused_before_a_folder_is_made(installed, word, message):
    assert message in installed.run("--out=out", "--only=gpu", word, status=2).stderr
    assert not (installed.folder / "out").exists()
