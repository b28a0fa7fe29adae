"""Someone typing eight lines into the middle of a file, in an editor that closes brackets."""

from harness.backend import cursor_between, python_file

BACKSPACE, DOWN = "\b", "\v"
# The editor indents after Enter. DOWN moves past the closers that Enter pushed to the next line.
KEYS = (
    "result = dict(items)\n"
    f'name = resutl{BACKSPACE * 2}lt.get("name")\n'
    "\n"
    "result.update({\n"
    f'"total": len(items),{DOWN}\n'
    "if key in result:\n"
    f"print(name, valeu{BACKSPACE * 2}ue)"
)
LINES = """\
    result = dict(items)
    name = result.get("name")
    \n\
    result.update({
        "total": len(items),
    })
    if key in result:
        print(name, value)"""

_CLOSERS = {"(": ")", "{": "}", '"': '"'}


def keystrokes():
    """The cursor before the first key, and after each."""
    lines = python_file(300).splitlines(keepends=True)
    before, after = "".join(lines[:152]) + "    ", "\n" + "".join(lines[152:])
    yield cursor_between(before, after)
    for key in KEYS:
        before, after = _press(key, before, after)
        yield cursor_between(before, after)


def _press(key, before, after):
    if key == BACKSPACE:
        return before[:-1], after
    if key == DOWN:
        end = after.index("\n", 1)
        return before + after[:end], after[end:]
    if key == "\n":
        line = before.rpartition("\n")[2]
        indent = "\n" + line.removesuffix(line.lstrip())
        if before.endswith("{"):
            return before + indent + "    ", indent + after
        return before + indent + "    " * before.endswith(":"), after
    if key in _CLOSERS.values() and after.startswith(key):
        return before + key, after[1:]
    return before + key, _CLOSERS.get(key, "") + after
