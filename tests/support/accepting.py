"""Completing a document whose cursor is drawn as `‸`, with a model that says what it is told."""

import asyncio
import math

from backends.interface import Finish, ModelInfo, Piece, Rendering, Text, Usage
from backends.replay import QWEN_MARKERS
from completion.text.cursor import CursorContext
from completion.text.lines import with_lf
from harness.completer import Completer
from harness.options import OPTIONS

CURSOR = "‸"


class ScriptedBackend:
    """Streams `pieces`, then finishes. At an `asyncio.Event` among them, it waits."""

    def __init__(self, pieces=(), finish="stop", markers=QWEN_MARKERS, name="scripted"):
        self.pieces, self.finish = pieces, finish
        self.model = ModelInfo("scripted", name, "none", 8192, tuple(markers))
        self.requests = []
        self.is_generating = False

    async def describe(self):
        return self.model

    async def count(self, texts):
        return [tokens_in(text) for text in texts]

    async def uncached_tokens(self, requests):
        return [0] * len(requests)

    async def render(self, request):
        segments = (*request.segments, request.typed)
        return Rendering((), tuple(s.text if isinstance(s, Text) else s for s in segments))

    async def generate(self, request):
        self.requests.append(request)
        self.is_generating = True
        try:
            yield Usage()
            for piece in self.pieces:
                if isinstance(piece, asyncio.Event):
                    await piece.wait()
                else:
                    yield Piece(piece)
            yield Finish(self.finish)
        finally:
            self.is_generating = False


class Unhurried(ScriptedBackend):
    """In its script, `¦` ends a token, and `?` starts one that it doubts."""

    def __init__(self, script):
        super().__init__(script.split("¦"))

    async def generate(self, request):
        self.requests.append(request)
        for piece in self.pieces:
            yield Piece(piece.lstrip("?").encode(), math.log(0.1 if piece[0] == "?" else 0.99))
            for _ in range(9):
                await asyncio.sleep(0)
        yield Finish("stop")


def tokens_in(text):
    return (len(text) + 2) // 3


def cursor_in(document, language="python", path="example"):
    before, after = document.split(CURSOR)
    return CursorContext.in_text(before + after, len(before), path, language)


def completer_on(backend, **options):
    return Completer(backend, OPTIONS, **options)


def accepted(document, suggestion):
    """The document with the suggestion in it, and `‸` where a caret marker put the caret."""
    if suggestion is None:
        return None
    before, after = with_lf(document).split(CURSOR)
    text = suggestion.text
    if suggestion.caret is not None:
        text = text[: suggestion.caret] + CURSOR + text[suggestion.caret :]
    return before + text + after[suggestion.replaces :]


def accept(document, *, model_says, language="python", finish="stop", invoked=True, **options):
    """None if nothing is suggested. `model_says` is a text, or its pieces of bytes."""
    pieces = [model_says.encode()] if isinstance(model_says, str) else model_says
    completer = completer_on(ScriptedBackend(pieces, finish), **options)
    answer = asyncio.run(completer.complete(cursor_in(document, language), invoked=invoked))
    return accepted(document, answer.suggestion)
