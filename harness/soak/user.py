"""One window's random work, and the checks on what it is answered."""

import asyncio
import random
import re
from collections import Counter
from pathlib import Path

from completion.text.lines import with_lf
from harness.client import PATIENCE_S, ReplyError
from harness.editor import Buffer, Editor

_KEYS = (
    *"abcdefxyz_ ()[]{}\"':.,=\t\fé漢😀",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "    ",
    "return ",
    "def f(",
)
# So that a prompt has room for the whole document.
_LONGEST = 400
_DOCUMENTS = 3
_CANCELLED = -32800
_MARKER = re.compile(r"<\|(?:cur|fil|fim|im_|end|rep)|tool_call>")
_FRAME = re.compile(
    r"⟦<\|fim_prefix\|>⟧(.*)⟦<\|fim_suffix\|>⟧(.*)⟦<\|fim_middle\|>⟧(.*)", re.DOTALL
)

FAULTS = UNANSWERED, FAILED, OUT_OF_STEP, LEAKED, CROSSED = (
    "Requests unanswered",
    "Requests that failed",
    "Documents out of step",
    "Markers leaked",
    "Probes with another's answer, or any but their own",
)


class User:
    def __init__(self, editor: Editor, rng: random.Random, counts: Counter[str]) -> None:
        self.editor = editor
        self._rng = rng
        self._counts = counts
        self._buffers = [editor.open("", f"file{number}.py") for number in range(_DOCUMENTS)]
        self._buffer = self._buffers[0]
        self._pending: set[asyncio.Future] = set()
        self._probe: Buffer
        self.own_answer: object = None

    async def learn_probe(self, folder: Path) -> None:
        """A document in a project of its own, so that its prompt and its answer never change."""
        folder.mkdir()
        (folder / ".infilld.toml").write_text("cross_file = false")
        while not self.own_answer:
            text = f"name = {self._rng.random()}\n" * 8 + "value = ‸\n"
            self._probe = self.editor.open(text, (folder / "probe.py").as_uri())
            self.own_answer = await self._probed()

    async def act(self) -> None:
        actions = {self._type: 42, self._edit: 10, self._switch: 2, self._reopen: 0.5}
        actions |= {self._ask: 31.5, self._cancel: 10, self._check_text: 2, self._check_probe: 2}
        await self._rng.choices(list(actions), list(actions.values()))[0]()
        await self.editor.client.process.stdin.drain()
        self.editor.client.received.clear()

    async def settle(self) -> None:
        if self._pending:
            _, unanswered = await asyncio.wait(self._pending, timeout=PATIENCE_S)
            self._counts[UNANSWERED] += len(unanswered)
            self._pending.clear()

    async def _type(self) -> None:
        self._replace(self._buffer.caret, self._buffer.caret, self._rng.choice(_KEYS))

    async def _edit(self) -> None:
        rng = self._rng
        start = rng.randint(0, len(self._buffer.text))
        pasted = "".join(rng.choices(_KEYS, k=rng.randrange(12)))
        self._replace(start, start + rng.randrange(12), pasted)

    def _replace(self, start: int, end: int, new: str) -> None:
        text = self._buffer.text
        if len(text) > _LONGEST:
            start, end = 0, _LONGEST // 2
        self._buffer.replace(self._snapped(start), self._snapped(end), new)
        self._buffer.caret = self._snapped(self._buffer.caret)
        self._counts["Edits"] += 1

    def _snapped(self, offset: int) -> int:
        """No position lies inside a CRLF."""
        text = self._buffer.text
        return min(offset + (text[offset - 1 : offset + 1] == "\r\n"), len(text))

    async def _switch(self) -> None:
        self._buffer = self._rng.choice(self._buffers)
        self.editor.client.notify("infilld/didFocus", self._buffer.place)

    async def _reopen(self) -> None:
        old, name = self._buffer, f"file{self._rng.getrandbits(32)}.py"
        old.close()
        self._buffer = self._buffers[self._buffers.index(old)] = self.editor.open(old.text, name)

    async def _ask(self) -> None:
        reply = self._tracked(self._buffer.ask(invoked=self._rng.random() < 0.2))
        # Some are waited for. The rest are left at any stage, for the next action to overtake.
        is_patient = self._rng.random() < 0.4
        await asyncio.wait([reply], timeout=PATIENCE_S if is_patient else self._rng.random() / 200)

    async def _cancel(self) -> None:
        reply = self._tracked(self._buffer.ask(invoked=False))
        await asyncio.sleep(self._rng.random() / 500)
        self.editor.client.notify("$/cancelRequest", {"id": reply.id})
        self._counts["Cancels"] += 1

    async def _check_text(self) -> None:
        """At a document's end, the prompt shows all of the server's copy."""
        buffer = self._buffer
        buffer.caret = len(buffer.text)
        if not await self._result(buffer.ask()):
            return
        if prompt := await self._result(self.editor.client.request("infilld/lastPrompt")):
            prefix, suffix, typed = _FRAME.search(prompt["text"]).groups()
            self._counts["Documents compared"] += 1
            self._counts[OUT_OF_STEP] += prefix + typed + suffix != with_lf(buffer.text)

    async def _check_probe(self) -> None:
        # There is no answer if the engine was killed in the middle of it.
        if answer := await self._probed():
            self._counts["Probes compared"] += 1
            self._counts[CROSSED] += answer != self.own_answer

    async def _probed(self) -> object:
        items = await self._result(self._probe.ask())
        return items and items[0]["insertText"]

    async def _result(self, reply: asyncio.Future) -> object:
        await asyncio.wait([self._tracked(reply)], timeout=PATIENCE_S)
        return reply.result() if reply.done() and not reply.exception() else None

    def _tracked(self, reply: asyncio.Future) -> asyncio.Future:
        self._counts["Requests"] += 1
        self._pending.add(reply)
        reply.add_done_callback(self._inspect)
        return reply

    def _inspect(self, reply: asyncio.Future) -> None:
        self._pending.discard(reply)
        match reply.exception():
            case ReplyError(code=code):
                self._counts["Requests overtaken" if code == _CANCELLED else FAILED] += 1
            case Exception():
                self._counts[UNANSWERED] += 1
            case None if isinstance(reply.result(), list):
                for item in reply.result():
                    self._counts["Suggestions"] += 1
                    self._counts["Suggestions with a caret"] += "command" in item
                    self._counts[LEAKED] += bool(_MARKER.search(item["insertText"]))
