"""Token healing: typed text usually ends inside a token, so the model retypes its last word.

`retur` is ` ret` + `ur`, and no likely token follows `ur`. With both taken off, and only tokens
that agree with ` retur` allowed, the model picks ` return`.
"""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from backends.local.llama.vocabulary import Vocabulary

MAX_HEALED_TOKENS = 6

# A word with the character before it, a run of white space, or a run of punctuation.
_LAST_WORD = re.compile(rb"(?:[^\w\x80-\xff]?[\w\x80-\xff]+|\s+|[^\w\s\x80-\xff]+)\Z")


def tokens_to_heal(typed: list[int], vocabulary: Vocabulary) -> list[int]:
    """The tokens at the end of `typed` that overlap its last word."""
    tail = typed[-MAX_HEALED_TOKENS:]
    word = _LAST_WORD.search(vocabulary.spell(tail))
    uncovered = len(word.group()) if word else 0
    start = len(tail)
    while uncovered > 0 and start and vocabulary.data[tail[start - 1]]:
        start -= 1
        uncovered -= len(vocabulary.data[tail[start]])
    return tail[start:]


def agreeing_tokens(
    pending: bytes, vocabulary: Vocabulary, stops: Collection[int]
) -> NDArray[np.int32]:
    """The tokens that spell a start of `pending`, or all of it and more. No control token."""
    groups = [vocabulary.starting_with(pending)]
    groups += [vocabulary.spelled(pending[:length]) for length in range(2, len(pending))]
    # Tokenizers join a single space to the word after it, so a model that wrote the space alone
    # would be expecting a number, and be forced into a spelling that it has never seen.
    starts_word = pending.startswith(b" ") and pending[1:2].isalpha() and any(map(len, groups))
    if len(pending) > 1 and not starts_word:
        groups.append(vocabulary.spelled(pending[:1]))
    allowed = np.concatenate(groups)
    return allowed[~np.isin(allowed, list(stops))]
