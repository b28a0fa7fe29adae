"""What could be typed where code is unfinished: at the caret marker, and after a first line."""

from completion.text.languages import canonical_id

_C = "x|x;|()|(x)|{}|+|1|;;|x;;|x: x"
_JAVASCRIPT = f'{_C}|x()|"x"|x in x'
# The least code of each kind that may be missing, the likeliest first.
_FILLERS = {
    "python": "x|()|x()|+|1|x: x|in x|x in x|for x in x|else x|x import x|class x: x",
    "go": 'x|()|x()|{}|+|"x"|x x',
    "rust": "x|x;|()|x()|{}|+|1|'x|<x>|x: x|x = x|x in x",
    "java": f"{_C}|x()|x x|[]|default|finally {{}}",
    "c": _C,
    "cpp": f"{_C}|x()|[]|public|catch (x) {{}}",
    "lua": "x|()|x()|+|x, x|x in x",
    "shellscript": "x|{ x; }|do x; done",
}
# What may finish a statement that goes on: inside its open brackets, and then after them.
_SEQUELS = {
    "python": (("", " x"), ("", ":")),
    "lua": (("", " x", " end"), ("", " end", " then end", " do end")),
    "shellscript": (("", " x"), ("", "; fi", "; done", "; then x; fi", "; do x; done")),
}
_SEQUELS_WITH_BRACES = (("", " x", " {}"), ("", ";", " {}"))


def fillers(language_id: str) -> list[str]:
    return ["", *_FILLERS.get(canonical_id(language_id), _JAVASCRIPT).split("|")]


def endings(language_id: str, closers: str) -> list[str]:
    inside, outside = _SEQUELS.get(canonical_id(language_id), _SEQUELS_WITH_BRACES)
    return [*dict.fromkeys(f"{inner}{closers}{outer}" for inner in inside for outer in outside)]
