from backends.interface import Piece, Usage
from harness.backend import Reply


async def ask(backend, request):
    """Unlike a local backend, a server may revise its usage."""
    events = [event async for event in backend.generate(request)]
    usage = [event for event in events if isinstance(event, Usage)][-1]
    pieces = [event for event in events if isinstance(event, Piece)]
    return Reply(usage, [p.data for p in pieces], [p.logprob for p in pieces], events[-1].reason)
