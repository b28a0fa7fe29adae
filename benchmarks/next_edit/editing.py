"""A user who makes a commit's changes, or starts a rename and finishes it by Tab."""

import asyncio
import time
from typing import Any

from benchmarks.next_edit.commits import Case
from benchmarks.next_edit.judging import is_right
from benchmarks.next_edit.renames import Rename
from benchmarks.resuming import Record
from harness.client import PATIENCE_S
from harness.editor import NEXT_EDIT_DELAY_S, Buffer, Editor, ignore_error

Json = dict[str, Any]

MOST_EDITS = 25
KEY_S, READING_S = 0.12, 1.0


async def follow_commit(editor: Editor, case: Case) -> Record:
    """The offers are judged, and never accepted."""
    buffer, steps = editor.open(case.old, case.path, case.language), []
    for hunk in case.hunks:
        buffer.replace(hunk.start, hunk.start + len(hunk.old), hunk.new)
        buffer.caret = hunk.caret
        edit, ms = await _offer(buffer)
        step = {"line": buffer.place["position"]["line"] + 1, "old": hunk.old, "new": hunk.new}
        offer = edit and _described(edit, buffer)
        is_good = bool(edit) and is_right(buffer.text, buffer.text_with_edit(edit), case.result)
        steps.append(step | {"offer": offer, "is_right": is_good, "ms": ms})
    buffer.close()
    return {"language": case.language, "steps": steps}


async def rename_by_tab(editor: Editor, rename: Rename) -> Record:
    buffer, offers = editor.open(rename.text, rename.path, rename.language), []
    await _type_new_name(buffer, rename)
    await asyncio.sleep(NEXT_EDIT_DELAY_S)
    while len(offers) < MOST_EDITS:
        edit, ms = await _offer(buffer)
        if not edit:
            break
        offers.append(_described(edit, buffer) | {"ms": ms})
        editor.client.notify("textDocument/didShowInlineEdit", {"item": edit})
        await asyncio.sleep(READING_S)
        buffer.accept_edit(edit).add_done_callback(ignore_error)
    buffer.close()
    task = {key: getattr(rename, key) for key in ("language", "kind", "old", "new")}
    lines = [rename.text.count("\n", 0, use) + 1 for use in rename.uses]
    is_finished = rename.is_finished_in(buffer.text)
    return task | {"lines_of_uses": lines, "offers": offers, "is_finished": is_finished}


async def _type_new_name(buffer: Buffer, rename: Rename) -> None:
    """Each key asks for ghost text, as in an editor. What stays of the name is not typed again."""
    if rename.new.endswith(rename.old):
        buffer.caret, keys = rename.definition, rename.new.removesuffix(rename.old)
    else:
        kept = rename.old if rename.new.startswith(rename.old) else ""
        buffer.caret = rename.definition + len(rename.old)
        keys = "\b" * (len(rename.old) - len(kept)) + rename.new.removeprefix(kept)
    buffer.client.notify("infilld/didFocus", buffer.place)
    for key in keys:
        await asyncio.sleep(KEY_S)
        if key == "\b":
            buffer.backspace()
        else:
            buffer.type(key)
        buffer.ask(invoked=False).add_done_callback(ignore_error)


async def _offer(buffer: Buffer) -> tuple[Json | None, float]:
    started = time.perf_counter()
    reply = await asyncio.wait_for(buffer.ask_next_edit(), PATIENCE_S)
    return next(iter(reply["edits"]), None), round(1000 * (time.perf_counter() - started), 1)


def _described(edit: Json, buffer: Buffer) -> Record:
    """As whole lines, for whoever reads the records."""
    start, end = (buffer.offset(edit["range"][side]) for side in ("start", "end"))
    lead, rest = buffer.text[:start].rpartition("\n")[2], buffer.text[end:].partition("\n")[0]
    old, new = (lead + text + rest for text in (buffer.text[start:end], edit["text"]))
    return {"line": edit["range"]["start"]["line"] + 1, "old": old, "new": new}
