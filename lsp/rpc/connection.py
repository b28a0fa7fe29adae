"""JSON-RPC on pygls, with one reply to every request, however wrong the request is."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Literal, TypeVar

from lsprotocol import converters, types
from pygls import exceptions
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

from lsp.rpc.transport import MAX_MESSAGE_BYTES, Skipped

log = logging.getLogger(__name__)

Params = TypeVar("Params")

_CARRY_TEXT = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def _well_formed(text: str) -> str:
    """U+FFFD is as wide as a lone surrogate in every encoding, and can be encoded."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@dataclass(frozen=True)
class _Route:
    params_type: Any
    handler: Callable[[Any], object]


class _Outlet:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            log.debug("The editor has stopped reading")

    def close(self) -> None:
        self._stream.close()


class Connection(JsonRPCProtocol):
    """A handler runs as its message arrives, so it sees the documents as they were at that point.

    It returns its result, or a task for it. Cancelling that task sends an error reply.
    """

    def __init__(self, outgoing: BinaryIO) -> None:
        converter = converters.get_converter()
        converter.register_structure_hook(str, lambda value, _: _well_formed(str(value)))
        super().__init__(JsonRPCServer(JsonRPCProtocol, lambda: converter), converter)
        self.set_writer(_Outlet(outgoing))
        # It logs whole messages, and those hold the user's code.
        logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)
        self.phase: Literal["new", "running", "shut down"] = "new"
        # Called with the URI of a document whose text was in a skipped message.
        self.on_lost_text: Callable[[str], None] = lambda _: None
        self._routes: dict[str, _Route] = {}
        self.on(types.CANCEL_REQUEST, types.CancelParams, self._cancel)

    def on(self, method: str, params: type[Params], handler: Callable[[Params], object]) -> None:
        self._routes[method] = _Route(params, handler)

    def on_bare(self, method: str, handler: Callable[[], object]) -> None:
        self._routes[method] = _Route(Any, lambda _: handler())

    def receive(self, body: bytes | Skipped) -> None:
        if isinstance(body, Skipped):
            self._on_skipped(body)
            return
        try:
            message = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._refuse(None, exceptions.JsonRpcParseError())
            return
        match message:
            case {"method": str(method), "id": int() | str() as id_}:
                self._on_request(id_, method, message.get("params"))
            case {"method": str(method)} if "id" not in message:
                self._on_notification(method, message.get("params"))
            case {"id": int() | str() as id_} if "result" in message or "error" in message:
                self._on_response(id_, message)
            case {"id": int() | str() as id_}:
                self._refuse(id_, exceptions.JsonRpcInvalidRequest())
            case {"error": _}:
                log.warning("The editor could not read a message")
            case _:
                self._refuse(None, exceptions.JsonRpcInvalidRequest())

    def _on_skipped(self, message: Skipped) -> None:
        refusal = f"A message is over the limit of {MAX_MESSAGE_BYTES >> 20} MB"
        log.warning("%s, and was skipped.", refusal)
        id_, method, uri = map(message.value_of, ("id", "method", "uri"))
        if id_ is not None or method is None:
            self._refuse(id_, exceptions.JsonRpcInvalidRequest(refusal))
        elif isinstance(uri, str) and method in _CARRY_TEXT:
            self.on_lost_text(uri)

    def _on_request(self, id_: int | str, method: str, params: object) -> None:
        try:
            result = self._call(method, params)
        except Exception as error:
            self._refuse(id_, error)
            return
        if isinstance(result, asyncio.Task):
            self._request_futures[id_] = result  # type: ignore[assignment]
            result.add_done_callback(partial(self._reply, id_))
        else:
            self._send_response(id_, result)

    def _on_notification(self, method: str, params: object) -> None:
        try:
            self._call(method, params)
        except exceptions.JsonRpcInvalidParams:
            log.warning("Ignored %s: its params are invalid", method)
        except exceptions.JsonRpcException as error:
            log.debug("Ignored %s: %s", method, error)
        except Exception:
            log.exception("Could not handle %s", method)

    def _on_response(self, id_: int | str, message: dict[str, Any]) -> None:
        if isinstance(self._request_futures.get(id_), asyncio.Task):
            return
        refusal = types.ResponseError(types.LSPErrorCodes.RequestFailed, "The editor refused")
        self._handle_response(id_, message.get("result"), refusal if message.get("error") else None)

    def _call(self, method: str, params: object) -> object:
        self._check_phase(method)
        route = self._routes.get(method)
        if route is None:
            raise exceptions.JsonRpcMethodNotFound.of(method)
        try:
            structured = self._converter.structure(params, route.params_type)
        except Exception as error:
            raise exceptions.JsonRpcInvalidParams(f"Invalid params for {method}") from error
        return route.handler(structured)

    def _check_phase(self, method: str) -> None:
        if method == types.EXIT:
            return
        if self.phase == "new" and method != types.INITIALIZE:
            raise exceptions.JsonRpcServerNotInitialized
        if self.phase == "shut down" or (self.phase == "running" and method == types.INITIALIZE):
            raise exceptions.JsonRpcInvalidRequest(f"The server is already {self.phase}")

    def _cancel(self, params: types.CancelParams) -> None:
        self._handle_cancel_notification(params.id)

    def _reply(self, id_: int | str, task: asyncio.Task[object]) -> None:
        self._request_futures.pop(id_, None)
        if task.cancelled():
            self._refuse(id_, exceptions.JsonRpcRequestCancelled("Cancelled or superseded"))
        elif error := task.exception():
            self._refuse(id_, error)
        else:
            self._send_response(id_, task.result())

    def _refuse(self, id_: int | str | None, error: BaseException) -> None:
        if not isinstance(error, exceptions.JsonRpcException):
            log.error("A request failed", exc_info=error)
            error = exceptions.JsonRpcInternalError(f"{type(error).__name__}; see the server's log")
        self._send_data({"jsonrpc": "2.0", "id": id_, "error": error.to_response_error()})
