"""Our own time in large documents, and what refusing too large a one costs. It needs no model."""

import asyncio
import random
import re
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

from benchmarks.common import peak_mb, print_table
from benchmarks.corpus import PACKAGES
from harness.editor import Buffer
from harness.running import private_engine, window

_ROUNDS = 60
_TYPED = "const found = find("
_MODEL_SAYS = "queries, <|cursor|>key)\n<|file_sep|>"


def documents() -> dict[str, str]:
    """The same code in each, so that only the size differs."""
    code = "\n".join(path.read_text() for path in PACKAGES[1].sources())
    code = code[: code.rindex("\n\n", 0, 49_996)] + "\n}\n\n"
    minified = " ".join(re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", code).split())

    def repeated(text: str, length: int) -> str:
        return (text * (length // len(text) + 1))[:length]

    return {
        "50 KB": code,
        "5 MB": repeated(code, 5_000_000),
        "5 MB, CRLF and emoji": repeated(f"// 😀\n{code}".replace("\n", "\r\n"), 5_000_000),
        "One line of 2 MB": repeated(minified, 2_000_000),
    }


async def timed_request(buffer: Buffer, place: dict[str, int], key: str, *, invoked: bool) -> float:
    """From sending the key to the reply. `Buffer` itself is too slow for such a text."""
    client, document = buffer.client, {"uri": buffer.uri, "version": 2}
    change = {"range": {"start": dict(place), "end": dict(place)}, "text": key}
    place["character"] += len(key)
    params = {"textDocument": document, "position": place, "context": {"triggerKind": 2 - invoked}}
    started = time.perf_counter()
    client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
    await client.request("textDocument/inlineCompletion", params)
    elapsed_ms = 1000 * (time.perf_counter() - started)
    await buffer.editor.until(busy=False)
    client.received.clear()
    return elapsed_ms


async def visit(buffer: Buffer, rng: random.Random) -> tuple[float, list[float], float]:
    """Jumps to a statement's end, types there, and asks by hand."""
    ends = re.compile(r"\)(?=\r?\n| [a-z])")
    offset = ends.search(buffer.text, rng.randrange(len(buffer.text) - 5000)).end()
    place = buffer.position(offset)
    first = await timed_request(buffer, place, ";", invoked=False)
    keys = [await timed_request(buffer, place, key, invoked=False) for key in _TYPED]
    invoked = await timed_request(buffer, place, "", invoked=True)
    buffer.text = f"{buffer.text[:offset]};{_TYPED}{buffer.text[offset:]}"
    buffer.replace(offset, offset + 1 + len(_TYPED), "")
    await buffer.editor.status()
    return first, keys, invoked


async def own_time(root: Path, output: Path) -> None:
    """Each document is alone in its server, and they take turns."""
    async with AsyncExitStack() as windows:
        buffers = {}
        for name, text in documents().items():
            opened = window(root, "--replay", output, debounce_ms=0)
            buffers[name] = (await windows.enter_async_context(opened)).open(
                text, "a.ts", "typescript"
            )
        rng, visits = random.Random(1), {name: [] for name in buffers}
        for _ in range(_ROUNDS):
            for name, buffer in buffers.items():
                visits[name].append(await visit(buffer, rng))
    medians = {}
    for name, made in visits.items():
        firsts, keys, invoked = zip(*made, strict=True)
        medians[name] = median(ms for each in keys for ms in each), median(firsts), median(invoked)
    rows = [
        (
            name,
            *(
                f"{ms:.1f} ({ms / base:.1f}x)"
                for ms, base in zip(row, medians["50 KB"], strict=True)
            ),
        )
        for name, row in medians.items()
    ]
    print_table(("Document", "A key, ms", "After a jump", "Invoked"), rows)


async def median_key(buffer: Buffer, place: dict[str, int]) -> str:
    return (
        f"{median([await timed_request(buffer, place, key, invoked=False) for key in _TYPED]):.1f}"
    )


async def growth(root: Path, output: Path) -> None:
    """Texts in which a key's cost could grow faster than the text."""
    rows = []
    async with window(root, "--replay", output, debounce_ms=0) as editor:
        for name, unit in (("in one line", "("), ("one to a line", "(\n")):
            for count in (750, 7500):
                buffer = editor.open(unit * count, f"{len(rows)}.py")
                place = buffer.position(len(buffer.text))
                rows.append((f"{count} unclosed brackets, {name}", await median_key(buffer, place)))
        for count in (200, 2000):
            uris = [f"cell:{count}-{n}" for n in range(count)]
            cells = [
                {"uri": uri, "languageId": "python", "version": 1, "text": "a"} for uri in uris
            ]
            notebook = {
                "uri": (root / f"{count}.ipynb").as_uri(),
                "version": 1,
                "notebookType": "jupyter-notebook",
                "cells": [{"kind": 2, "document": uri} for uri in uris],
            }
            opened = {"notebookDocument": notebook, "cellTextDocuments": cells}
            editor.client.notify("notebookDocument/didOpen", opened)
            buffer.uri = uris[count // 2]
            place = {"line": 0, "character": 1}
            rows.append((f"A notebook of {count} cells", await median_key(buffer, place)))
    print_table(("Document", "A key, ms"), rows)


async def opening(root: Path, output: Path, megabytes: int) -> tuple[object, ...]:
    async with window(root, "--replay", output) as editor:
        buffer = editor.open("‸" + f"x = {'1' * 59}\n" * (megabytes << 14))
        started = time.perf_counter()
        await buffer.ask(invoked=False, position={"line": 0, "character": 99})
        seconds, pid = time.perf_counter() - started, editor.client.process.pid
        outcome = "refused" if "limit" in (await editor.status())["message"] else "served"
        return f"{megabytes} MB", outcome, f"{seconds:.1f}", f"{peak_mb(pid):.0f}"


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, output = Path(folder), Path(folder, "output.txt")
        output.write_text(_MODEL_SAYS)
        async with private_engine():
            await own_time(root, output)
            await growth(root, output)
            rows = [await opening(root, output, megabytes) for megabytes in (5, 64, 120, 400)]
    print_table(("Document", "Is", "From opening to the answer, s", "Peak memory, MB"), rows)


asyncio.run(main())
