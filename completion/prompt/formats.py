"""The FIM formats, as rows of data."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from backends.interface import BackendError, Marker, ModelInfo
from backends.local.models.presets import SUGGESTED_MODEL


class Slot(Enum):
    PREFIX = auto()
    SUFFIX = auto()


PREFIX, SUFFIX = Slot.PREFIX, Slot.SUFFIX

# Markers, and format strings with {repository}, {path} and {code}.
Template = tuple[Marker | str, ...]


@dataclass(frozen=True)
class FimFormat:
    name: str
    frame: tuple[Marker | Slot, ...]
    # Other tokens at which the answer ends.
    ends: tuple[str, ...]
    # Before the frame: the repository's name, each other file, and this file's heading.
    repository: Template = ()
    other_file: Template = ()
    heading: Template = ()
    # At the start of the prefix.
    label: str = ""
    # For formats that share their frame's markers: a token, or a word in the model's name.
    told_by: str = ""

    @property
    def frame_markers(self) -> list[str]:
        return [part.spelling for part in self.frame if isinstance(part, Marker)]

    @property
    def file_markers(self) -> list[str]:
        parts = (*self.repository, *self.other_file, *self.heading)
        return [part.spelling for part in parts if isinstance(part, Marker)]

    @property
    def stops(self) -> tuple[str, ...]:
        return *self.frame_markers, *self.file_markers, *self.ends


def _prefix_first(prefix: str, suffix: str, middle: str) -> tuple[Marker | Slot, ...]:
    return (Marker(prefix), PREFIX, Marker(suffix), SUFFIX, Marker(middle))


def _suffix_first(suffix: str, prefix: str, *middle: str) -> tuple[Marker | Slot, ...]:
    return (Marker(suffix), SUFFIX, Marker(prefix), PREFIX, *map(Marker, middle))


_QWEN_FRAME = _prefix_first("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")

# Detection takes the first row that fits, so rows with `told_by` precede their look-alikes.
_ROWS = (
    FimFormat(
        "codegemma",
        _QWEN_FRAME,
        ends=("<eos>", "<start_of_turn>", "<end_of_turn>"),
        other_file=("{path}\n{code}", Marker("<|file_separator|>")),
        heading=("{path}\n",),
        told_by="<|file_separator|>",
    ),
    FimFormat("granite", _QWEN_FRAME, ends=("<|end_of_text|>",), told_by="<|start_of_role|>"),
    FimFormat(
        "qwen",
        _QWEN_FRAME,
        ends=("<|endoftext|>", "<|fim_pad|>", "<|im_start|>", "<|im_end|>"),
        repository=(Marker("<|repo_name|>"), "{repository}\n"),
        other_file=(Marker("<|file_sep|>"), "{path}\n{code}\n"),
        heading=(Marker("<|file_sep|>"), "{path}\n"),
    ),
    FimFormat(
        "mellum",
        _suffix_first("<fim_suffix>", "<fim_prefix>", "<fim_middle>"),
        ends=("<|endoftext|>", "<fim_pad>", "<reponame>"),
        other_file=(Marker("<filename>"), "{path}\n{code}\n"),
        heading=(Marker("<filename>"), "{path}\n"),
        told_by="mellum",
    ),
    FimFormat(
        "starcoder2",
        _prefix_first("<fim_prefix>", "<fim_suffix>", "<fim_middle>"),
        ends=("<|endoftext|>", "<fim_pad>"),
        repository=(Marker("<repo_name>"), "{repository}"),
        other_file=(Marker("<file_sep>"), "{path}\n{code}"),
        heading=(Marker("<file_sep>"),),
        label="{path}\n",
    ),
    FimFormat("codellama", _prefix_first("▁<PRE>", "▁<SUF>", "▁<MID>"), ends=("▁<EOT>",)),
    FimFormat(
        "deepseek",
        _prefix_first("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>"),
        ends=("<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>", "<|EOT|>"),
        label="#{path}\n",
    ),
    FimFormat(
        "codestral",
        _suffix_first("[SUFFIX]", "[PREFIX]"),
        ends=("[MIDDLE]",),
        label="+++++ {path}\n",
    ),
    FimFormat(
        "seed-coder",
        _suffix_first("<[fim-suffix]>", "<[fim-prefix]>", "<[fim-middle]>"),
        ends=("<[begin▁of▁sentence]>", "<[end▁of▁sentence]>"),
    ),
)

FORMATS = {form.name: form for form in _ROWS}

# No programming language spells anything like these, whereas `</s>` is also HTML.
_UNMISTAKABLE = re.compile(r"<[|｜].+[|｜]>|<\[.+\]>")


def format_of(model: ModelInfo, chosen: str | None = None) -> FimFormat:
    """The model's format, without the file headings if it lacks their markers."""
    markers = set(model.markers)
    candidates = [FORMATS[chosen]] if chosen else [f for f in _ROWS if _may_be(f, model)]
    for form in candidates:
        if markers.issuperset(form.frame_markers):
            if markers.issuperset(form.file_markers):
                return form
            ends = (*form.ends, *form.file_markers)
            return replace(form, ends=ends, repository=(), other_file=(), heading=(), label="")
    if chosen:
        raise BackendError(
            f"{model.name} lacks the {chosen} FIM tokens. Set fim_format to auto.",
            setting="fim_format",
        )
    raise BackendError(
        f"{model.name} has no fill-in-the-middle (FIM) tokens, so it cannot complete code."
        f" Set model to one that has, such as {SUGGESTED_MODEL}.",
        setting="model",
    )


def stop_spellings(form: FimFormat, model: ModelInfo) -> tuple[str, ...]:
    """The control tokens, as the model would spell them out in ordinary tokens."""
    others = filter(_UNMISTAKABLE.fullmatch, model.markers)
    return tuple(dict.fromkeys(spelling.removeprefix("▁") for spelling in (*form.stops, *others)))


def _may_be(form: FimFormat, model: ModelInfo) -> bool:
    named = f"{model.identity} {model.name}".lower()
    return form.told_by in model.markers or form.told_by in named
