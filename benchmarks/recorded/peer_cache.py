"""llama.vim's cache of answers, and what it shows of them."""

from collections import OrderedDict
from typing import NamedTuple

_ANSWERS, _TYPED_THROUGH, _SUFFIX_LINES = 250, 128, 64


class Place(NamedTuple):
    before: str
    after: str

    @classmethod
    def at(cls, text: str, caret: int) -> "Place":
        """A blank line is asked about from its start, so the model writes the indent."""
        start, end = text.rfind("\n", 0, caret) + 1, f"{text}\n".index("\n", caret)
        if text[start:end].strip():
            start = end = caret
        lines = text[end:].split("\n", _SUFFIX_LINES + 1)
        return cls(text[:start], "\n".join(lines[: _SUFFIX_LINES + 1]))

    @property
    def rest_of_line(self) -> str:
        return self.after.partition("\n")[0]


class AnswerCache:
    def __init__(self) -> None:
        self._answers: OrderedDict[Place, str] = OrderedDict()

    def __contains__(self, place: Place) -> bool:
        return place in self._answers

    def put(self, place: Place, answer: str) -> None:
        self._answers[place] = answer
        if len(self._answers) > _ANSWERS:
            self._answers.popitem(last=False)

    def get(self, place: Place) -> str:
        """The answer for this place, else the longest rest of one that is being typed through."""
        if place in self._answers:
            self._answers.move_to_end(place)
            return self._answers[place]
        rests = [""]
        for origin, answer in self._answers.items():
            count = len(place.before) - len(origin.before)
            is_near = 0 < count <= _TYPED_THROUGH and origin.after == place.after
            if is_near and place.before == origin.before + answer[:count]:
                rests.append(answer[count:])
        return max(rests, key=len)


def worth_showing(answer: str, place: Place) -> str:
    """Empty if the answer only repeats what follows the caret."""
    answer = answer.rstrip("\n")
    first, *more = answer.split("\n")
    rest_of_line, *below = place.after.split("\n")
    if not answer.strip() or answer == rest_of_line or (not first and more == below[: len(more)]):
        return ""
    whole = place.before.rpartition("\n")[2] + answer
    while below and not below[0].strip():
        del below[0]
    repeats = "\n".join(below[: len(more) + 1])
    return "" if whole == repeats or (len(more) == 1 and repeats.startswith(whole)) else answer
