"""The files to cut spans from."""

from collections import defaultdict
from pathlib import Path

from completion.text.languages import id_for_file

_LONGEST_LINE = 1_000


def texts_by_language(paths: list[Path], fewest_lines: int = 300) -> dict[str, list[str]]:
    """Without minified files, and languages of which there is too little."""
    texts = defaultdict(list)
    for path in sorted(paths):
        if (language_id := id_for_file(path.name)) and path.is_file():
            text = path.read_text(encoding="utf-8-sig", errors="ignore")
            if 200 < len(text) < 300_000 and max(map(len, text.split("\n"))) < _LONGEST_LINE:
                texts[language_id].append(text)
    return {
        language_id: found
        for language_id, found in sorted(texts.items())
        if sum(text.count("\n") for text in found) >= fewest_lines
    }
