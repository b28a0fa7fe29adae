"""Real Helix in a terminal, set up as docs/other-editors.md says."""

import json
import os
import re
import select
import subprocess
import time

import pytest

from harness.client import INFILLD, REPOSITORY, environment
from tests.support.programs import need

pytestmark = pytest.mark.editors

PATIENCE_S = 60
TAB, ENTER, CTRL_S, CTRL_X = "\t", "\r", "\x13", "\x18"


class Helix:
    def __init__(self, file, home):
        pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
        program = need("hx")
        self._terminal, inside = pty.openpty()
        termios.tcsetwinsize(inside, (24, 80))
        self._output = b""
        self._process = subprocess.Popen(
            [program, file.name],
            cwd=file.parent,
            env=environment(TERM="xterm", XDG_CONFIG_HOME=str(home), XDG_CACHE_HOME=str(home)),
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


def documented_languages(*flags):
    """The manual's languages.toml, with this checkout's server."""
    manual = (REPOSITORY / "docs" / "other-editors.md").read_text()
    toml = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    program, *arguments = [*INFILLD, "serve", "--standalone", *map(str, flags)]
    toml = toml.replace('command = "infilld"', f"command = {json.dumps(program)}")
    return toml.replace('["serve"]', json.dumps(arguments))


def test_a_menu_entry_is_inserted_with_its_caret(tmp_path, project, model_output):
    config = tmp_path / "helix"
    config.mkdir()
    (config / "languages.toml").write_text(documented_languages("--replay", model_output))
    (config / "config.toml").write_text('[keys.insert]\nC-s = ":write"\n')
    model_output.write_text("tal_of(<|cursor|>'$1')")
    file = project / "main.py"
    file.write_text("é = to\n")

    with Helix(file, tmp_path) as helix:
        assert helix.draws("main.py")
        helix.type("A")
        # Helix does not say when its servers are up, so ask until this one is.
        for _ in range(PATIENCE_S // 2):
            helix.type(CTRL_X)
            if helix.draws("total_of", patience_s=2):
                break
        else:
            pytest.fail("The menu never had the suggestion.")
        helix.type(f"{TAB}{ENTER}!{CTRL_S}")
        assert helix.draws("written")

    assert file.read_text() == "é = total_of(!'$1')\n"
