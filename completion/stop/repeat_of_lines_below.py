import re

from completion.stop.watch import Line, Watch

# So many lines in a row are a repeat, whatever they say.
_CERTAIN = 3

# Lines that correct code has many of: closers, lone keywords, decorators, rules and openers.
_COMMON = re.compile(r"\W*\w*\W*|\s*(?:@|#\[|\} else|return \w+;?$).*|.*[:,{(\[]")


def repeat_of_lines_below(watch: Watch) -> int | None:
    """Stops where the model has run into the lines that follow the cursor, at their indentation."""
    below = watch.cursor.lines_below
    for index, line in enumerate(watch.lines):
        if below and below[0].startswith(line.text) and _repeats(watch, index):
            # `if (a) {` … `}` may end just like the block around it, in unindented code.
            if watch.cursor.nesting.has_spare_closer or not watch.own_open_at(line.start):
                return watch.lines[index - 1].end if index else 0
    return None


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
    telling = sum(not _COMMON.fullmatch(line.text) for line in lines[:matched])
    # A first line that is also the next one may be meant twice, as a row or a ruler is.
    return telling >= (1 if index else 2) or (matched > 1 and matched == len(below))


def _is_same(line: Line, existing: str, *, may_be_cut: bool) -> bool:
    return line.text == existing or (
        may_be_cut and not line.is_whole and existing.startswith(line.text)
    )
