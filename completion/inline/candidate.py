"""One run of the model's stream through the stop rules, with how sure the model was."""

import asyncio
import math
from contextlib import aclosing
from dataclasses import dataclass

from backends.interface import Piece
from completion.inline.generation import Generation
from completion.postprocess.output import Output

# The model had no real second choice at a token that it gave more than this.
_CERTAIN = 0.8


@dataclass(frozen=True)
class Fork:
    """Another way to go on: after the pieces `lead`, anything but `avoided`."""

    lead: tuple[Piece, ...]
    avoided: bytes


class Candidate:
    def __init__(self, output: Output, min_confidence: float) -> None:
        self.output = output
        self.pieces: list[Piece] = []
        # The probability of all the pieces together.
        self.confidence = 1.0
        self._min_confidence = min_confidence

    def take(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self.confidence *= math.exp(piece.logprob)
        if self.confidence < self._min_confidence:
            self.output.end("unsure")
        else:
            self.output.feed(piece.data)

    async def run(self, stream: Generation, skipped_bytes: int, deadline: float | None) -> None:
        output = self.output
        try:
            async with (
                asyncio.timeout(None) as limit,
                aclosing(stream.read(skipped_bytes)) as events,
            ):
                async for event in events:
                    if isinstance(event, Piece):
                        self.take(event)
                    else:
                        output.end(event.reason)
                    if output.is_over:
                        break
                    if output.has_whole_line:
                        limit.reschedule(deadline)
        except TimeoutError:
            output.end("time")
        # Lets the backend hear of the stop before the parsing that follows holds up the loop.
        await asyncio.sleep(0)

    def forks(self) -> list[Fork]:
        """At the first line's uncertain tokens, the least certain first."""
        forks, written = [], b""
        for index, piece in enumerate(self.pieces):
            if b"\n" in written.lstrip():
                break
            if piece.logprob < math.log(_CERTAIN) and written.isascii() and b"<|" not in written:
                forks.append((piece.logprob, Fork(tuple(self.pieces[:index]), piece.data)))
            written += piece.data
        return [fork for _, fork in sorted(forks, key=lambda pair: pair[0])]
