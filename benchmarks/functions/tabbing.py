"""A user who waits for each suggestion to stop growing, and then presses Tab."""

import asyncio
import re
import time
from typing import Any

from benchmarks.accuracy.tasks import Task
from benchmarks.functions.judging import has_ended, head_of
from benchmarks.functions.tasks import indent_of
from harness.client import PATIENCE_S
from harness.editor import CARET, Buffer, Editor

Json = dict[str, Any]

MOST_TABS = 15
_AT_LINE_END = re.compile(rf"\S *{CARET} *$", re.MULTILINE)
_OPENS = re.compile(r"[:{(\[]$|\bdo(?: \|.*\|)?$")
_OPENS_IN_RUBY = re.compile(r"\s*(?:if|unless|elsif|else|while|until|when|begin|rescue|ensure)\b")
_LEAVES_IN_PYTHON = re.compile(r"\s*(?:return|raise|pass|break|continue)\b")


async def write_by_tab(editor: Editor, task: Task, *, is_patient: bool) -> Json:
    """Gives the last `body`, and `asks`: what was there at each request, and what was shown."""
    buffer = editor.open(task.before + CARET + task.after, task.path, task.language)
    editor.client.notify("infilld/didFocus", buffer.place)
    if is_patient:
        await editor.until(busy=False)
    asks, tabs, reason = [], 0, None
    while tabs < MOST_TABS:
        body = _gap(task, buffer.drawn)
        seems_ended = has_ended(task, body)
        # A `return` that was cut short at a doubt also looks like the end.
        if seems_ended and reason == "stop":
            break
        stages, cost = await _watch(buffer, is_patient)
        shown = [
            {"s": round(seconds, 3), "body": item and _gap(task, buffer.text_with(item))}
            for seconds, item in stages
        ]
        item, reason = stages[-1][1], cost.get("finish_reason")
        is_taken = bool(item) and (not seems_ended or _adds_to_line(body, shown[-1]["body"]))
        asks.append({"before": body, "shown": shown, "is_taken": is_taken, "last_request": cost})
        if is_taken:
            await buffer.accept(item)
            tabs += 1
        elif not seems_ended and _AT_LINE_END.search(body):
            buffer.type("\n" + indent_after(body.partition(CARET)[0].rpartition("\n")[2], task))
        else:
            break
    buffer.close()
    return {"body": _gap(task, buffer.drawn), "tabs": tabs, "asks": asks}


def _adds_to_line(body: str, suggested: str) -> bool:
    row = body.partition(CARET)[0].count("\n")
    return body.replace(CARET, "").split("\n")[row] != suggested.split("\n")[row]


def indent_after(line: str, task: Task) -> str:
    """As an editor indents on Enter."""
    indents = re.findall(r"^[ \t]+(?=[^\s*])", task.before + task.truth, re.MULTILINE)
    indent, step = indent_of(line), min(indents, key=len)
    if _OPENS.search(line.rstrip()) or (task.language == "ruby" and _OPENS_IN_RUBY.match(line)):
        return indent + step
    if task.language == "python" and _LEAVES_IN_PYTHON.match(line):
        return indent.removesuffix(step)
    return indent


def _gap(task: Task, text: str) -> str:
    return text[len(head_of(task)) : len(text) - len(task.after)]


async def _watch(buffer: Buffer, is_patient: bool) -> tuple[list[tuple[float, Json | None]], Json]:
    """Asks. Gives each item that was on screen with its time, and the status's `last_request`."""
    stages, started, request = [], time.perf_counter(), buffer.ask(invoked=False)

    def receive(message: Json) -> None:
        if message.get("method") == "infilld/didUpdateSuggestion":
            if message["params"]["textDocument"]["version"] != buffer.version:
                return
            items = message["params"]["items"]
        elif "result" in message and message["id"] == request.id:
            items = message["result"]
        else:
            return
        stages.append((time.perf_counter() - started, items[0] if items else None))

    buffer.client.listeners.append(receive)
    async with asyncio.timeout(PATIENCE_S):
        await request
        while _is_growing(status := await buffer.editor.status(), is_patient):
            await asyncio.sleep(0.1)
        # The last update may be on its way behind the status that tells of its end.
        await buffer.editor.status()
    buffer.client.listeners.remove(receive)
    if status["state"] != "ready":
        raise SystemExit(f"infilld has no model: {status['message']}")
    return stages, status["last_request"] or {}


def _is_growing(status: Json, is_patient: bool) -> bool:
    """The server is also busy with prefill, after the suggestion has ended."""
    reason = (status["last_request"] or {}).get("finish_reason")
    return status["busy"] and (is_patient or reason == "time")
