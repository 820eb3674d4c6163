import subprocess

from programs import BUILD


def test_the_compiler_left_the_plain_loops_as_loops():
    (library,) = BUILD.glob("lib/cpu/*.a")
    listing = subprocess.run(["nm", "-A", library], capture_output=True, text=True, check=True)
    needs = [line.split()[-1] for line in listing.stdout.splitlines() if ":plain_kernels." in line]
    assert any("plain_kernel" in name for name in needs)
    assert not {"memcpy", "memmove"} & set(needs)
