"""What a parser says of a function so far. A `body` is the text of the gap, with its caret."""

import ast
import re
import warnings
from typing import Literal

from tree_sitter import Node

from benchmarks.accuracy.tasks import Task
from benchmarks.functions.tasks import indent_of
from benchmarks.grammars import function_around, tree_of
from harness.editor import CARET

Verdict = Literal["sound", "left open", "broken"]

_MOST_OPEN = 8
_EXITS = ("return_statement", "raise_statement", "throw_statement", "return_expression")
# What ends in an exit if its last part does.
_WRAPPERS = re.compile(
    r"block|statement_(?:block|list)|\w+_(?:clause|case)|switch_\w+"
    r"|(?:\w*switch|select|try|with|expression)_statement"
)


def head_of(task: Task) -> str:
    """The gap starts with the caret's line, since an item may replace its indentation."""
    return task.before.rstrip(" \t")


def document(task: Task, body: str) -> str:
    return head_of(task) + body.replace(CARET, "") + task.after


def verdict(task: Task, before: str, after: str) -> Verdict | None:
    """Of one Tab, which need not close what was open. None if the file was broken already."""
    if (were_open := open_blocks(task, before)) is None:
        return None
    if (are_open := open_blocks(task, after)) is None:
        return "broken"
    return "left open" if are_open > were_open else "sound"


def open_blocks(task: Task, body: str) -> int | None:
    """How many closers make the file parse. In Python, a header without a body lacks one."""
    body = body.replace(CARET, "")
    if task.language == "python":
        last_line = body.rstrip().rpartition("\n")[2]
        endings = ["", f"\n{indent_of(last_line)} pass"]
    else:
        closer = "\nend" if task.language == "ruby" else "\n}"
        endings = [closer * count for count in range(_MOST_OPEN + 1)]
    texts = (document(task, body + ending) for ending in endings)
    return next((n for n, text in enumerate(texts) if _parses(text, task.language)), None)


def has_ended(task: Task, body: str) -> bool:
    """Whether a user would stop: the caret has left the function, or follows its last return."""
    if not (function := _function(task, body)) or not (last := _last_statement(task, function)):
        return False
    text = document(task, body).encode()
    caret = len((head_of(task) + body[: body.index(CARET)]).encode())
    if task.language == "python":
        has_left = any(node.start_byte < caret for node in _code_after(function))
    else:
        has_left = caret >= function.end_byte
    is_at_end = not re.search(rb"\w", text[caret : last.end_byte])
    return has_left or (is_at_end and _exits(last, function))


def is_finished(task: Task, body: str) -> bool:
    """Where the true body doesn't end in a return either, any body that parses has to count."""
    if has_ended(task, body):
        return True
    function = _function(task, body)
    if not function or not _last_statement(task, function):
        return False
    true = _function(task, task.before.removeprefix(head_of(task)) + task.truth)
    return not _exits(_last_statement(task, true), true)


def _parses(text: str, language: str) -> bool:
    if language != "python":
        return not tree_of(text, language).has_error
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def _function(task: Task, body: str) -> Node | None:
    if not _parses(text := document(task, body), task.language):
        return None
    end = len(task.before.rstrip().encode())
    return function_around(tree_of(text, task.language).descendant_for_byte_range(end - 1, end))


def _last_statement(task: Task, function: Node) -> Node | None:
    """A docstring, which the task came with, is none."""
    last = _last_part(function.child_by_field_name("body"))
    return last if last and last.end_byte > len(task.before.encode()) else None


def _last_part(node: Node | None) -> Node | None:
    parts = [part for part in node.named_children if not part.is_extra] if node else []
    return parts[-1] if parts else None


def _code_after(node: Node) -> list[Node]:
    return [part for part in node.parent.named_children if part.start_byte >= node.end_byte]


def _exits(node: Node | None, function: Node) -> bool:
    """Of a statement with branches, only the last branch is looked at."""
    if node is None:
        return False
    if node.type in _EXITS:
        return True
    if node.type in ("if_statement", "if_expression"):
        otherwise = node.children_by_field_name("alternative")[-1:]
        return any(part.type != "elif_clause" and _exits(part, function) for part in otherwise)
    if node.type == "expression_statement" and node.text.endswith(b";"):
        return _last_part(node).type in _EXITS
    if _WRAPPERS.fullmatch(node.type):
        return _exits(_last_part(node), function)
    # Rust returns its last expression.
    has_result = function.type == "function_item" and function.child_by_field_name("return_type")
    is_loop = node.type in ("for_expression", "while_expression")
    return bool(has_result) and not is_loop and not node.text.endswith(b";")
