"""What can be shown of a draft that is still being decoded, or that ends at the model's doubt."""

import re

from completion.postprocess.closing import open_in_last_line
from completion.postprocess.stop.repeat_of_entry import entries_near, entry_of
from completion.text.body import is_placeholder
from completion.text.cursor import CursorContext
from completion.text.lines import indentation
from completion.types import Suggestion

# A start that may turn out to be a chat answer, and an end that may turn out to be a loop.
_MAY_BE_CHAT = re.compile(r"\s*(?:`|(?:Sure|Certainly|Of|Here|I|The)\b)")
_MAY_STUTTER = re.compile(r"(.{1,60}?)\1{2}\Z")
_NEARBY = 12_000


def without_last_word(draft: Suggestion) -> Suggestion:
    return draft.until(len(re.sub(r"(?<!\w)\w+\Z", "", draft.text)))


def whole_words(draft: Suggestion, cursor: CursorContext) -> Suggestion:
    """Only the next token ends a word, unless the file has it and nothing longer like it."""
    word = re.split(r"\W", cursor.line_before[-80:] + draft.text[-80:])[-1]
    nearby = f"{cursor.above[-_NEARBY:]}\n{cursor.after[:_NEARBY]}"
    endings = set(re.findall(rf"{word}(?<!\w{word})(\w*)", nearby)) if word else {""}
    return draft if endings == {""} else without_last_word(draft)


def committable(draft: Suggestion, cursor: CursorContext) -> Suggestion | None:
    """The start that later text can only add to. None if a stop or clean rule may yet cut it."""
    *earlier, last = (cursor.line_before + draft.text).rstrip().split("\n")
    if earlier:
        may_repeat = last in (*earlier, *cursor.lines_above, *cursor.lines_below[:3])
    else:
        may_repeat = cursor.next_line.startswith(last)
    entries = entries_near(cursor, indentation(last))
    may_repeat = may_repeat or any(entry.startswith(entry_of(last)) for entry in entries)
    if may_repeat or _MAY_STUTTER.search(draft.text[-180:]) or _MAY_BE_CHAT.match(draft.text):
        return None
    if is_placeholder(draft.text, cursor):
        return None
    # It may be the start of `<think>`.
    draft = draft.until(len(re.sub(r"</?\Z", "", draft.text)))
    # Its closer would have to move with each word.
    opener = next(iter(open_in_last_line(draft, cursor)), None)
    if opener and draft.text[: opener.position].strip():
        return draft.until(opener.position)
    return draft.until(opener.position + len(opener.closer)) if opener else draft
