"""Steering: tokens that spell a name which does not exist lose some of their score."""

from collections.abc import Sequence

import numpy as np

from backends.interface import Names
from backends.local.llama.native import Scores
from backends.local.llama.vocabulary import Vocabulary
from backends.steering import is_near, judge

# Tokens this far below the winner change neither the choice nor, by much, its probability.
_MARGIN = 4.0
_MOST_JUDGED = 2000


def steered(scores: Scores, text: str, steering: Sequence[Names], vocabulary: Vocabulary) -> Scores:
    """Only a real name can gain on the model's choice, and never a control token."""
    if not is_near(text, steering):
        return scores
    weight = max(each.weight for each in steering)
    close = np.flatnonzero(scores > scores.max() - weight - _MARGIN)
    result, best, choices_penalty = np.full_like(scores, -np.inf), -np.inf, None
    for token in close[np.argsort(-scores[close], kind="stable")][:_MOST_JUDGED]:
        if scores[token] < best - _MARGIN:
            break
        data = vocabulary.data[token]
        verdict = judge(text, data.decode(errors="replace"), steering, is_end=not data)
        if choices_penalty is None:
            choices_penalty = verdict.penalty
        is_spared = verdict.is_on_track and data
        result[token] = scores[token] - (0 if is_spared else verdict.penalty or choices_penalty)
        best = max(best, result[token])
    return result
