"""Whether a text is whole code."""

from itertools import pairwise

from tree_sitter import Node, Parser

_MAY_HOLD_BLOCKS = ("block", "_statement", "_definition", "_clause")


def parses(parser: Parser, text: str) -> bool:
    root = parser.parse(text.encode(errors="replace")).root_node
    is_python = root.type == "module"
    return not root.has_error and (not is_python or _is_evenly_indented(root))


def _is_evenly_indented(root: Node) -> bool:
    """The Python grammar lets a statement pass that is indented for no reason."""
    nodes = [root]
    while nodes:
        node = nodes.pop()
        parts = [part for part in node.named_children if not part.is_extra]
        if node.type in ("module", "block"):
            margin = parts[0].start_point.column if parts else 0
            for above, part in pairwise(parts):
                if part.start_point.row > above.end_point.row and part.start_point.column != margin:
                    return False
        nodes += [part for part in parts if part.type.endswith(_MAY_HOLD_BLOCKS)]
    return True
