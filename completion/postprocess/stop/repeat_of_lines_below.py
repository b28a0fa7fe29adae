import re

from completion.postprocess.stop.watch import Line, Watch
from completion.text.lines import depth
from completion.text.tags import times_left_open

# So many lines in a row are a repeat, whatever they say.
_CERTAIN = 3

# Lines that correct code has many of: closers, lone keywords, decorators, rules and openers.
_COMMON = re.compile(r"\W*\w*\W*|\s*(?:@|#\[|\} else|return \w+;?$).*|.*[:,{(\[]")
_BLOCK_END = re.compile(r"\s*(?:end|fi|done|esac|</[\w:.-]+>)")


def repeat_of_lines_below(watch: Watch) -> int | None:
    """Stops where the model has run into the lines that follow the cursor, at their indentation."""
    below = watch.cursor.lines_below
    for index, line in enumerate(watch.lines):
        is_repeat = below and below[0].startswith(line.text) and _repeats(watch, index)
        if is_repeat and not _ends_own_block(watch, line):
            return watch.lines[index - 1].end if index else 0
    return None


def _ends_own_block(watch: Watch, line: Line) -> bool:
    """`if (a) {` … `}` may end just like the block around it, in unindented code."""
    if (times_left_open(watch.text[: max(line.start, 0)], line.text) or 0) > 0:
        return True
    return not watch.cursor.nesting.has_spare_closer and bool(watch.own_open_at(line.start))


def _ends_cursors_block(watch: Watch, line: Line) -> bool:
    deeper = depth(line.text) - depth(watch.cursor.line_before)
    if line.text.lstrip().startswith("return "):
        return deeper <= 0
    return deeper < 0 and bool(_BLOCK_END.fullmatch(line.text))


def _repeats(watch: Watch, index: int) -> bool:
    lines, below = watch.lines[index:], watch.cursor.lines_below
    matched = 0
    for line, existing in zip(lines, below, strict=False):
        if not _is_same(line, existing, may_be_cut=bool(matched) or watch.ended == "length"):
            break
        matched += line.is_whole or watch.ended is not None
    if not matched:
        return False
    is_last = watch.ended is not None or watch.scope == "line"
    if matched >= _CERTAIN or (is_last and matched == len(lines)):
        return True
    if index and _ends_cursors_block(watch, lines[0]):
        return True
    telling = sum(not _COMMON.fullmatch(line.text) for line in lines[:matched])
    # A first line that is also the next one may be meant twice, as a row or a ruler is.
    return telling >= (1 if index else 2) or (matched > 1 and matched == len(below))


def _is_same(line: Line, existing: str, *, may_be_cut: bool) -> bool:
    return line.text == existing or (
        may_be_cut and not line.is_whole and existing.startswith(line.text)
    )
