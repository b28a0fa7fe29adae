"""One request on any engine: heal, stream, stop."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace

from backends.interface import BackendError, Event, Finish, Request, Usage
from backends.remote.engine import Engine, Order, Token
from backends.remote.faults import RefusedError
from backends.remote.healing import DisagreementError, Retyping, last_word


async def generate(engine: Engine, request: Request) -> AsyncGenerator[Event, None]:
    """A try that disagrees with the typed text does so before its first piece."""
    word = last_word(request.typed.text)
    tries = [(word, healing == "forced") for healing in engine.healings if word]
    for retyped, is_forced in (*tries, ("", False)):
        # A server may have been built without the means to force an answer.
        passed_over = (DisagreementError, RefusedError) if is_forced else (DisagreementError,)
        with suppress(*passed_over):
            async with aclosing(_try(engine, request, retyped, is_forced=is_forced)) as events:
                async for event in events:
                    yield event
            return


async def warm(engine: Engine, request: Request) -> Usage | None:
    """Asks for one token, since some servers refuse none and others take it for no limit."""
    order = await _order(engine, request, last_word(request.typed.text))
    replies = [reply async for reply in engine.complete(replace(order, max_tokens=1))]
    return next((reply for reply in reversed(replies) if isinstance(reply, Usage)), None)


async def _try(
    engine: Engine, request: Request, word: str, *, is_forced: bool
) -> AsyncGenerator[Event, None]:
    order = await _order(engine, request, word)
    retyping, pieces, finish = Retyping(word), 0, Finish("stop")
    order = replace(order, forced=retyping.owed if is_forced else "")
    # Some servers tell theirs only at the end, which a stop rule seldom waits for.
    yield Usage(order.prompt.tokens)
    async with aclosing(engine.complete(order)) as replies:
        async for reply in replies:
            match reply:
                case Usage():
                    yield reply
                case Finish():
                    # Reading on to the end gets the usage, and keeps the connection.
                    finish = reply
                case Token(text=""):
                    break
                case Token() if pieces == request.max_tokens:
                    finish = Finish("length")
                    break
                case Token() if piece := retyping.new_in(reply):
                    pieces += 1
                    yield piece
    if retyping.owed:
        raise DisagreementError
    yield finish


async def _order(engine: Engine, request: Request, word: str) -> Order:
    typed = replace(request.typed, text=request.typed.text.removesuffix(word))
    prompt = await engine.prompts.build(replace(request, typed=typed))
    room = engine.window - prompt.tokens
    if room < 1:
        raise BackendError(f"The prompt is over {engine.window} tokens. Lower context_tokens.")
    # Retyping takes at most a token for each byte.
    wanted = request.max_tokens + len(word.encode(errors="replace"))
    return Order(prompt, min(wanted, room), request.stops)
