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


def _format_of(family: FimFormat) -> ServedFormat:
    telling = [family.told_by] if family.told_by.startswith("<") else []
    markers = (*family.frame_markers, *family.file_markers, *family.ends, *telling)
    return ServedFormat(family.name, _MODEL_NAMES[family.name], tuple(dict.fromkeys(markers)))


SERVED_FORMATS = tuple(map(_format_of, FORMATS.values()))
