"""One file a proposer. Each offers `propose(change, situation)`."""

from completion.next_edit.propose import (
    add_import,
    follow_calls,
    follow_rename,
    follow_siblings,
    repeat_lines,
    repeat_replacement,
    respell,
)

# Each with how many of the last changes it looks at.
PROPOSERS = (
    (follow_rename.propose, 32),
    (follow_calls.propose, 12),
    (repeat_replacement.propose, 6),
    (respell.propose, 6),
    (repeat_lines.propose, 6),
    (follow_siblings.propose, 6),
    (add_import.propose, 2),
)
