import pytest

from backends.interface import BackendError, ModelInfo
from completion.prompt.formats import FORMATS, format_of, stop_spellings


def model_with(markers, name="model"):
    return ModelInfo("scripted", name, "none", 8192, tuple(markers))


@pytest.mark.parametrize("family", FORMATS.values(), ids=FORMATS)
def test_each_family_is_told_from_its_model(family):
    markers = [*family.frame_markers, *family.file_markers, *family.ends, family.told_by]
    assert format_of(model_with(filter(None, markers), family.name)) == family


def test_a_model_without_fim_tokens_is_refused_with_one_that_works():
    with pytest.raises(BackendError, match=r"chat has no fill-in-the-middle.*such as \S+"):
        format_of(model_with(["<|im_start|>"], "chat"))


def test_a_chosen_format_needs_its_tokens():
    with pytest.raises(BackendError, match="lacks the codellama FIM tokens"):
        format_of(model_with(FORMATS["qwen"].frame_markers), "codellama")


def test_headings_are_left_out_if_the_model_lacks_their_markers():
    assert format_of(model_with(FORMATS["qwen"].frame_markers)).file_markers == []


def test_a_control_token_that_is_also_code_is_no_stop_spelling():
    family = FORMATS["codellama"]
    stops = stop_spellings(family, model_with([*family.frame_markers, "</s>", "<|user|>"]))
    assert set(stops) == {"<PRE>", "<SUF>", "<MID>", "<EOT>", "<|user|>"}
