"""JSON to and from one server. Whatever fails does so with a `BackendError`."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import cached_property
from typing import TypeVar

import httpx
from pydantic import BaseModel

from backends.interface import UnloadedError
from backends.remote import faults
from backends.remote.endpoint import Endpoint
from backends.remote.transport import client_for

Body = Mapping[str, object]
Schema = TypeVar("Schema", bound=BaseModel)

# Server-sent events have comments, and fields that no server uses for its answer.
_NOT_DATA = (b":", b"event:", b"id:", b"retry:")


class HttpClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._is_closed = False

    async def ask(self, route: str, schema: type[Schema], body: Body | None = None) -> Schema:
        async with (
            self._until(self._deadline()),
            aclosing(await self._open(route, body)) as response,
        ):
            return self._parsed(await response.aread(), schema, route)

    async def stream(
        self, route: str, schema: type[Schema], body: Body
    ) -> AsyncGenerator[Schema, None]:
        """Reads server-sent events or lines of JSON. Closing it early closes the connection."""
        deadline, previous = self._deadline(), None
        async with self._until(deadline):
            response = await self._open(route, body)
        async with aclosing(response), aclosing(_data_lines(response)) as lines:
            while True:
                async with self._until(deadline):
                    data = await anext(lines, None)
                if data is None:
                    return
                chunk = self._parsed(data, schema, route)
                # A chunk that says nothing new is only a keep-alive.
                if chunk != previous:
                    deadline, previous = self._deadline(), chunk
                yield chunk

    async def close(self) -> None:
        self._is_closed = True
        if "_client" in vars(self):
            await self._client.aclose()

    @cached_property
    def _client(self) -> httpx.AsyncClient:
        return client_for(self.endpoint)

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + self.endpoint.patience_s

    @asynccontextmanager
    async def _until(self, deadline: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(deadline):
                yield
        except TimeoutError:
            raise faults.timed_out(self.endpoint) from None
        except httpx.RequestError as error:
            raise faults.of_transport(error, self.endpoint) from None

    async def _open(self, route: str, body: Body | None) -> httpx.Response:
        response = await self._send(route, body)
        if response.is_success:
            return response
        async with aclosing(response):
            await response.aread()
        raise faults.of_status(response, self.endpoint)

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

    def _parsed(self, data: bytes, schema: type[Schema], route: str) -> Schema:
        try:
            value = json.loads(data)
            if isinstance(value, dict) and value.get("error"):
                raise faults.of_report(value, self.endpoint)
            return schema.model_validate(value)
        except (ValueError, RecursionError):
            raise faults.MalformedResponseError(self.endpoint, route) from None


async def _data_lines(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """httpx's own would also split at characters such as U+2028, which JSON leaves bare."""
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for data in filter(None, map(_data_in, lines)):
            yield data
    if data := _data_in(rest):
        yield data


def _data_in(line: bytes) -> bytes:
    data = line.removeprefix(b"data:").strip()
    return b"" if data == b"[DONE]" or line.startswith(_NOT_DATA) else data
