"""What crosses the socket: one JSON value a line, made of our own dataclasses."""

import json
from dataclasses import dataclass, is_dataclass
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from backends import interface
from backends.local.spec import ModelSpec

MAX_LINE_BYTES = 16 * 2**20

Operation = Literal[
    "use", "describe", "count", "uncached_tokens", "render", "generate", "status", "stop"
]
Argument = ModelSpec | interface.Request | list[str] | list[interface.Request] | None


@dataclass(frozen=True)
class Call:
    id: int
    operation: Operation
    argument: Argument = None


@dataclass(frozen=True)
class Cancel:
    id: int


@dataclass(frozen=True)
class Reply:
    """A call gets one, except `generate`, which gets one for each event."""

    id: int
    value: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Goodbye:
    """The engine is stopping on purpose, so it should be started again only when needed."""


@dataclass(frozen=True)
class ModelStatus:
    path: str
    state: str
    device: str | None
    clients: int


@dataclass(frozen=True)
class EngineStatus:
    pid: int
    clients: int
    models: tuple[ModelStatus, ...]


class MalformedError(Exception):
    pass


_OWN = (Call, Cancel, Reply, Goodbye, ModelStatus, EngineStatus, ModelSpec)
_TYPES = {
    kind.__name__: kind
    for kind in (*_OWN, *vars(interface).values())
    if is_dataclass(kind) and isinstance(kind, type)
}


def encode(message: object) -> bytes:
    return json.dumps(message, default=_as_object).encode() + b"\n"


def decode(line: bytes) -> object:
    try:
        return json.loads(line, object_hook=_from_object)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise MalformedError(type(error).__name__) from error


def _as_object(value: object) -> dict[str, object]:
    if isinstance(value, bytes):
        return {"is": "bytes", "hex": value.hex()}
    return {"is": type(value).__name__, **vars(value)}


def _from_object(fields: dict[str, Any]) -> object:
    kind = fields.pop("is")
    if kind == "bytes":
        return bytes.fromhex(fields["hex"])
    return _checker(kind).validate_python(fields)


@cache
def _checker(kind: str) -> TypeAdapter[object]:
    return TypeAdapter(_TYPES[kind])
