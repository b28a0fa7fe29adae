"""Tasks where the next name is a library's. Patterns find them, and not infilld itself."""

import itertools
import random
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.accuracy.tasks import Task
from benchmarks.corpus import CALLERS, Package

_A_FILE = 4
_LIBRARY_FILES = {"python": ("*.py", "*.pyi"), "typescript": ("*.d.ts",)}
_IMPORT = re.compile(
    r"^ *from (?P<module>[\w.]+) import (?P<names>\([^()]*\)|.*)"
    r"|^import (?:type )?(?P<braces>\{[^{}]*\}) from ['\"](?P<package>[^'\"]+)",
    re.MULTILINE,
)
_IMPORTED_NAME = re.compile(r"(?:^|[,({])\s*(?:type )?(\w{4,})")
_MEMBER_OR_KEYWORD = re.compile(r"(?<=[\w)\]?]\.)[^\W\d]\w+|(?<=[( ])\w+(?==[^=])")
# A function, class, field or parameter.
_DECLARED = re.compile(
    r"\b(?:def|class|function|const|self\.) ?(\w+)|^\s*(?:readonly )?(\w+)\??(?::|\(| = )",
    re.MULTILINE,
)
_PROSE = re.compile(r'(?s)""".*?"""|/\*.*?\*/|(?:#|//) [^\n]*|"[^"\n]*"|\'[^\'\n]*\'')
# A name of one short word, such as `get`, may as well be the language's own.
_TELLING = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]|\w{8}")
_NODES_NAMES = """
Object.getOwnPropertyNames(globalThis)
    .flatMap((name) => [globalThis[name] ?? {}, globalThis[name]?.prototype ?? {}])
    .flatMap(Object.getOwnPropertyNames)
    .join(" ")
"""


def library_names(split: str, rng: random.Random, *, is_import: bool) -> Iterator[Task]:
    """The callers take turns, and each name comes once for a caller."""
    each = [_tasks_of(caller, random.Random(rng.random()), is_import) for caller in CALLERS[split]]
    return filter(None, itertools.chain(*itertools.zip_longest(*each)))


def is_invented(name: str, root: Path) -> bool:
    """Whether no file of the project or its libraries has that word."""
    return name not in _words_below(root)


@cache
def _words_below(root: Path) -> set[str]:
    files = (file for file in root.rglob("*") if file.suffix in (".py", ".pyi", ".ts"))
    return {word for file in files for word in re.findall(r"\w+", file.read_text())}


def _tasks_of(caller: Package, rng: random.Random, is_import: bool) -> list[Task]:
    patterns = _LIBRARY_FILES[caller.language]
    library = _declared([file for each in patterns for file in caller.installed.rglob(each)])
    foreign = library - _declared(caller.sources()) - _built_in(caller.language)
    tasks: dict[str, Task] = {}
    for path in caller.sources():
        text = path.read_text()
        imports = [each for each in _IMPORT.finditer(text) if _is_installed(each, caller)]
        if is_import:
            spans = [span for each in imports for span in _imported_names(each)]
        elif imports or any(f"\nimport {each.name}" in text for each in caller.installed.iterdir()):
            spans = _first_uses(text, foreign)
        else:
            continue
        for start, end in rng.sample(spans, min(len(spans), _A_FILE)):
            task = _task(caller, path, text, start, rng.randrange(3), is_import)
            tasks.setdefault(text[start:end], task)
    return rng.sample([*tasks.values()], len(tasks))


def _declared(files: list[Path]) -> set[str]:
    return {a or b for file in files for a, b in _DECLARED.findall(file.read_text())}


@cache
def _built_in(language: str) -> set[str]:
    if language == "python":
        return {name for kind in (str, bytes, list, dict, set, Path) for name in dir(kind)}
    listed = subprocess.run(
        ["node", "-p", _NODES_NAMES], check=True, capture_output=True, text=True
    )
    return set(listed.stdout.split())


def _is_installed(statement: re.Match[str], caller: Package) -> bool:
    name = (statement["module"] or "").split(".")[0] or statement["package"] or "."
    folder = "/".join(name.split("/")[:2])
    return not name.startswith(".") and (caller.installed / folder).is_dir()


def _imported_names(statement: re.Match[str]) -> list[tuple[int, int]]:
    group = "names" if statement["module"] else "braces"
    start = statement.start(group)
    found = _IMPORTED_NAME.finditer(statement[group])
    return [(start + name.start(1), start + name.end(1)) for name in found]


def _first_uses(text: str, foreign: set[str]) -> list[tuple[int, int]]:
    """Only names that the nearby code does not already show."""
    code = _PROSE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    return [
        name.span()
        for name in _MEMBER_OR_KEYWORD.finditer(code)
        if name[0] in foreign
        and _TELLING.search(name[0])
        and not re.match(r"\s*(?:from|import)\b", code[code.rfind("\n", 0, name.start()) + 1 :])
        and name[0] not in text[max(name.start() - 2000, 0) : name.start()]
        and name[0] not in text[name.end() : name.end() + 600]
    ]


def _task(caller: Package, path: Path, text: str, start: int, typed: int, is_import: bool) -> Task:
    cut, end = start + typed, text.index("\n", start)
    after = text[end:]
    if is_import:
        # The editor has closed the braces. The code that will use the name is not written yet.
        statement = next(each for each in _IMPORT.finditer(text) if each.end() > start)
        end = min(end, statement.end("braces") - 2) if statement["braces"] else end
        after = text[end : text.index("\n", statement.end()) + 1]
    name = path.relative_to(caller.root).as_posix()
    id_ = f"{caller.name}/{name}:{start}+{typed}"
    truth = text[cut:end]
    return Task(id_, caller.root, name, caller.language, text[:cut], after, truth, is_one_name=True)
