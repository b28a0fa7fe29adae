"""Rules that end generation. Each reads the text so far, and says where to cut it, if at all."""

from completion.postprocess.stop.end_of_block import end_of_block
from completion.postprocess.stop.end_of_line import end_of_line
from completion.postprocess.stop.end_of_message import end_of_message
from completion.postprocess.stop.loop import loop
from completion.postprocess.stop.repeat_of_entry import repeat_of_entry
from completion.postprocess.stop.repeat_of_lines_below import repeat_of_lines_below
from completion.postprocess.stop.stutter import stutter
from completion.postprocess.stop.watch import Watch

RULES = (
    end_of_line,
    end_of_block,
    end_of_message,
    repeat_of_lines_below,
    repeat_of_entry,
    loop,
    stutter,
)


def first_cut(watch: Watch) -> int | None:
    return min((cut for rule in RULES if (cut := rule(watch)) is not None), default=None)
