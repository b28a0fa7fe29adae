"""Finds parameters, local variables and private functions, each with all its uses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from benchmarks.grammars import FUNCTIONS, descendants, function_around, tree_of
from completion.text.grammars import parser_for

KINDS = ("parameter", "local", "function")

# Besides the kinds: @member is no use of a variable, and @unclear marks a name that syntax alone
# can't follow, or whose rename takes more than replacing it.
_SCRIPT = """
    (variable_declarator name: (identifier) @local)
    (program (function_declaration name: (identifier) @function))
    [(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @unclear
    (arrow_function parameter: (identifier) @unclear)
    (array_pattern (identifier) @unclear)
    (pair_pattern value: (identifier) @unclear)
    (for_in_statement left: (identifier) @unclear)
    (catch_clause parameter: (identifier) @unclear)
    (export_specifier (identifier) @unclear)
"""
_QUERIES = {
    "python": """
        (parameters (identifier) @parameter)
        (typed_parameter (identifier) @parameter)
        (default_parameter name: (identifier) @parameter)
        (typed_default_parameter name: (identifier) @parameter)
        (assignment left: (identifier) @local)
        (module (function_definition name: (identifier) @function (#match? @function "^_[a-z]")))
        (attribute attribute: (identifier) @member)
        (keyword_argument name: (identifier) @member @keyword)
        (class_definition (block (expression_statement (assignment left: (identifier) @unclear))))
        (function_definition body: (block (function_definition name: (identifier) @unclear)))
        (lambda_parameters (identifier) @unclear)
        (for_in_clause left: [(identifier) @unclear (_ (identifier) @unclear)])
        (dotted_name (identifier) @unclear)
        ((identifier) @unclear (#any-of? @unclear "self" "cls"))
    """,
    "javascript": _SCRIPT + "(formal_parameters (identifier) @parameter)",
    "typescript": _SCRIPT
    + """
        (required_parameter pattern: (identifier) @parameter)
        (optional_parameter pattern: (identifier) @parameter)
        (required_parameter (accessibility_modifier) pattern: (identifier) @unclear)
    """,
    "go": """
        (parameter_declaration name: (identifier) @parameter)
        (var_spec name: (identifier) @local)
        (short_var_declaration left: (expression_list (identifier) @local))
        (function_declaration name: (identifier) @function (#match? @function "^[a-z]"))
        (keyed_element . (literal_element (identifier) @unclear))
        (range_clause left: (expression_list (identifier) @unclear))
        (type_switch_statement alias: (expression_list (identifier) @unclear))
    """,
    "rust": """
        (parameter pattern: (identifier) @parameter)
        (let_declaration pattern: (identifier) @local)
        (source_file (function_item . name: (identifier) @function))
        (scoped_identifier (identifier) @member)
        (token_tree ["." "::"] . (identifier) @member)
        (token_tree (identifier) @unclear . [":" "=" "::"])
        (shorthand_field_initializer (identifier) @unclear)
        (shorthand_field_identifier) @unclear
        (closure_parameters (identifier) @unclear)
        (for_expression pattern: (identifier) @unclear)
        (tuple_pattern (identifier) @unclear)
        (tuple_struct_pattern (identifier) @unclear)
        (match_pattern (identifier) @unclear)
        (ref_pattern (identifier) @unclear)
    """,
}
_BLOCKS = {*FUNCTIONS, "block", "statement_block"}
# What is declared in the head of one of these ends with it.
_HEADED = ("if_statement", "for_statement", "switch_statement", "_case", "function_type")


@dataclass(frozen=True)
class Symbol:
    kind: str
    name: str
    # Offsets in bytes.
    definition: int
    uses: tuple[int, ...]


def symbols(text: str, language: str) -> Iterator[Symbol]:
    """Leaves out names that are shadowed or otherwise unclear."""
    if language not in _QUERIES or (root := tree_of(text, language)).has_error:
        return
    captured = defaultdict(list, QueryCursor(_query(language)).captures(root))
    kinds = {node: kind for kind in KINDS for node in captured[kind]}
    unclear, members = set(captured["unclear"]), set(captured["member"])
    keywords = {node.text for node in captured["keyword"]}
    named = defaultdict(list)
    for node in descendants(root):
        if node in unclear or (node.type == "identifier" and node not in members):
            named[node.text].append(node)
    for definition in sorted(kinds, key=lambda node: node.start_byte):
        kind, name = kinds[definition], definition.text.decode()
        scope = root if kind == "function" else _scope(definition, language)
        # Callers may name a parameter, and Rust's format strings may name any variable.
        if name == "_" or not scope or (kind == "parameter" and definition.text in keywords):
            continue
        if language == "rust" and any(f"{{{name}{end}".encode() in scope.text for end in ":}"):
            continue
        inside = [node for node in named[definition.text] if _holds(scope, node)]
        uses = [node for node in inside if node != definition]
        # Python assigns again where other languages declare a new variable.
        is_shadowed = any(
            node in kinds and (language != "python" or _scope(node, language) != scope)
            for node in uses
        )
        # In `let a = f(a)`, the second is another variable.
        statement = definition.parent
        statement = statement.parent if statement.type == "expression_list" else statement
        is_shadowed |= kind == "local" and any(_holds(statement, node) for node in uses)
        is_first = kind == "function" or inside[0] == definition
        if is_first and not is_shadowed and unclear.isdisjoint(inside):
            yield Symbol(kind, name, definition.start_byte, tuple(use.start_byte for use in uses))


@cache
def _query(language: str) -> Query:
    return Query(parser_for(language).language, _QUERIES[language])


def _scope(definition: Node, language: str) -> Node | None:
    if language == "python" or not function_around(definition):
        return function_around(definition)
    node = definition.parent
    while node.type not in _BLOCKS and not node.type.endswith(_HEADED):
        node = node.parent
    return node


def _holds(scope: Node, node: Node) -> bool:
    return scope.start_byte <= node.start_byte < scope.end_byte
