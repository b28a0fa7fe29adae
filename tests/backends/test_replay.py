import pytest

from backends.interface import BackendError
from backends.replay import ReplayBackend
from harness.backend import ask, qwen_request

OUTPUT = 'print("é🙂")  \n\t<|cursor|>\r\n\x1c\0'.encode()


@pytest.fixture
def replay(tmp_path):
    (path := tmp_path / "output.txt").write_bytes(OUTPUT)
    return ReplayBackend(path, lambda _: None)


async def test_streams_every_byte_of_the_file(replay):
    reply = await ask(replay, qwen_request(max_tokens=100))
    assert (b"".join(reply.pieces), reply.reason) == (OUTPUT, "stop")


async def test_honours_max_tokens(replay):
    reply = await ask(replay, qwen_request(max_tokens=2))
    assert (len(reply.pieces), reply.reason) == (2, "length")


async def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(BackendError, match="Cannot read"):
        await ask(ReplayBackend(tmp_path / "absent.txt", lambda _: None), qwen_request())
