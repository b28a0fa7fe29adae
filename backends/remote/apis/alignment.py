"""Pairs a stream's text with its scored tokens.

The text is what the model wrote, but it lacks the control tokens, and comes late if a server holds
it back for a stop string. The tokens come at once, but in spellings that differ among servers.
"""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from backends.remote.api import ServerToken
from backends.remote.apis.logprobs import TokenLogprob, token_of

# Spellings agree on visible ASCII. Spaces may be `Ġ`, `▁` or lost, and other characters in parts.
_SURE = re.compile("[!-~]")
_ESCAPED_BYTES = re.compile(r"^bytes:|\\x[89a-f][0-9a-f]|<0x[0-9A-F]{2}>")
_LIKE_A_MARKER = re.compile(r"<[^<>\s]+>")


class Alignment:
    def __init__(self, markers: Collection[str]) -> None:
        self._markers = markers
        self._text = ""
        self._steps: deque[TokenLogprob] = deque()
        # Steps whose text cannot be told from that of the next.
        self._carried: list[TokenLogprob] = []

    def feed(self, text: str, steps: Iterable[TokenLogprob]) -> Iterator[ServerToken]:
        """The tokens that are whole by now."""
        self._text += text
        self._steps += steps
        while self._steps and not self._is_control(self._steps[0]):
            token = self._steps[0].token
            sure = _sure_part(_ESCAPED_BYTES.sub("", token))
            if token and self._text.startswith(token):
                yield from self._take(len(token), 1)
            elif token and token.startswith(self._text):
                return
            elif not sure:
                self._carried.append(self._steps.popleft())
            elif _sure_part(self._text).startswith(sure):
                *_, last = islice(_SURE.finditer(self._text), len(sure))
                yield from self._take(last.end(), 1)
            elif sure.startswith(_sure_part(self._text)):
                return
            elif _LIKE_A_MARKER.fullmatch(token):
                break
            else:
                yield from self._take(len(self._text), self._steps_before_control())
        # Where the text of carried steps ends shows only at the next sure character.
        following = _SURE.search(self._text)
        if self._carried and not following:
            return
        if not self._steps:
            yield from self._take(len(self._text), 0)
            return
        if self._carried and following:
            yield from self._take(following.start(), 0)
        self._text = ""
        self._steps.clear()
        yield ServerToken("")

    def flush(self) -> Iterator[ServerToken]:
        """The text that is left at the end. A stop string may have cut its token."""
        yield from self._take(len(self._text), min(self._steps_before_control(), 1))

    def _is_control(self, step: TokenLogprob) -> bool:
        return step.is_control or step.token in self._markers

    def _steps_before_control(self) -> int:
        places = (index for index, step in enumerate(self._steps) if self._is_control(step))
        return next(places, len(self._steps))

    def _take(self, length: int, step_count: int) -> Iterator[ServerToken]:
        text, self._text = self._text[:length], self._text[length:]
        self._carried += [self._steps.popleft() for _ in range(step_count)]
        if text:
            steps, self._carried = self._carried, []
            yield token_of(text, steps)


def _sure_part(text: str) -> str:
    return "".join(_SURE.findall(text))
