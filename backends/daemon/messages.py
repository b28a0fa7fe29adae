"""What crosses the socket: one JSON object a line, tagged by its `kind`."""

import itertools
import json
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, TypeAdapter

from backends.interface import BackendStatus, Event, ModelInfo, Rendering, Request
from backends.local.spec import ModelSpec

MAX_LINE_BYTES = 16 * 2**20
# Every build understands this line, so that any can stop any other. It must never change.
STOP_LINE = b'{"is": "Call", "id": 0, "operation": "stop"}\n'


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


@dataclass(frozen=True)
class Use:
    """Chooses the connection's model."""

    spec: ModelSpec
    kind: Literal["use"] = "use"


@dataclass(frozen=True)
class Call:
    """Gets a `Result` or a `Failure`. `Generate` gets a `Result` for each event."""

    id: int = field(default_factory=itertools.count().__next__, kw_only=True)


@dataclass(frozen=True)
class GetStatus(Call):
    kind: Literal["get_status"] = "get_status"


@dataclass(frozen=True)
class Describe(Call):
    kind: Literal["describe"] = "describe"


@dataclass(frozen=True)
class Count(Call):
    texts: list[str]
    kind: Literal["count"] = "count"


@dataclass(frozen=True)
class CountUncached(Call):
    requests: list[Request]
    kind: Literal["count_uncached"] = "count_uncached"


@dataclass(frozen=True)
class Render(Call):
    request: Request
    kind: Literal["render"] = "render"


@dataclass(frozen=True)
class Generate(Call):
    request: Request
    kind: Literal["generate"] = "generate"


@dataclass(frozen=True)
class Score(Call):
    request: Request
    middles: Annotated[list[str], Field(min_length=1)]
    kind: Literal["score"] = "score"


@dataclass(frozen=True)
class Cancel:
    id: int
    kind: Literal["cancel"] = "cancel"


@dataclass(frozen=True)
class Result:
    id: int
    value: Event | list[int] | list[float] | Rendering | ModelInfo | EngineStatus
    kind: Literal["result"] = "result"


@dataclass(frozen=True)
class Failure:
    id: int
    message: str
    setting: str | None = None
    kind: Literal["failure"] = "failure"


@dataclass(frozen=True)
class StatusChanged:
    status: BackendStatus
    kind: Literal["status_changed"] = "status_changed"


@dataclass(frozen=True)
class Goodbye:
    """The engine is stopping on purpose, so it should be started again only when needed."""

    kind: Literal["goodbye"] = "goodbye"


ModelCall = Describe | Count | CountUncached | Render | Generate | Score
Message = Use | GetStatus | ModelCall | Cancel | Result | Failure | StatusChanged | Goodbye

_MESSAGE: TypeAdapter[Message] = TypeAdapter(
    Annotated[Message, Field(discriminator="kind")],
    config=ConfigDict(extra="forbid", val_json_bytes="hex"),
)


def encode(message: Message) -> bytes:
    """Through `json`, since pydantic's own refuses the lone surrogates that documents may hold."""
    return json.dumps(_MESSAGE.dump_python(message), default=bytes.hex).encode() + b"\n"


def decode(line: bytes) -> Message:
    """Raises `ValueError` for anything else, an unknown field included."""
    try:
        return _MESSAGE.validate_python(json.loads(line))
    except RecursionError as error:
        raise ValueError("Nested too deeply") from error
