"""Which API a server has, and which of its models is meant."""

from pathlib import PurePath

from pydantic import BaseModel

from backends.remote.endpoint import Api, Endpoint
from backends.remote.faults import (
    MalformedResponseError,
    NotFoundError,
    RefusedError,
    ServerError,
    TurnedAwayError,
    quoted,
)
from backends.remote.http_client import HttpClient

_API_BY_OWNER: dict[str, Api] = {"llamacpp": "llama-server", "vllm": "vllm"}


class ModelCard(BaseModel):
    """An entry of `/v1/models`. When it changes, so may the vocabulary."""

    id: str
    owned_by: str | None = None
    aliases: list[str] = []
    # vLLM's: what was loaded, whatever name it is served under.
    root: str | None = None
    # llama-server's: the sizes of the model, its vocabulary and its window.
    meta: object = None
    max_model_len: int | None = None
    context_length: int | None = None

    @property
    def identity(self) -> str:
        return f"{self.id} {self.root or ''}"

    def is_called(self, name: str) -> bool:
        # The settings have made a path of any name that looks like a file's.
        path = PurePath(name).as_posix()
        names = (self.id, self.id.removesuffix(":latest"), *self.aliases)
        return name in names or (PurePath(name).is_absolute() and path.endswith(f"/{self.id}"))


class _Cards(BaseModel):
    data: list[ModelCard] | None


class _OllamaVersion(BaseModel):
    version: str


async def served(http: HttpClient) -> list[ModelCard]:
    return (await http.ask("/v1/models", _Cards)).data or []


async def chosen_card(http: HttpClient) -> ModelCard:
    endpoint = http.endpoint
    try:
        cards = await served(http)
    except NotFoundError:
        if endpoint.model and endpoint.api == "openai":
            return ModelCard(id=endpoint.model)
        raise
    if endpoint.model:
        fitting = [card for card in cards if card.is_called(endpoint.model)][:1]
    elif len(fitting := cards) > 1:
        fitting = [c for c in cards if any(each.suits(c.identity) for each in endpoint.formats)]
    if len(fitting) == 1:
        return fitting[0]
    if not cards:
        raise ServerError(f"{endpoint.root} serves no model. Load one there.", setting="endpoint")
    trouble = f"does not serve {endpoint.model}" if endpoint.model else "has several models"
    fix = f"Set model to one of: {listed(cards, endpoint)}."
    raise ServerError(f"{endpoint.root} {trouble}. {fix}", setting="model")


def listed(cards: list[ModelCard], endpoint: Endpoint) -> str:
    return ", ".join(quoted(card.id, endpoint) for card in cards[:20]) or "none"


async def api_of(http: HttpClient, card: ModelCard) -> Api:
    if http.endpoint.api != "auto":
        return http.endpoint.api
    if card.owned_by in _API_BY_OWNER:
        return _API_BY_OWNER[card.owned_by]
    try:
        await http.ask("/api/version", _OllamaVersion)
    except (NotFoundError, RefusedError, MalformedResponseError, TurnedAwayError):
        return "openai"
    # Its OpenAI-style route would wrap the prompt in the model's template.
    return "ollama"
