"""Real Emacs and copilot.el in a terminal, set up as docs/other-editors.md says."""

import json
import os
import re
import shutil

import pytest

from harness.client import INFILLD, REPOSITORY
from tests.support.terminal import Terminal

COPILOT_EL = os.environ.get("INFILLD_TEST_COPILOT_EL")

pytestmark = [
    pytest.mark.editors,
    pytest.mark.skipif(
        not (COPILOT_EL and shutil.which("emacs")),
        reason="it needs Emacs 30, and a clone of copilot.el in INFILLD_TEST_COPILOT_EL",
    ),
]

TAB, SAVE, TO_START, TO_END, KILL_WORD = "\t", "\x18\x13", "\x1b<", "\x1b>", "\x1bd"
FORWARD = "\x06"
# It would compile for minutes, with a compiler that may not be there.
NO_NATIVE_CODE = "(setq native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil)"
# On screen, an offer looks like typed text.
ANNOUNCE_OFFERS = """
(advice-add 'copilot-nes--display :after
            (lambda (edit) (message "Offered:%s" (plist-get edit :text))))
"""


def documented_init(*flags):
    """The manual's init.el, with this checkout's server."""
    manual = (REPOSITORY / "docs" / "other-editors.md").read_text()
    init = re.search(r"```elisp\n(.*?)```", manual, re.DOTALL)[1]
    program, *arguments = map(json.dumps, [*INFILLD, "serve", *map(str, flags)])
    return init.replace('"infilld"', program).replace('"serve"', " ".join(arguments))


def test_ghost_text_and_the_next_edit(tmp_path, project, model_output):
    init = tmp_path / "init.el"
    init.write_text(documented_init("--replay", model_output) + ANNOUNCE_OFFERS)
    model_output.write_text("tal_of(<|cursor|>'é')")
    file = project / "main.py"
    file.write_text("def f(count):\n    return '😀' * count\nx = t")
    load = ["--eval", NO_NATIVE_CODE, "-L", COPILOT_EL, "-l", "copilot-nes", "-l", init]
    command = ["emacs", "-nw", "-Q", *load, file]

    with Terminal(command, project, TERM="vt100", LANG="C.UTF-8", HOME=str(tmp_path)) as emacs:
        assert emacs.draws("NES")
        emacs.type(f"{TO_END}o")
        assert emacs.draws("tal_of(")
        model_output.write_text("")
        emacs.type(f"{TAB}{TO_START}{FORWARD * 6}{KILL_WORD}zipped")
        assert emacs.draws("Offered:zipped")
        emacs.type(f"{TAB}{SAVE}")
        assert emacs.draws("Wrote")

    assert file.read_text() == "def f(zipped):\n    return '😀' * zipped\nx = total_of('é')\n"
