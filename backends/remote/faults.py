"""What can go wrong with a server, each as one line with the cause and the fix."""

import json
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from backends.interface import BackendError
from backends.remote.endpoint import Endpoint

_LONGEST_QUOTE = 200
_LONGEST_PAUSE_S = 3600.0


class ServerError(BackendError):
    """Trouble that the next request would meet too."""

    def __init__(self, message: str, pause_s: float = 0.0, *, setting: str | None = None) -> None:
        super().__init__(message, setting=setting)
        self.pause_s = pause_s


class NotFoundError(ServerError):
    """The server lacks a route or a model."""


class TurnedAwayError(ServerError):
    """The server wants another key, or another address."""


class MalformedResponseError(ServerError):
    def __init__(self, endpoint: Endpoint, route: str) -> None:
        super().__init__(
            f"{endpoint.root} sent a malformed answer to {route}. Check endpoint and api.",
            setting="endpoint",
        )


class RefusedError(BackendError):
    """The server is well, but will not take this one request."""


def of_status(response: httpx.Response, endpoint: Endpoint) -> BackendError:
    root, status = endpoint.root, response.status_code
    if status in (401, 403):
        fix = "Check api_key." if endpoint.key else "Set api_key."
        return TurnedAwayError(f"{root} denied access ({status}). {fix}", setting="api_key")
    if 300 <= status < 400:
        target = quoted(response.headers.get("location", "another address"), endpoint)
        return TurnedAwayError(
            f"{root} redirects to {target}. If you trust that, set endpoint to it.",
            setting="endpoint",
        )
    pause_s = _retry_after_s(response.headers.get("retry-after", ""))
    if status == 429:
        when = f"in {pause_s:.0f} s" if pause_s else "shortly"
        return ServerError(f"{root} is too busy (429). It will be asked again {when}.", pause_s)
    said = f"{status} {quoted(_reason_in(response), endpoint)}".strip()
    if status in (404, 405):
        return NotFoundError(
            f"{root} has no {response.url.path} for this model ({said})."
            " Check endpoint, api and model.",
            setting="endpoint",
        )
    if status in (400, 413, 422):
        return RefusedError(
            f"{root} refused the request ({said}). For too long a prompt, lower context_tokens.",
            setting="context_tokens",
        )
    return ServerError(f"{root} failed ({said}). If that lasts, see the server's log.", pause_s)


def of_transport(error: httpx.RequestError, endpoint: Endpoint) -> ServerError:
    root, cause = endpoint.root, _first_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return ServerError(
            f"The certificate of {root} is not trusted ({cause.verify_message})."
            " For a private CA, set ca_file.",
            setting="ca_file",
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        reason = "timed out" if isinstance(error, httpx.ConnectTimeout) else str(cause)
        return ServerError(
            f"Cannot connect to {root} ({quoted(reason, endpoint)})."
            " Start the server, or check endpoint.",
            setting="endpoint",
        )
    return cut_off(endpoint)


def timed_out(endpoint: Endpoint) -> ServerError:
    cause = f"{endpoint.root} timed out after {endpoint.patience_s:g} s."
    return ServerError(f"{cause} Check whether it is overloaded.")


def cut_off(endpoint: Endpoint) -> ServerError:
    return ServerError(f"{endpoint.root} broke off its answer. See the server's log.")


def of_report(error: object, endpoint: Endpoint) -> ServerError:
    """For an error that comes inside a stream."""
    said = quoted(_message_of(error), endpoint)
    return ServerError(f"{endpoint.root} failed ({said}). If that lasts, see the server's log.")


def quoted(text: str, endpoint: Endpoint) -> str:
    """Servers and gateways echo what they were sent, the key included."""
    text = text.replace(endpoint.key, "***") if endpoint.key else text
    return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST_QUOTE]


def _reason_in(response: httpx.Response) -> str:
    with suppress(ValueError, RecursionError):
        return _message_of(json.loads(response.content))
    return response.reason_phrase


def _message_of(error: object) -> str:
    match error:
        case {"error": inner} | {"message": inner} | {"detail": inner}:
            return _message_of(inner)
    return str(error)


def _retry_after_s(header: str) -> float:
    """The header holds seconds or a date."""
    try:
        seconds = (
            int(header)
            if header.isdecimal()
            else parsedate_to_datetime(header).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), _LONGEST_PAUSE_S)


def _first_cause(error: BaseException) -> BaseException:
    while not isinstance(error, ssl.SSLError) and (cause := error.__cause__ or error.__context__):
        error = cause
    return error
