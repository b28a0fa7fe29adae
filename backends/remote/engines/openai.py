"""Any other server with `/v1/completions`. It takes text, and tells little of its model."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Self

from backends.remote import estimates
from backends.remote.catalogue import Card
from backends.remote.endpoint import Endpoint, ServedFormat
from backends.remote.engine import Healing, Order, Prompt, Reply
from backends.remote.engines.completions import DETAILS, completions
from backends.remote.faults import RefusedError, ServerError, quoted
from backends.remote.link import Body, Link
from backends.remote.text_prompts import TextPrompts, without_breakers

_ASSUMED_WINDOW = 4096
_MOST_STOPS = 4


@dataclass(frozen=True)
class OpenAi:
    link: Link
    model: str
    prompts: TextPrompts
    window: int
    details: Body
    healings: tuple[Healing, ...] = ("hoped",)

    @classmethod
    async def connect(cls, link: Link, card: Card) -> Self:
        prompts = TextPrompts(_format_of(card, link.endpoint).markers, estimates.by_shape)
        window = card.max_model_len or card.context_length or _ASSUMED_WINDOW
        engine = cls(link, card.id, prompts, window, DETAILS)
        try:
            async for _reply in engine.complete(Order(Prompt("a", 1), max_tokens=1)):
                pass
        except RefusedError:
            return replace(engine, details={})
        return engine

    async def complete(self, order: Order) -> AsyncGenerator[Reply, None]:
        # A format's ends come last. The other markers are caught by their spelling.
        more = {**self.details, "stop": order.stops[-_MOST_STOPS:] or None}
        stream = completions(self.link, self.model, order, self.prompts.markers, more)
        async with aclosing(stream) as replies:
            async for reply in replies:
                if kept := without_breakers(reply):
                    yield kept


def _format_of(card: Card, endpoint: Endpoint) -> ServedFormat:
    for each in endpoint.formats:
        chosen = endpoint.fim_format
        if each.name == chosen or (not chosen and each.suits(card.identity)):
            return each
    raise ServerError(
        f"{endpoint.root} does not tell the FIM format of {quoted(card.id, endpoint)}."
        f" Set fim_format to one of: {', '.join(each.name for each in endpoint.formats)}."
    )
