"""The languages that can be parsed. A grammar is loaded when it is first needed."""

from functools import cache
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Parser

from completion.text.languages import canonical_id

# The wheel's name after `tree_sitter_`, and the function that gives its grammar.
_GRAMMARS = {
    **{name: (name, "language") for name in ("python", "javascript", "go", "rust", "java", "lua")},
    **{name: (name, "language") for name in ("c", "cpp")},
    "javascriptreact": ("javascript", "language"),
    "typescript": ("typescript", "language_typescript"),
    "typescriptreact": ("typescript", "language_tsx"),
    "shellscript": ("bash", "language"),
}


def parser_for(language_id: str) -> Parser | None:
    """A new one each time, since threads cannot share one."""
    row = _GRAMMARS.get(canonical_id(language_id))
    return Parser(_load(*row)) if row else None


def parse_in_pieces(parser: Parser, code: bytes) -> Node:
    """Other threads run only between the pieces."""
    return parser.parse(lambda start, _: code[start : start + 4096]).root_node


@cache
def _load(wheel: str, function: str) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), function)())


def tags_query(language_id: str) -> str:
    """The wheel's `tags.scm` if it has one, and ours, which adds such as fields and constants."""
    wheel, _ = _GRAMMARS[canonical_id(language_id)]
    theirs = getattr(import_module(f"tree_sitter_{wheel}"), "TAGS_QUERY", "")
    ours = (Path(__file__).with_name("queries") / f"{wheel}.scm").read_text(encoding="utf-8")
    # TypeScript's only adds to JavaScript's.
    return theirs + ours + (tags_query("javascript") if wheel == "typescript" else "")
