"""What was released for machines with RDMA devices, of which the guest has two."""

from programs import measure, names
from promises import lines_of, parsed


@lines_of("names-with-nics.txt")
def test_benchmarks_keep_their_names(command, released):
    words, env = parsed(command, BYTEPATH_DOUBLE="gpus=2 host_access=1")
    assert released - set(names(*words, env=env)) == set()


@lines_of("counters-with-nics.txt")
def test_rows_keep_their_counters(command, released):
    words, _ = parsed(command)
    (row,) = measure(*words, "--sizes=4KiB", "--depth=4")["benchmarks"]
    assert released - set(row) == set()
