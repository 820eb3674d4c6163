"""`check`, `report` and `compare` on results that several hosts made together."""

import json
from random import Random

import pytest
from matrices import MATRIX, fault, host_part, network_part, write_matrix
from synthetic import gpu_figures, identity, write_results, write_survey

HOSTS = ["h1", "h2", "h3", "h4"]
H3 = fault(host_part("h3"), "h3 sends at 25% of the others; it receives normally")


def slow(**rates):
    return lambda sender, _: rates.get(sender, 24)


@pytest.fixture
def rack(tmp_path):
    for name in HOSTS:
        write_survey(tmp_path / "rack" / name, [gpu_figures(Random(name))], name)
    return tmp_path / "rack"


def test_a_sound_matrix_passes_alone(bytepath, tmp_path):
    done = bytepath("check", "--strict", write_matrix(tmp_path / "m.json", HOSTS))
    assert done.stdout == "" and "PASS" in done.stderr
    assert "4 hosts, 1 benchmark: 4 good, 0 bad\n" in done.stderr
    done = bytepath("check", tmp_path, "--hosts=h[1-5]", status=1)
    assert done.stdout == "h5: it is in none of the network's results\n"


def test_a_fault_goes_to_its_host_beside_the_surveys(bytepath, report, rack):
    write_matrix(rack / "matrix.json", HOSTS, slow(h3=6), [H3])
    (rack / "notes.json").write_text("no JSON, and no result")
    done = bytepath("check", rack, "--hosts=h[1-4]", status=1)
    assert done.stdout == "h3: outlier: h3 sends at 25% of the others; it receives normally\n"
    assert "3 good, 1 bad" in done.stderr
    for passing in ["--accept=outlier", "--exclude=matrix", "--tolerance=80%"]:
        bytepath("check", rack, passing)
    (rack / "notes.json").unlink()
    page = report(rack)
    assert "FAIL h3 " in page["verdict"] and "3 good: h1, h2, h4 " in page["verdict"]
    assert page["verdict"].count("sends at 25%") == 1 and "findings" not in page
    assert "h3 6.00 6.00 6.00" in page["matrices"]


def test_two_hosts_do_not_lack_the_benchmark_that_rank_0_wrote(bytepath, report, rack):
    file = write_matrix(rack / "matrix.json", HOSTS[:2])
    bytepath("check", rack / "h1", rack / "h2", file)
    assert "PASS" in report(rack / "h1", rack / "h2", file)["verdict"]
    assert "h4: it is in none of the network's results" in bytepath("check", rack).stderr


def test_a_host_without_a_survey_is_not_good_for_its_link_alone(bytepath, report, rack):
    write_matrix(rack / "matrix.json", [*HOSTS, "h5"])
    done = bytepath("check", rack, "--gpus=8")
    assert "4 good, 0 bad, 1 not judged" in done.stderr
    assert "h5: it is in the network's results, but has no survey" in done.stderr
    verdict = report(rack)["verdict"]
    assert "4 good: h1, h2, h3, h4 " in verdict and "1 not judged: h5" in verdict


def test_a_fault_of_no_host_is_the_networks(bytepath, report, rack):
    uplink = fault(network_part("the uplink"), "between the groups", "thin-uplink")
    write_matrix(rack / "matrix.json", HOSTS, faults=[uplink])
    done = bytepath("check", rack, status=1)
    assert done.stdout == "the network: thin-uplink: between the groups\n"
    assert "4 good, 0 bad; the network is bad" in done.stderr
    assert "FAIL the network, the uplink" in report(rack)["verdict"]
    assert "PASS" in report(rack, "--accept=thin-uplink")["verdict"]


def test_a_slow_collective_is_a_fault_unless_the_matrix_explains_it(bytepath, rack):
    symptom = fault(network_part("the path"), "at best 6 GB/s on the bus", "below-ceiling", lag=0)
    symptom["finding"]["benchmark"] = "mpi/allreduce"
    verdict = {"faults": [symptom], "accepted": [], "paths": [], "noisy": []}
    hosts = [{"name": name} for name in HOSTS]
    write_results(rack / "allreduce.json", {"mpi/allreduce": 4}, hosts=hosts, verdict=verdict)
    write_matrix(rack / "matrix.json", HOSTS)
    assert bytepath("check", rack, status=1).stdout.startswith("the network: below-ceiling")
    write_matrix(rack / "matrix.json", HOSTS, slow(h3=6), [H3])
    done = bytepath("check", rack, status=1)
    assert done.stdout.count("\n") == 1 and "mpi/allreduce is slow too" in done.stderr


@pytest.mark.parametrize(("bus", "status"), [(7, 0), (0.25, 1)])
def test_an_accepted_uplink_excuses_only_what_it_explains(bytepath, tmp_path, bus, status):
    name, hosts = "nccl/allreduce", [{"name": name} for name in HOSTS]
    symptom = fault(network_part("the path"), "too slow on the bus", "below-ceiling", lag=0)
    symptom["finding"]["benchmark"] = name
    verdict = {"faults": [symptom], "accepted": [], "paths": [], "noisy": []}
    counters = {name: {"bus_GBps": bus, "link_GBps": 25}}
    write_results(tmp_path / "a.json", {name: bus}, counters=counters, hosts=hosts, verdict=verdict)

    def rate(sender, receiver):
        return 24 if (sender < "h3") == (receiver < "h3") else 12

    uplink = fault(network_part("the uplink"), "between the groups", "thin-uplink", lag=0.5)
    write_matrix(tmp_path / "m.json", HOSTS, rate, [uplink])
    bytepath("check", tmp_path, "--accept=thin-uplink", status=status)


def test_the_total_of_a_soak_is_held_against_no_other(bytepath, rack, tmp_path):
    soak, its_identity = identity("soak/together", {"size": "auto"}, operation="soak")
    for name, total in zip(HOSTS, [248, 248, 147, 248], strict=True):
        figures = gpu_figures(Random(name)) | {soak: total}
        file = rack / name / "run-1/gpu.json"
        write_results(file, figures, {"name": name}, identities={soak: its_identity})
    assert "4 good, 0 bad" in bytepath("check", rack).stderr
    bytepath("check", rack / "h1", "--write-expect", tmp_path / "good.json")
    bytepath("check", rack, "--expect", tmp_path / "good.json")


def test_a_narrower_tolerance_finds_a_host_that_the_run_let_pass(bytepath, tmp_path):
    file = write_matrix(tmp_path / "m.json", HOSTS, slow(h2=21))
    bytepath("check", file)
    done = bytepath("check", file, "--tolerance=5%", status=1)
    assert done.stdout == "h2: outlier: h2 sends at 88% of the others; it receives normally\n"


def test_a_host_that_a_tolerance_excuses_hides_no_slower_pair(bytepath, tmp_path):
    def rate(sender, receiver):
        return 24 if sender != "h3" else 3.6 if receiver == "h1" else 17

    lagging = fault(host_part("h3"), "h3 sends at 71% of the others", lag=0.29)
    file = write_matrix(tmp_path / "m.json", HOSTS, rate, [lagging])
    done = bytepath("check", file, "--tolerance=35%", status=1)
    assert done.stdout == "the network: outlier: h3 to h1 runs at 15% of the other pairs\n"
    bytepath("check", file, "--tolerance=90%")


def test_an_older_file_gets_its_hosts_named(bytepath, tmp_path):
    under_rank_0 = fault(host_part("h1") | {"name": "the path between the hosts"}, "6 of 12", lag=0)
    file = write_matrix(tmp_path / "m.json", HOSTS, slow(h2=6, h4=12), [under_rank_0], old=True)
    lines = bytepath("check", file, status=1).stdout.splitlines()
    assert [line[:28] for line in lines] == [
        "h2: outlier: h2 sends at 25%",
        "h4: outlier: h4 sends at 50%",
    ]
    write_matrix(file, HOSTS, lambda a, b: 6 if a + b == "h2h3" else 24, [under_rank_0], old=True)
    assert bytepath("check", file, status=1).stdout == "the network: outlier: 6 of 12\n"


def test_a_later_matrix_of_the_same_hosts_replaces_the_earlier(bytepath, rack):
    write_matrix(rack / "first.json", HOSTS, slow(h3=6), [H3])
    write_matrix(rack / "other.json", ["h1", "h2"], date="2026-03-02T09:30:00+00:00")
    bytepath("check", rack, status=1)
    write_matrix(rack / "again.json", HOSTS, date="2026-03-02T09:30:00+00:00")
    assert "only the newest count" in bytepath("check", rack).stderr


def test_an_empty_file_as_the_shell_makes_it_fails_no_rack(bytepath, report, rack):
    (rack / "check.json").touch()
    assert "empty, and so not judged: " in bytepath("check", rack, "--format=json").stderr
    assert "FAIL" not in report(rack)["verdict"]


@pytest.mark.parametrize("kept", [20, 200])
def test_a_result_that_was_cut_short_fails_the_rack(bytepath, report, rack, kept):
    file = write_matrix(rack / "matrix.json", HOSTS)
    file.write_text(file.read_text()[:kept])
    done = bytepath("check", rack, status=1)
    assert done.stdout.startswith("matrix.json: ") and "4 good, 0 bad; the network" in done.stderr
    assert "FAIL matrix.json" in report(rack)["verdict"]


def test_what_cannot_be_judged_is_refused(bytepath, rack):
    file = write_matrix(rack / "matrix.json", HOSTS)
    assert "for surveys" in bytepath("check", file, "--gpus=8", status=2).stderr
    assert "file of one host" in bytepath("check", rack / "h1/run-1/gpu.json", status=2).stderr
    stored = json.loads(file.read_text())
    stored["bytepath"]["benchmarks"][f"{MATRIX}/manual_time"]["matrix"]["rows"][1].pop()
    file.write_text(json.dumps(stored))
    assert "not 4 rows of 4 figures" in bytepath("check", file, status=2).stderr


@pytest.mark.parametrize("old", [False, True])
def test_compare_sees_a_host_that_halves_behind_a_slower_one(bytepath, tmp_path, old):
    base = write_matrix(tmp_path / "a.json", HOSTS, slow(h1=6), repeats=5, old=old)
    new = write_matrix(tmp_path / "b.json", HOSTS, slow(h1=6, h3=12), repeats=5)
    lines = bytepath("compare", base, new, status=1).stdout.splitlines()
    slower = [line for line in lines if "slower" in line and MATRIX in line]
    assert len(slower) == 3 and all("/from:h3/to:" in line for line in slower)
    other_hosts = write_matrix(tmp_path / "c.json", ["h1", "h2", "h9"], slow(h1=6), repeats=5)
    bytepath("compare", base, other_hosts)


def test_compare_of_many_hosts_has_rows_for_hosts_and_for_pairs_that_fell(bytepath, tmp_path):
    hosts = [f"n{number}" for number in range(70)]

    def rate(sender, receiver):
        return 12 if (sender, receiver) == ("n5", "n9") else 21 if receiver == "n2" else 24

    base = write_matrix(tmp_path / "a.json", hosts, repeats=5)
    new = write_matrix(tmp_path / "b.json", hosts, rate, repeats=5)
    shown = bytepath("compare", base, new, status=1).stdout
    assert f"{MATRIX}/from:n5/to:n9 " in shown and f"{MATRIX}/to:n2 " in shown
