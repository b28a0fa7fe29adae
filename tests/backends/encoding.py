"""A vocabulary's tokens, for tests that drive decoding without a backend."""

import asyncio

from backends.interface import Request, Text
from backends.tokens import SPACE_CATCHER, TokenEncoder


def encoded(request, vocabulary):
    encoder = TokenEncoder(vocabulary, vocabulary.model.tokenize(SPACE_CATCHER))
    return asyncio.run(encoder.encode(request))


def tokens_of(text, vocabulary):
    return encoded(Request((), Text(text, 1000), "here"), vocabulary).typed
