"""Any other server with `/v1/completions`. It takes text, and tells little of its model."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace
from typing import Self

from backends.remote import estimates
from backends.remote.api import CompletionParams, ServerApi, ServerEvent
from backends.remote.apis.completions import DETAILS, completions
from backends.remote.discovery import ModelCard
from backends.remote.endpoint import Endpoint, ServedFormat
from backends.remote.faults import RefusedError, ServerError, quoted
from backends.remote.http_client import Body, HttpClient
from backends.remote.text_prompts import TextEncoder

_ASSUMED_WINDOW = 4096
_MOST_STOPS = 4


@dataclass(frozen=True)
class OpenAi(ServerApi):
    details: Body

    @classmethod
    async def connect(cls, http: HttpClient, card: ModelCard) -> Self:
        encoder = TextEncoder(_format_of(card, http.endpoint).markers, estimates.by_shape)
        window = card.max_model_len or card.context_length or _ASSUMED_WINDOW
        api = cls(http, card, encoder, window, DETAILS)
        try:
            async for _event in api.complete(CompletionParams("a", max_tokens=1)):
                pass
        except RefusedError:
            return replace(api, details={})
        return api

    def _stream(self, params: CompletionParams) -> AsyncGenerator[ServerEvent, None]:
        # A format's ends come last. The other markers are caught by their spelling.
        more = {**self.details, "stop": params.stops[-_MOST_STOPS:] or None}
        return completions(self, params, more)


def _format_of(card: ModelCard, endpoint: Endpoint) -> ServedFormat:
    for each in endpoint.formats:
        chosen = endpoint.fim_format
        if each.name == chosen or (not chosen and each.suits(card.identity)):
            return each
    raise ServerError(
        f"{endpoint.root} does not tell the FIM format of {quoted(card.id, endpoint)}."
        f" Set fim_format to one of: {', '.join(each.name for each in endpoint.formats)}.",
        setting="fim_format",
    )
