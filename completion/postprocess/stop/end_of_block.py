import re

from completion.postprocess.stop.watch import Line, Watch
from completion.text.lines import depth

_LEADS_ON = re.compile(
    r"(?:[:=\\]|[-=]>|&&|\|\||\b(?:then|do|else)|\bdo \|.*\||\bfunction\b[^{;]*\))$"
    r"|^\s*(?:@|(?:if|for|while|def|class|module|case|begin)\b[^;}]*$|<\w[^/]*>$)"
)
# In the C family, its brace may be on the next line.
_SIGNATURE = re.compile(r"\s*(?:[\w:<>,*&\[\]]+ )+[*&]*[\w:]+ ?\(.*\)")
_CARRIES_ON = (
    *("else", "elif", "elsif", "elseif", "except", "finally", "catch", "rescue"),
    *("then", "do", "until", "end", "fi", "done", "esac"),
)
_PART_OF_STATEMENT = re.compile(rf"[)\]{{}}]|</|(?:{'|'.join(_CARRIES_ON)})\b(?! *[-+]?=)")


def end_of_block(watch: Watch) -> int | None:
    """Stops after a statement and its block. On a block's blank last line, after that block."""
    if watch.scope != "block" or not watch.lines:
        return None
    cursor, head, last = watch.cursor, watch.lines[0], watch.lines[-1]
    starts_here = head.start <= 0 or _is_unclosed(watch, 0)
    floor = depth(head.text if head.start <= 0 or not starts_here else cursor.line_before)
    next_depth = depth(cursor.next_line)
    is_new_line = not (starts_here and cursor.line_before.strip())
    fills_block = is_new_line and next_depth < floor

    if last is not head and not _is_unclosed(watch, last.start):
        previous = watch.lines[-2]
        if depth(last.text) < floor:
            return previous.end
        is_decorated = previous.text.lstrip().startswith("@")
        if depth(last.text) == floor and not (fills_block or is_decorated or _may_carry_on(last)):
            return previous.end

    if not last.is_whole or fills_block:
        return None
    if last is head and next_depth > floor and not _closers_follow(watch, last.end):
        return last.end  # Its body is already there.
    is_complete = depth(last.text) <= floor and not _leads_on(watch, last)
    return last.end if is_complete and not _is_unclosed(watch, last.end + 1) else None


def _leads_on(watch: Watch, line: Line) -> bool:
    is_c_family = watch.cursor.language.line_comment == "//"
    return bool(_LEADS_ON.search(line.text) or (is_c_family and _SIGNATURE.fullmatch(line.text)))


def _is_unclosed(watch: Watch, position: int) -> bool:
    """Whether the statement has opened something that no later line closes."""
    nesting = watch.cursor.nesting
    return _closers_follow(watch, position) or any(
        nesting.owes(opener) and not opener.ends_with_line for opener in watch.open_at(position)
    )


def _closers_follow(watch: Watch, position: int) -> bool:
    """Whether a stop here would leave closers from the cursor's line dangling."""
    closers, end = watch.cursor.nesting.closers, watch.cursor.closers_end
    return bool(end) and any(
        o in closers and closers[o].end <= end for o in watch.open_at(position)
    )


def _may_carry_on(line: Line) -> bool:
    start = line.text.lstrip()
    is_undecided = not line.is_whole and any(
        word.startswith(start) for word in (*_CARRIES_ON, "</")
    )
    return is_undecided or bool(_PART_OF_STATEMENT.match(start))
