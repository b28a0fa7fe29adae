from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.editor import LINE_BREAK
from lsp.documents.encodings import Encoding
from lsp.documents.text import ChunkedText

texts = st.text("ab \t\r\n\f\x85\u2028é漢😀", max_size=30)
positions = st.tuples(st.integers(0, 8), st.integers(0, 14))


def plain_offset(text, line, column, encoding):
    """The protocol's rules on a plain string."""
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(text))]
    if line >= len(starts):
        return len(text)
    content = LINE_BREAK.split(text)[line]
    fitting = [n for n in range(len(content) + 1) if encoding.width(content[:n]) <= column]
    return starts[line] + max(fitting)


@given(
    texts,
    st.lists(st.tuples(positions, positions, texts), max_size=8),
    st.sampled_from(Encoding),
    st.integers(1, 9),
)
def test_edits_agree_with_a_plain_string(plain, edits, encoding, chunk_length):
    with patch("lsp.documents.text.CHUNK_LENGTH", chunk_length):
        text = ChunkedText.of(plain)
        for first, second, new in edits:
            start, end = sorted(plain_offset(plain, *at, encoding) for at in (first, second))
            assert sorted(text.place(*at, encoding).offset for at in (first, second)) == [
                start,
                end,
            ]
            plain, text = plain[:start] + new + plain[end:], text.replaced(start, end, new)
            assert str(text) == plain
            around = slice(max(start - 3, 0), end + 3)
            assert text[around] == plain[around]
            for part in filter(None, (new[:chunk_length], "ab"[:chunk_length], "漢")):
                assert (part in text) == (part in plain)


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 10), ("utf-16", 5), ("utf-32", 4)])
def test_a_position_past_the_end_falls_back_to_it(encoding, width):
    text = ChunkedText.of("x\r\naé漢😀")
    assert text.place(0, 99, Encoding(encoding)) == (0, 1, 1)
    assert text.place(7, 0, Encoding(encoding)) == (1, width, 7)


async def test_a_lone_surrogate_keeps_its_width(editor, model_output):
    model_output.write_text("1")
    [item] = await editor.open("‸\ud83d = ").ask(position={"line": 0, "character": 99})
    assert item["range"]["start"] == {"line": 0, "character": 4}
