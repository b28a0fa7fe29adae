"""A stream's text and its tokens need not come together, or be spelled alike."""

import pytest

from completion.prompt.formats import FORMATS
from harness.backend import qwen_request
from tests.backends.remote.asking import ask
from tests.backends.remote.products import chunk, vllm_behind_a_gateway
from tests.backends.remote.stand_in import events

REQUEST = qwen_request(stops=FORMATS["qwen"].ends, max_tokens=20)
TOKENS = ["total", " =", " größe", "(", "items", ",", " key", ")", "\n", "    ", "return"]
SPELLINGS = {
    "exact": lambda token: token,
    "raw": lambda token: token.replace(" ", "Ġ").replace("\n", "Ċ").replace("öß", "Ã¶ÃŁ"),
    "broken": lambda token: token.replace("öß", "\ufffd"),
    "stripped": str.strip,
}


@pytest.mark.parametrize("ending", [[], ["<|file_sep|>", "other", ".py", "\n", "import os"]])
@pytest.mark.parametrize("spelling", SPELLINGS)
async def test_held_text_is_whole_and_ends_at_the_marker(connect, server, spelling, ending):
    vllm_behind_a_gateway(server, SPELLINGS[spelling])
    server.says = lambda body: TOKENS + ending
    reply = await ask(connect(server.url, api="openai"), REQUEST)
    assert (b"".join(reply.pieces).decode(), reply.reason) == ("".join(TOKENS), "stop")
    assert reply.logprobs[:8] == [-index / 100 for index in range(1, 9)]
    assert sum(reply.logprobs) == pytest.approx(-0.66)


async def test_tokens_that_are_ids_lose_no_text(connect, server):
    vllm_behind_a_gateway(server, lambda token: f"token_id:{len(token)}")
    server.says = lambda body: TOKENS
    reply = await ask(connect(server.url, api="openai"), REQUEST)
    assert b"".join(reply.pieces).decode() == "".join(TOKENS)
    assert sum(reply.logprobs) == pytest.approx(-0.66)


@pytest.mark.parametrize(
    ("chunks", "pieces"),
    [
        # Half of a character, in three spellings.
        ([("", [""]), ("☃", ["☃"]), ("a", ["a"])], ["☃", "a"]),
        ([("", ["\ufffd"]), ("☃a", ["\ufffd", "<|file_sep|>", "a"])], ["☃"]),
        ([("☃a", [r"bytes:\xe2\x98", r"bytes:\x83", "<|file_sep|>", "a"])], ["☃"]),
        # A control token of no known format.
        ([("a", ["a", "<|vision_pad|>"]), ("b", ["b"])], ["a"]),
        ([("a", ["a", "<div>"]), ("<div>", [])], ["a", "<div>"]),
        # A stop string that ordinary tokens spelled.
        ([("", ["a"]), ("a)", [")<", "|", "im_end", "|>"])], ["a", ")"]),
        ([("ab", []), ("", ["a", "b"]), ("c", ["c"])], ["ab", "c"]),
    ],
)
async def test_the_text_decides(connect, server, chunks, pieces):
    sent = events(*(chunk(*each) for each in chunks), chunk("", finish_reason="stop"))
    server.owner, server.fault = "somebody", lambda handler: handler.reply(200, sent)
    assert (await ask(connect(server.url), REQUEST)).pieces == [each.encode() for each in pieces]
