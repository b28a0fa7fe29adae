"""What the programmer went on to type from a key on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.recorded.traces import Edit


@dataclass(frozen=True)
class Truth:
    text: str = ""
    # For each typed key that is part of the text: its number, and where in the text it ends.
    key_ends: dict[int, int] = field(default_factory=dict)


def truth_of(edits: Sequence[Edit], first: int) -> Truth:
    """Follows the edits at the end of the new text, so a typo that was put right is not in it.

    If all of the text was deleted again, it is the longest that the text had been.
    """
    origin = edits[first].caret_before
    truth = longest = Truth()
    for number in range(first, len(edits)):
        edit = edits[number]
        patch, *others = edit.patches
        kept = patch.start + edit.repeated - origin
        if others or kept < 0 or patch.end != origin + len(truth.text):
            break
        text = truth.text[:kept] + (edit.typed or patch.inserted[edit.repeated :])
        key_ends = {key: end for key, end in truth.key_ends.items() if end <= kept}
        if edit.typed:
            key_ends[number] = len(text)
        truth = Truth(text, key_ends)
        longest = max(longest, truth, key=lambda candidate: len(candidate.text))
    return truth if truth.text else longest
