"""JSON to and from one server. Whatever fails does so with a `BackendError`."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import cached_property
from typing import TypeVar

import httpx
from pydantic import BaseModel

from backends.interface import UnloadedError
from backends.remote import faults
from backends.remote.client import client_for
from backends.remote.endpoint import Endpoint

Body = Mapping[str, object]
Shape = TypeVar("Shape", bound=BaseModel)

# Server-sent events have comments, and fields that no engine uses for its answer.
_NOT_DATA = (b":", b"event:", b"id:", b"retry:")


class Link:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._is_closed = False

    async def ask(self, route: str, shape: type[Shape], body: Body | None = None) -> Shape:
        async with self._response(route, body) as response:
            return self._parsed(await response.aread(), shape, route)

    async def stream(
        self, route: str, shape: type[Shape], body: Body
    ) -> AsyncGenerator[Shape, None]:
        """Reads server-sent events or lines of JSON. Closing it early closes the connection."""
        async with self._response(route, body) as response, aclosing(_lines(response)) as lines:
            async for line in lines:
                data = line.removeprefix(b"data:").strip()
                if data and data != b"[DONE]" and not line.startswith(_NOT_DATA):
                    yield self._parsed(data, shape, route)

    async def close(self) -> None:
        self._is_closed = True
        if "_client" in vars(self):
            await self._client.aclose()

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return client_for(self.endpoint)

    @asynccontextmanager
    async def _response(self, route: str, body: Body | None) -> AsyncIterator[httpx.Response]:
        try:
            async with aclosing(await self._send(route, body)) as response:
                if not response.is_success:
                    await response.aread()
                    raise faults.of_status(response, self.endpoint)
                yield response
        except httpx.RequestError as error:
            raise faults.of_transport(error, self.endpoint) from None

    async def _send(self, route: str, body: Body | None, *, retries: int = 1) -> httpx.Response:
        if self._is_closed:
            raise UnloadedError
        # A document may hold half of a surrogate pair.
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body else None
        request = self._client.build_request("POST" if body else "GET", route, content=content)
        try:
            return await self._client.send(request, stream=True)
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
            if not retries:
                raise
        # The server may have closed a kept-alive connection just as it was used again.
        return await self._send(route, body, retries=retries - 1)

    def _parsed(self, data: bytes, shape: type[Shape], route: str) -> Shape:
        try:
            value = json.loads(data)
            if isinstance(value, dict) and value.get("error"):
                raise faults.of_report(value, self.endpoint)
            return shape.model_validate(value)
        except (ValueError, RecursionError):
            raise faults.MalformedError(self.endpoint, route) from None


async def _lines(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """httpx's own would also split at characters such as U+2028, which JSON leaves bare."""
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line
    yield rest
