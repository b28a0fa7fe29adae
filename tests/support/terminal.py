"""An editor that runs in a terminal, and a user at its keyboard."""

import os
import select
import subprocess
import time

import pytest

from harness.client import environment

PATIENCE_S = 60


class Terminal:
    def __init__(self, command, folder, **variables):
        pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
        self._terminal, inside = pty.openpty()
        termios.tcsetwinsize(inside, (24, 80))
        self._output = b""
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment(**{"TERM": "xterm", **variables}),
            preexec_fn=lambda: os.login_tty(inside),
        )
        os.close(inside)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._terminal)

    def type(self, keys):
        self._output = b""
        os.write(self._terminal, keys.encode())

    def draws(self, word, patience_s=PATIENCE_S):
        """Whether the word is drawn after the last keys."""
        deadline = time.monotonic() + patience_s
        while word.encode() not in self._output and time.monotonic() < deadline:
            if select.select([self._terminal], [], [], 0.05)[0]:
                self._output += os.read(self._terminal, 65536)
        return word.encode() in self._output
