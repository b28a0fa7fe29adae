"""Reading syntax trees."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_LONGEST_SIGNATURE = 1200
_COMMENT = re.compile(r"/\*.*?\*/|(?<!\S)(?:#|//+)(?: [^\n]*|$)", re.DOTALL | re.MULTILINE)


def text_of(node: Node | None, field: str = "") -> str:
    node = node.child_by_field_name(field) if node and field else node
    return node.text.decode(errors="replace") if node and node.text else ""


def children(node: Node | None, field: str = "") -> list[Node]:
    """The named ones, without comments."""
    node = node.child_by_field_name(field) if node and field else node
    return [child for child in node.named_children if not child.is_extra] if node else []


def descendants(node: Node, kinds: tuple[str, ...]) -> Iterator[Node]:
    """The outermost ones of these kinds."""
    waiting = children(node)[::-1]
    while waiting:
        if (child := waiting.pop()).type in kinds:
            yield child
        else:
            waiting += children(child)[::-1]


def signature(node: Node, until: Node | None = None) -> str:
    """Its text on one line, up to its body or to `until`."""
    body = until or node.child_by_field_name("body")
    length = (body.start_byte if body else node.end_byte) - node.start_byte
    code = (node.text or b"")[: min(length, 8 * _LONGEST_SIGNATURE)].decode(errors="replace")
    text = re.sub(r"(?<=[(\[<]) |,? (?=[)\]])", "", " ".join(_COMMENT.sub("", code).split()))
    return text if len(text) <= _LONGEST_SIGNATURE else f"{text[:_LONGEST_SIGNATURE]}..."
