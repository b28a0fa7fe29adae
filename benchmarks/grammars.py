"""Parsers to judge by. Unlike infilld, the benchmarks can parse Ruby too."""

from collections.abc import Iterator

import tree_sitter_ruby
from tree_sitter import Language, Node, Parser

from completion.text.grammars import parser_for

FUNCTIONS = {
    *("function_definition", "function_declaration", "function_item", "function_expression"),
    *("method", "singleton_method", "method_declaration", "method_definition"),
    *("arrow_function", "func_literal"),
}


def tree_of(text: str, language: str) -> Node:
    is_ruby = language == "ruby"
    parser = Parser(Language(tree_sitter_ruby.language())) if is_ruby else parser_for(language)
    return parser.parse(text.encode()).root_node


def descendants(node: Node) -> Iterator[Node]:
    """In the order of the text, from the node itself."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.named_children)


def function_around(node: Node | None) -> Node | None:
    while node and node.type not in FUNCTIONS:
        node = node.parent
    return node
