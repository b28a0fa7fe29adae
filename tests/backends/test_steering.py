"""Real names are preferred while decoding, and the model always has a way on."""

from types import SimpleNamespace

import numpy as np
import pytest

from backends.interface import Names
from backends.local.llama.steering import steered
from harness.backend import ask, qwen_request

STEERING = (
    Names("p.", ("arg_name", "description"), 8),
    Names("from lib import ", ("compose", "parse"), 8, is_list=True),
)


def choice(text, **scores):
    spellings = {"END": b"", "dot_name": b".name", "dot_arg": b".arg", "close": b")"}
    vocabulary = SimpleNamespace(data=[spellings.get(name, name.encode()) for name in scores])
    result = steered(np.array([*scores.values()], np.float32), text, STEERING, vocabulary)
    return [*scores][result.argmax()]


@pytest.mark.parametrize(
    ("text", "scores", "chosen"),
    [
        ("print(p.", {"name": 0, "arg": -5}, "arg"),
        ("print(p?.", {"name": 0, "arg": -5}, "arg"),
        ("print(f'{p.", {"name": 0, "arg": -5}, "arg"),
        ("print(p", {"dot_name": 0, "close": -1, "dot_arg": -5}, "dot_arg"),
        ("print(p.arg", {"close": 0, "_name": -5}, "_name"),
        ("print(p.arg_name", {"s": 0, "close": -5}, "close"),
        ("from lib import parse, ", {"format": 0, "comp": -5}, "comp"),
        # The model is far too sure, or has only a control token to turn to.
        ("print(p.", {"name": 0, "arg": -9}, "name"),
        ("print(p.arg_name", {"s": 0, "END": -1}, "s"),
        # The user has begun a new name.
        ("p.nick", {"name": 0, "close": -1, "arg": -2}, "name"),
        ("p.", {"_cache": 0, "arg": -1}, "_cache"),
        # It is not that receiver.
        ("top.", {"name": 0, "arg": -1}, "name"),
        ("self.p.", {"name": 0, "arg": -1}, "name"),
        ("open('p.", {"name": 0, "arg": -1}, "name"),
        ("x = 1  # p.", {"name": 0, "arg": -1}, "name"),
        ("print(p", {"close": 0, "dot_arg": -1}, "close"),
    ],
)
def test_the_choice(text, scores, chosen):
    assert choice(text, **scores) == chosen


@pytest.mark.parametrize("typed", ["p.a", "p.arg_"])
async def test_a_model_spells_the_name(backend, typed):
    steering = (Names("p.", ("arg_name",), 1000),)
    free = await ask(backend, qwen_request(typed=typed))
    reply = await ask(backend, qwen_request(typed=typed, steering=steering))
    assert (typed.encode() + b"".join(reply.pieces)).startswith(b"p.arg_name")
    assert free.pieces != reply.pieces
