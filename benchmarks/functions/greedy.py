"""The baseline: the model's own completion of a HumanEval problem, with none of our rules."""

import re
from contextlib import aclosing

from backends.interface import Backend, Piece, Request, Text
from benchmarks.accuracy.tasks import Task
from benchmarks.functions.judging import head_of
from harness.backend import qwen_request

PROMPTS = ("continuation", "fim")
_MAX_TOKENS = 384
_TOP_LEVEL = re.compile(rb"^\S", re.MULTILINE)


async def greedy_body(backend: Backend, task: Task, prompt: str) -> str:
    """From the start of the line, since the model's tokens join the indentation to a word."""
    if prompt == "fim":
        request = qwen_request(head_of(task), task.after, max_tokens=_MAX_TOKENS)
    else:
        request = Request((Text(head_of(task), 10**5),), Text("", 0), "here", _MAX_TOKENS)
    written = b""
    async with aclosing(backend.generate(request)) as events:
        async for event in events:
            written += event.data if isinstance(event, Piece) else b""
            if end := _TOP_LEVEL.search(written):
                written = written[: end.start()]
                break
    return written.decode(errors="replace")
