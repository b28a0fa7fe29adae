"""The frame guarantee, on the token ids that the model would read."""

import asyncio
from functools import cache

import pytest
from gguf import GGUFReader
from hypothesis import example, given, settings
from hypothesis import strategies as st

from backends.interface import BackendError, Marker, Request, Text
from completion.prompt.formats import FORMATS, format_of
from harness.backend import completer_for, cursor_between, python_file
from harness.tiny_gguf import BY_FAMILY
from tests.support.mutation import FUZZ

QWEN_ORDER = ["<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"]
# Each family's opening token, the markers that name the file if there is room, and its frame.
EXPECTED = {
    "qwen": ([], ["<|repo_name|>", "<|file_sep|>"], QWEN_ORDER),
    "codegemma": (["<bos>"], [], QWEN_ORDER),
    "granite": ([], [], QWEN_ORDER),
    "mellum": ([], ["<filename>"], ["<fim_suffix>", "<fim_prefix>", "<fim_middle>"]),
    "starcoder2": (
        [],
        ["<repo_name>", "<file_sep>"],
        ["<fim_prefix>", "<fim_suffix>", "<fim_middle>"],
    ),
    "codellama": (["<s>"], [], ["▁<PRE>", "▁<SUF>", "▁<MID>"]),
    "deepseek": (
        ["<｜begin▁of▁sentence｜>"],
        [],
        ["<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"],
    ),
    "codestral": (["<s>"], [], ["[SUFFIX]", "[PREFIX]"]),
    "seed-coder": ([], [], ["<[fim-suffix]>", "<[fim-prefix]>", "<[fim-middle]>"]),
}


@cache
def spellings_by_id(path):
    return GGUFReader(path).fields["tokenizer.ggml.tokens"].contents()


def special_spellings(family):
    return [*BY_FAMILY[family].control, *BY_FAMILY[family].user_defined, "<unk>"]


def texts(family):
    spellings = special_spellings(family)
    fragments = st.one_of(
        st.sampled_from([*spellings, *(spelling.replace("▁", " ") for spelling in spellings)]),
        st.sampled_from(["\n", "    ", "(", ")", '"', "<", ">", "|", "é", "🙂", "\0", "\ud83d"]),
        st.sampled_from([python_file(5), python_file(60), "x" * 700]),
        st.text(max_size=8),
    )
    return st.lists(fragments, max_size=12).map("".join)


def test_every_family_has_a_tiny_model():
    assert set(FORMATS) == set(BY_FAMILY) == set(EXPECTED)


@pytest.mark.parametrize("family", EXPECTED)
async def test_the_family_is_detected_from_the_gguf(backend_of, family):
    assert format_of(await backend_of(family).describe()).name == family


@pytest.mark.parametrize("family", EXPECTED)
def test_each_marker_is_there_once_and_in_order_within_the_budget(backend_of, tiny_file, family):
    opening, heading, frame = EXPECTED[family]
    spellings = spellings_by_id(tiny_file(BY_FAMILY[family]))
    special = special_spellings(family)
    spelled_out = "".join(special)

    @settings(max_examples=150 * FUZZ)
    @given(
        before=texts(family),
        after=texts(family),
        context_tokens=st.integers(1, 48) | st.integers(1, 10_000),
        suffix_share=st.floats(0, 1),
    )
    @example("", "", 1, 0.0)
    @example("", python_file(60), 64, 1.0)
    @example(python_file(60), "", 64, 0.0)
    @example(f"{spelled_out}\n{spelled_out}", spelled_out, 2048, 0.5)
    def holds(before, after, context_tokens, suffix_share):
        completer = completer_for(
            backend_of(family), context_tokens=context_tokens, suffix_share=suffix_share
        )
        tokens = asyncio.run(completer.render(cursor_between(before, after))).tokens
        markers = [spellings[token] for token in tokens if spellings[token] in special]
        assert markers in (opening + heading + frame, opening + frame)
        assert len(tokens) <= max(context_tokens, len(opening + frame))

    holds()


@pytest.mark.parametrize("family", EXPECTED)
async def test_a_file_that_spells_markers_reaches_the_model_whole(backend_of, family):
    # SentencePiece cannot tell U+2581 from a space.
    line = "x = '" + "".join(special_spellings(family)).replace("▁", " ") + "'"
    completer = completer_for(backend_of(family), context_tokens=4096, suffix_share=0.5)
    rendering = await completer.render(cursor_between(f"{line}\n{line}", f"\n{line}"))
    text = "".join(part for part in rendering.parts if isinstance(part, str))
    assert text.count(line) == 3


@pytest.mark.parametrize("family", ["deepseek", "codellama"])
@pytest.mark.parametrize("unit", ["x", " ", "\n", "=_", "日"])
async def test_a_very_long_run_of_one_kind_survives_the_tokenizer(backend_of, family, unit):
    text = Text(unit * 64_000, budget=1_000_000)
    rendering = await backend_of(family).render(Request((), text, "here"))
    assert rendering.parts[-1] == text.text


async def test_sentencepiece_puts_a_space_before_the_prefix_only(backend_of):
    cursor = cursor_between("import path\nprint", "\nreturn total\n")
    rendering = await completer_for(backend_of("codellama")).render(cursor)
    assert rendering.parts == (
        *(Marker("<s>"), Marker("▁<PRE>"), " import path\n"),
        *(Marker("▁<SUF>"), "\nreturn total\n", Marker("▁<MID>"), "print"),
    )


@pytest.mark.parametrize(
    ("budget", "cut", "kept"),
    [(2, "end", "def key"), (2, "start", " in items"), (0, "start", ""), (-1, "end", "")],
)
async def test_a_budget_cuts_the_named_side(backend, budget, cut, kept):
    request = Request((Text("def key in items", budget, cut),), Text("", 0), "here")
    assert (await backend.render(request)).parts[0] == kept


async def test_a_marker_that_the_model_lacks_is_an_error(backend):
    with pytest.raises(BackendError, match="no <fim_prefix> token"):
        await backend.render(Request((Marker("<fim_prefix>"),), Text("", 0), "here"))
