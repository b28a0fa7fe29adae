import asyncio
import random
from itertools import count

import pytest

from benchmarks.accuracy.tasks import Task
from benchmarks.functions.judging import has_ended, is_finished, verdict
from benchmarks.functions.report import scored
from benchmarks.functions.tabbing import write_by_tab
from benchmarks.functions.tasks import real_bodies
from harness.editor import Editor


def task(language, before, after, truth, test=""):
    return Task("task", None, "file", language, before, after, truth, False, test)


PYTHON = task("python", 'def f(x):\n    """Doc."""\n    ', "\n", "return x", "assert f(2) == 4")
GO = task("go", "package p\nfunc f(x int) int {\n\t", "\n}\n", "return x")
OPEN_GO = task("go", GO.before, "\n\nfunc g() {}\n", "return x\n}")
VOID = task("typescript", "function f(x) {\n  ", "\n}\n", "g(x)")
RUST = task("rust", "fn f(x: u8) -> u8 {\n    ", "\n}\n", "x")
RUBY = task("ruby", "class A\n  def f(x)\n    ", "\nend\n", "x\n  end")


@pytest.mark.parametrize(
    ("task", "before", "after", "expected"),
    [
        (GO, "\t‸", "\tif x > 0 {\n\t}", "sound"),
        (GO, "\t‸", "\tif x > 0 {", "left open"),
        (GO, "\tif x > 0 {‸", "\tif x > 0 {\n\t\tx++", "sound"),
        (GO, "\t‸", "\treturn x\n}", "broken"),
        (GO, "\tg(x,‸", "\tg(x, 1,", None),
        (OPEN_GO, "\t‸", "\tx++", "sound"),
        (OPEN_GO, "\t‸", "\tfor {", "left open"),
        (RUBY, "    ‸", "    x.each do |y|", "left open"),
        (RUBY, "    ‸", "    x\n  end", "sound"),
        (PYTHON, "    ‸", "    if x:", "left open"),
        (PYTHON, "    ‸", "    return (x", "broken"),
    ],
)
def test_a_tab_answers_only_for_what_it_opened(task, before, after, expected):
    assert verdict(task, before, after) == expected


@pytest.mark.parametrize(
    ("task", "body", "ended", "finished"),
    [
        (PYTHON, "    ‸", False, False),
        (PYTHON, "    return x‸", True, True),
        (PYTHON, "    if x:\n        return x‸", False, False),
        (PYTHON, "    if x:\n        return x\n    else:\n        return 0‸", True, True),
        (GO, "\tx++‸", False, False),
        (GO, "\tfor {\n\t\t‸\n\t}\n\treturn x", False, False),
        (OPEN_GO, "\treturn x‸", False, False),
        (OPEN_GO, "\treturn x\n}‸", True, True),
        (VOID, "  ‸", False, False),
        (VOID, "  g(x)‸", False, True),
        (RUST, "    g(x);‸", False, False),
        (RUST, "    g(x)‸", True, True),
        (RUBY, "    x\n  end‸", True, True),
    ],
)
def test_tells_the_end_of_a_function(task, body, ended, finished):
    assert (has_ended(task, body), is_finished(task, body)) == (ended, finished)


def test_cuts_only_described_bodies_and_every_other_closer(tmp_path):
    body = "{\n\ta()\n\tb()\n\tc()\n}\n"
    for number in range(8):
        text = f"package p\n\nfunc g() {body}\n// Calls a, then the rest.\nfunc f() {body}"
        (tmp_path / f"{number}.go").write_text(text)
    closed, unclosed, *_ = real_bodies([tmp_path], "go", "report", random.Random(1))
    assert closed.before.endswith("func f() {\n\t")
    assert (closed.after, unclosed.after) == ("\n}\n", "\n")
    assert unclosed.before + unclosed.truth + unclosed.after == text


class ScriptedServer:
    """Each request gets the next list of texts: the reply, and then its updates."""

    def __init__(self, *script):
        self.script, self.listeners, self.ids, self.version = list(script), [], count(), 1

    def notify(self, method, params):
        self.version = params["textDocument"].get("version", self.version)

    def request(self, method, params=None):
        reply = asyncio.Future()
        reply.id = next(self.ids)
        if method == "infilld/status":
            cost = {"finish_reason": "stop"}
            reply.set_result({"state": "ready", "busy": True, "last_request": cost})
        else:
            asyncio.get_running_loop().call_soon(self.answer, reply, params["position"])
        return reply

    def answer(self, reply, position):
        span = {"start": position, "end": position}
        first, *later = (
            [{"insertText": text, "range": span}] if text else [] for text in self.script.pop(0)
        )
        (listener,) = self.listeners
        listener({"id": reply.id, "result": first})
        for items in later:
            update = {"textDocument": {"version": self.version}, "items": items}
            listener({"method": "infilld/didUpdateSuggestion", "params": update})
        reply.set_result(first)


async def test_accepts_the_grown_text_and_presses_enter_when_nothing_comes(tmp_path):
    server = ScriptedServer(["if x:", "if x:\n        return 2 * x"], [""], ["return 0"])
    record = await write_by_tab(Editor(server, tmp_path), PYTHON, is_patient=False)
    record = scored(PYTHON, record)
    assert record["body"] == "    if x:\n        return 2 * x\n    return 0‸"
    assert (record["tabs"], record["passes"]) == (2, True)
    assert (record["accepted"], record["stages"]) == (["sound", "sound"], ["left open"])


async def test_gives_up_after_one_enter(tmp_path):
    server = ScriptedServer(["y = x"], [""], [""])
    record = await write_by_tab(Editor(server, tmp_path), PYTHON, is_patient=False)
    record = scored(PYTHON, record)
    assert (record["tabs"], record["passes"], record["is_finished"]) == (1, False, False)
