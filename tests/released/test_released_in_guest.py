"""What was released for machines with NUMA nodes and RDMA devices, as the guest is."""

from confinement import POWERLESS
from listings import chosen_by_survey, listed_by
from programs import measure, refusing
from promises import each_of, fields_of, lines_of, parsed, read_listings

LISTINGS = read_listings("names-with-nics.txt")


@each_of(LISTINGS)
def test_benchmarks_keep_their_names(command, released):
    assert listed_by(command, LISTINGS, BYTEPATH_DOUBLE="gpus=2 host_access=1") == released


@each_of(read_listings("surveys-with-nics.txt"))
def test_the_survey_keeps_its_benchmarks(command, released, tmp_path):
    assert chosen_by_survey(command, released, tmp_path) == released


@lines_of("counters-with-nics.txt")
def test_rows_keep_their_counters(command, released):
    words, _ = parsed(command)
    (row,) = measure(*words, "--sizes=4KiB", "--depth=4")["benchmarks"]
    assert released - set(row) == set()


@lines_of("fields-with-nics.txt")
def test_details_and_labels_keep_their_fields(command, released):
    words, env = parsed(command)
    assert released - fields_of(measure(*words, "--sizes=4KiB", "--depth=4", env=env)) == set()


def test_a_small_locked_memory_limit_beside_a_nic_is_a_warning():
    flags = ["--benchmark_filter=^rdma/write/buffer:warm", "--sizes=4KiB", "--depth=4"]
    results = measure("bytepath-rdma", *flags, prefix=["prlimit", "--memlock=4194304", *POWERLESS])
    findings = results["bytepath"]["findings"]
    assert [one["severity"] for one in findings if one["id"] == "memlock"] == ["warning"]


def test_buffers_that_could_not_be_bound_keep_their_label():
    flags = ["--benchmark_filter=^numa/read/cpu_node:0/memory_node:0", "--sizes=64KiB"]
    flags += ["--variant=read=s1-p0"]
    (row,) = measure("bytepath-memory", *flags, prefix=refusing("binding,privileged"))["benchmarks"]
    assert "placement:first_touch" in row["label"].split()
