"""`bytepath history`, and the page's trends."""

import json
import os
import re
import shutil
import time
from datetime import datetime, timedelta, timezone
from random import Random
from xml.etree import ElementTree

import pytest
from programs import SOURCE, path_of
from synthetic import identity, write_results, write_survey

FIRST = datetime(2026, 11, 1, 3, 17, tzinfo=timezone.utc)
READ, LATENCY, CACHE = "memory/read/size:auto", "latency/size:auto", "cache/read/size:4KiB"


def write_night(path, date, figures, host=None, context=None, **more):
    file = json.loads(write_results(path, figures, host, date.isoformat(), **more).read_text())
    file["context"] |= context or {}
    path.write_text(json.dumps(file))


@pytest.fixture
def nights(tmp_path):
    """Each argument is a function of the day of November. The files' names are in no order."""
    random = Random(7)

    def write(factors=lambda day: {}, host=lambda day: {}, context=lambda day: {}, **options):
        for day in options.get("days", range(1, 31)):
            for hour in options.get("hours", [0]):
                figures = {
                    name: value * factor * random.lognormvariate(0, noise)
                    for name, value, noise in [
                        (READ, 200, 0.01),
                        (LATENCY, 90, 0.01),
                        (CACHE, 500, 0.15),
                    ]
                    if (factor := factors(day).get(name, 1))
                }
                date = options.get("first", FIRST) + timedelta(days=day - 1, hours=hour)
                path = tmp_path / "nights" / f"{random.getrandbits(40):x}.json"
                write_night(path, date, figures, host(day), context(day))
        return tmp_path / "nights"

    return write


def drop(day):
    return {READ: 0.93 if day >= 19 else 1}


def changes(bytepath, *words, status):
    cases = json.loads(bytepath("history", *words, "--format=json", status=status).stdout)["cases"]
    return {case["name"]: case["changes"] for case in cases if case["changes"]}


def test_it_prints_only_the_step_and_what_else_changed_then(bytepath, nights):
    folder = nights(
        drop,
        lambda day: (
            {"kernel": "6.8" if day >= 19 else "6.1", "iommu": "on" if day > 5 else "off"}
            | {"firmware": {"bios_version": "2.0" if day >= 20 else "1.4"}}
        ),
        lambda day: (
            {"commit": f"c{day}", "load_avg": [day], "mhz_per_cpu": day}
            | ({"libc": "glibc 2.36", "note": "new\x1b[2J"} if day >= 19 else {})
        ),
    )
    heading, row, *others, _, headline = bytepath("history", folder, status=1).stdout.splitlines()
    assert re.match(rf"2026-11-19  {READ} +\d+ GB/s +18\d GB/s +-[67]\.\d%  slower, not rep", row)
    assert sorted(line.partition("also changed: ")[2] for line in others) == [
        "tag commit: c18 -> c19",
        "tag note: none -> new [2J",
        "the BIOS firmware: 1.4 -> 2.0 (on 2026-11-20)",
        "the Linux kernel: 6.1 -> 6.8",
    ]
    assert headline.startswith("Failed: 1 still slower; 1 of 3 benchmarks changed in 30 nights")


def test_without_a_change_there_is_one_line(bytepath, nights):
    assert re.fullmatch("Passed: .*\n", bytepath("history", nights()).stdout)


@pytest.mark.parametrize(("factor", "verdict", "status"), [(1.1, "slower", 1), (0.9, "faster", 0)])
def test_a_higher_latency_is_worse(bytepath, nights, factor, verdict, status):
    folder = nights(lambda day: {LATENCY: factor if day >= 10 else 1})
    (change,) = changes(bytepath, folder, status=status)[LATENCY]
    assert (change["verdict"], change["date"]) == (verdict, "2026-11-10")
    assert change["change"] == pytest.approx(factor - 1, abs=0.015)


def test_a_repaired_drop_passes_and_a_second_one_fails(bytepath, nights):
    def factors(day):
        return {READ: 0.8 if 10 <= day < 20 or day > 30 else 1}

    assert "slower, repaired on 2026-11-20" in bytepath("history", nights(factors)).stdout
    found = changes(bytepath, nights(factors, days=range(31, 35)), status=1)[READ]
    assert [change["stands"] for change in found] == [False, False, True]


@pytest.mark.parametrize("first_fast, status", [(10, 0), (1, 1)])
def test_last_may_begin_within_a_lucky_spell(bytepath, nights, first_fast, status):
    folder = nights(lambda day: {READ: 1.15 if first_fast <= day <= 12 else 1})
    bytepath("history", folder, "--last=21", status=status)


def test_a_drift_has_its_span_and_what_changed_within_it(bytepath, nights):
    folder = nights(lambda day: {READ: 1 - day * 0.004}, lambda day: {"kernel": str(day // 15)})
    text = bytepath("history", folder, status=1).stdout
    assert re.search(r"-1[012]\.\d%  slower, drifting until 2026-11-[23]", text)
    assert "the Linux kernel: 0 -> " in text


def test_a_bad_night_of_several_runs_is_one_outlier_even_across_midnight(bytepath, nights):
    folder = nights(lambda day: {READ: 0.5 if day in (12, 30) else 1}, hours=[-5, -4, -3, -2, -1])
    done = bytepath("history", folder)
    assert READ not in done.stdout and "in 30 nights" in done.stdout
    assert f"one night is no step: {READ}" in done.stderr


def test_runs_without_a_pause_count_one_by_one(bytepath, tmp_path):
    for number in range(20):
        date = FIRST + timedelta(minutes=number)
        write_night(tmp_path / f"{number}.json", date, {READ: 100 if number < 12 else 80})
    assert changes(bytepath, tmp_path, status=1)[READ][0]["source"] == str(tmp_path / "12.json")


def test_hosts_are_kept_apart(bytepath, nights):
    nights(lambda day: {READ: 0.5}, lambda day: {"name": "small"}, days=range(15, 31))
    nights(host=lambda day: {"name": "large"}, days=range(1, 20))
    folder = nights(drop, lambda day: {"name": "hit"})
    assert list(changes(bytepath, folder, status=1)) == [f"hit: {READ}"]


def test_pairs_of_hosts_are_kept_apart(bytepath, tmp_path):
    for day in range(12):
        for pair in ["ab", "cd", "ef"]:
            figures = {"rdma/write/size:1MiB": 12 if pair == "ab" and day >= 6 else 24}
            hosts, date = [{"name": name} for name in pair], FIRST + timedelta(days=day)
            date += timedelta(seconds=ord(pair[0]))
            write_night(tmp_path / f"{pair}{day}.json", date, figures, hosts=hosts)
    assert list(changes(bytepath, tmp_path, status=1)) == ["a and b: rdma/write/size:1MiB"]
    assert '"c and d",12,' in bytepath("export", tmp_path).stdout


def test_one_machine_under_many_names(bytepath, nights):
    folder = nights(drop, lambda day: {"name": f"container-{day}"})
    done = bytepath("history", folder)
    assert done.stdout.startswith("Not judged") and "--one-host" in done.stderr
    assert list(changes(bytepath, folder, "--one-host", status=1)) == [READ]


def test_benchmarks_come_and_go(bytepath, nights):
    def factors(day):
        return {
            READ: (day < 22) * (0.8 if day >= 10 else 1),
            LATENCY: day % 2 or day > 20,
            CACHE: day > 28,
        }

    text = bytepath("history", nights(factors)).stdout
    assert re.search(f"2026-11-10  {READ} .* slower, no longer measured", text)
    assert "fewer than 5 nights: 1 benchmark" in text and LATENCY not in text


def test_files_of_different_nights_are_not_one_run(bytepath, nights):
    def factors(day):
        return {READ: (day % 2 == 0) * (0.8 if day >= 20 else 1), LATENCY: day % 2, CACHE: 0}

    assert changes(bytepath, nights(factors), status=1)[READ][0]["date"] == "2026-11-20"


def test_a_drop_stands_while_its_benchmark_fails(bytepath, nights):
    folder = nights(drop)
    for day in range(30, 35):
        write_night(folder / f"{day}.json", FIRST + timedelta(days=day), {READ: "wrong data"})
    assert "wrong data" in bytepath("history", folder, status=1).stderr


def test_a_drop_stands_while_its_program_crashes(bytepath, tmp_path):
    for day in range(16):
        folder, date = tmp_path / str(day), FIRST + timedelta(days=day)
        write_night(folder / "run-1/gpu.json", date, {CACHE: 500})
        steps = [{"name": "gpu", "run": 1, "outcome": "ok", "results": "run-1/gpu.json"}]
        steps += [{"name": "memory", "run": 1, "outcome": "ok", "results": "run-1/memory.json"}]
        if day < 12:
            write_night(folder / steps[1]["results"], date, {READ: 200 - day // 6 * 99, LATENCY: 9})
        else:
            steps[1] |= {"outcome": "failed", "results": None, "reason": "it crashed"}
        write_survey(folder, [], steps=steps)
    done = bytepath("history", tmp_path, "--format=json", status=1)
    verdicts = {case["name"]: case["verdict"] for case in json.loads(done.stdout)["cases"]}
    assert verdicts == {READ: "slower", LATENCY: "undecided", CACHE: "same"}
    assert "survey step memory: it crashed" in done.stderr


@pytest.mark.parametrize("zone", ["UTC0", "WEST+11", "EAST-13"])
def test_the_day_is_that_of_the_host_wherever_it_is_read(bytepath, nights, monkeypatch, zone):
    folder = nights(drop, first=FIRST.replace(tzinfo=timezone(timedelta(hours=9))))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        try:
            assert changes(bytepath, folder, status=1)[READ][0]["date"] == "2026-11-19"
            assert "in 12 nights" in bytepath("history", folder, "--since=2026-11-19").stdout
        finally:
            patch.undo()
            time.tzset()


@pytest.mark.parametrize(
    ("word", "status"),
    [("--last=12", 0), ("--last=20", 1), ("--since=2026-11-10T00:00Z", 1), ("--last=3", 0)]
    + [("--threshold=10%", 0), ("--exclude=^memory", 0), ("--filter=^memory", 1)],
)
def test_options_choose_the_runs_and_the_benchmarks(bytepath, nights, word, status):
    bytepath("history", nights(drop), word, status=status)


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("--since=19.11.2026", "write it as 2026-11-19"),
        ("--since=2027-01-01", "give an earlier day"),
        ("--last=0", "give 5 or more"),
        ("--filter=nothing", "no benchmark is left"),
    ],
)
def test_bad_options_are_refused(bytepath, nights, word, message):
    assert message in bytepath("history", nights(), word, status=2).stderr


@pytest.mark.parametrize(
    "text", ["", '{"context": {"da', "\0" * 99, '{"context": {}, "benchmarks": []}']
)
def test_a_broken_night_hides_no_other(bytepath, nights, text):
    folder = nights(drop)
    (folder / "broken.json").write_text(text)
    done = bytepath("history", folder, status=1)
    assert "2026-11-19" in done.stdout and f"warning: {folder}/broken.json" in done.stderr
    assert "broken.json" in bytepath("history", folder / "broken.json", status=2).stderr


def test_of_named_files_only_a_result_may_be_broken(bytepath, nights, tmp_path):
    files = list(nights(drop).iterdir())
    for name, text, status in [("cut.json", '{"context": {"da', 1), ("notes.txt", "hello", 2)]:
        (tmp_path / name).write_text(text)
        assert name in bytepath("history", *files, tmp_path / name, status=status).stderr
    assert "cannot read it" in bytepath("history", *files, tmp_path / "absent", status=2).stderr


def test_another_programs_results(bytepath, tmp_path):
    for day in range(1, 21):
        context = {"date": f"2026-11-{day:02} 03:00:00", "rev": "b" if day >= 9 else "a"}
        unit, scale = ("us", 1) if day % 2 else ("ns", 1000)
        row = {"name": "BM_sort/8", "iterations": 9, "time_unit": unit}
        row["real_time"] = scale * (5 if day < 9 else 6)
        (tmp_path / f"{day}.json").write_text(json.dumps({"context": context, "benchmarks": [row]}))
    text = bytepath("history", tmp_path, status=1).stdout
    assert re.search(r"2026-11-09  BM_sort/8  5000 ns  6000 ns  \+20.0%.*\n.*tag rev: a -> b", text)


@pytest.mark.parametrize("stored", ["format-1", "format-1-verdict"])
def test_surveys_of_the_released_version(bytepath, tmp_path, stored):
    for day in range(1, 13):
        folder = shutil.copytree(SOURCE / "tests/released" / stored, tmp_path / str(day))
        for path in folder.glob("run-1/*.json"):
            file = json.loads(path.read_text())
            file["context"]["date"] = (FIRST + timedelta(days=day - 1)).isoformat()
            file["benchmarks"][0]["GBps"] *= 0.9 if day >= 7 else 1
            path.write_text(json.dumps(file))
    found = changes(bytepath, tmp_path, status=1)
    assert len(found) == len(list(folder.glob("run-1/*.json")))
    assert all(c["date"] == "2026-11-07" and not c["also_changed"] for (c,) in found.values())


def test_junit_and_markdown(bytepath, nights):
    folder = nights(drop, context=lambda day: {"why": "<a|b>" * (day >= 19)})
    suite = ElementTree.fromstring(bytepath("history", folder, "--format=junit", status=1).stdout)
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "tag why: none -> <a|b>" in suite.find(f".//*[@name='{READ}']/failure").get("message")
    text = bytepath("history", folder, "--format=markdown", status=1).stdout
    assert f"| `{READ}` | 2026-11-19 |" in text and r"<a\|b>" in text and CACHE not in text
    every = bytepath("history", folder, "--format=markdown", "--all", status=1).stdout
    assert f"| `{CACHE}` |  |  |  |  | same |" in every


def test_the_page_ranks_by_steps_and_charts_no_noise(report, nights):
    folder = nights(
        lambda day: drop(day) | {LATENCY: 0.7 if day >= 8 else 1},
        lambda day: {"kernel": "6.8" if day >= 19 else "6.1"},
    )
    page = report(folder)
    order = rf"{READ}.* on 2026-11-19, slower.*6.1 -> 6.8.*{LATENCY}.* on 2026-11-08, faster"
    assert re.search(order, page["trends"]) and CACHE not in page["trends"]
    assert "1 benchmark still slower, since 2026-11-19" in page["verdict"]
    assert page["benchmarks"].count("% on 2026-11-") == 2


def test_the_page_says_that_nothing_changed(report, nights):
    page = report(nights())
    assert "No benchmark has a step" in page["trends"] and "slower, since" not in page["verdict"]
    page = report(nights(lambda day: {CACHE: 0.8 if day % 2 else 1.2}, days=[31, 32]))
    assert "No figure moved by more than its usual noise" in page["changes"]
    assert READ in report(nights(lambda day: {READ: 0.8}, days=[33]))["changes"]


@pytest.mark.slow
def test_a_year_of_500_benchmarks(tmp_path):
    random = Random(1)
    stated = dict(identity(f"f{n // 20}", {"size": f"{n % 20}"}) for n in range(500))
    counters = dict.fromkeys(stated, {f"counter_{n}": 1234.56789 for n in range(16)})
    for day in range(365):
        shared = random.gauss(1, 0.03)
        figures = {
            name: shared * random.gauss(20, 0.4) * (0.93 if place % 10 == 0 and day >= 200 else 1)
            for place, name in enumerate(stated)
        }
        date = (FIRST + timedelta(days=day)).isoformat()
        write_results(tmp_path / f"in/{day}.json", figures, None, date, counters, identities=stated)
    out = [(os.POSIX_SPAWN_OPEN, 1, tmp_path / "out", os.O_WRONLY | os.O_CREAT, 0o600)]
    words = ["bytepath", "history", tmp_path / "in"]
    child = os.posix_spawn(path_of("bytepath"), words, os.environ, file_actions=out)
    usage = os.wait4(child, 0)[2]
    print(f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss >> 10} MiB")
    assert "50 still slower; 50 of 500" in (tmp_path / "out").read_text()
    assert usage.ru_utime + usage.ru_stime < 30
