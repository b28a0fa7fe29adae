"""The typed keys as JSON lines, for calibrating without an editor."""

import json
from pathlib import Path

from benchmarks.recorded.stretches import Stretch


def export_keys(stretches: list[Stretch], path: Path) -> None:
    """`text` is the document just before the key, and `offset` counts code points into it."""
    with path.open("w") as file:
        for stretch in stretches:
            text, caret = stretch.text, None
            for number, step in enumerate(stretch.steps):
                if step.truth:
                    key = {
                        "stretch": stretch.name,
                        "step": number,
                        "path": stretch.path,
                        "language": stretch.language,
                        "offset": step.edit.caret_before,
                        "is_in_place": step.edit.caret_before == caret,
                        "truth": step.truth.text,
                        "text": text,
                    }
                    print(json.dumps(key), file=file)
                text, caret = step.edit.applied_to(text), step.edit.caret_after
