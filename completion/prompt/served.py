"""The FIM formats, for finding them on a server that may tell only its model's name."""

from backends.remote.endpoint import ServedFormat
from completion.prompt.formats import FORMATS, FimFormat

_MODEL_NAMES = {
    "codegemma": r"code-?gemma",
    "granite": r"granite-?4",
    "qwen": r"qwen.*coder",
    "mellum": r"mellum",
    "starcoder2": r"starcoder-?2",
    "codellama": r"code-?llama",
    "deepseek": r"deepseek-?coder",
    "codestral": r"codestral",
    "seed-coder": r"seed-?coder",
}


def _format_of(form: FimFormat) -> ServedFormat:
    telling = [form.told_by] if form.told_by.startswith("<") else []
    markers = (*form.frame_markers, *form.file_markers, *form.ends, *telling)
    return ServedFormat(form.name, _MODEL_NAMES[form.name], tuple(dict.fromkeys(markers)))


SERVED_FORMATS = tuple(map(_format_of, FORMATS.values()))
