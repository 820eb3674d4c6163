import contextlib
import os
import pty
import select
import signal
import termios

import pytest
from programs import path_of

ENTER = b"\x1b[?1049h\x1b[?25l"
LEAVE = b"\x1b[?25h\x1b[?1049l"


class Terminal:
    def __init__(self, arguments):
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            for number in signal.SIGINT, signal.SIGTSTP:
                signal.signal(number, signal.SIG_DFL)
            command = ["bytepath", "watch", *map(str, arguments)]
            os.execve(path_of("bytepath"), command, os.environ | {"TERM": "xterm"})
        self.unread = b""
        self.ended = False

    def expect(self, text):
        """What came before the text."""
        while text not in self.unread:
            assert select.select([self.master], [], [], 120)[0], self.unread
            self.unread += os.read(self.master, 65536)
        before, self.unread = self.unread.split(text, 1)
        return before

    def status(self):
        with contextlib.suppress(OSError):
            while select.select([self.master], [], [], 120)[0] and os.read(self.master, 65536):
                pass
        self.ended = True
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


@pytest.fixture
def terminal():
    opened = []

    def open_one(*arguments):
        opened.append(Terminal(arguments))
        return opened[-1]

    yield open_one
    for one in opened:
        if not one.ended:
            os.kill(one.pid, signal.SIGKILL)
        os.close(one.master)


def test_the_live_view_follows_the_window_and_gives_the_terminal_back(platform, terminal):
    screen = terminal("--platform", platform(24), "--interval", "50ms")
    screen.expect(ENTER)
    screen.expect(b"0:ch23")
    termios.tcsetwinsize(screen.master, (10, 50))
    screen.expect(b"more lines need a larger window")

    os.write(screen.master, b"\x1a")  # Ctrl-Z
    screen.expect(LEAVE)
    os.waitpid(screen.pid, os.WUNTRACED)
    os.kill(screen.pid, signal.SIGCONT)
    screen.expect(ENTER)

    os.write(screen.master, b"\x03")  # Ctrl-C
    screen.expect(LEAVE)
    screen.expect(b"peak GB/s")
    assert screen.status() == 130


def test_a_command_has_the_terminal_and_answers_ctrl_c(platform, terminal):
    script = "trap 'exit 5' INT; echo ready; while :; do sleep 0.05; done"
    screen = terminal("--platform", platform(), "--interval", "10ms", "--", "sh", "-c", script)
    assert screen.expect(b"ready") == b""
    os.write(screen.master, b"\x03")
    assert b"\x1b" not in screen.expect(b"peak GB/s")
    assert screen.status() == 5
