"""Names in code, found by patterns that suit most languages."""

import re
from functools import lru_cache

NAME = re.compile(r"[^\W\d]\w{2,}")

_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]{2,}")
_KEYWORDS = frozenset(
    """
    and any async await bool boolean break case catch char class const continue def default elif
    else end enum except export extends false False finally for from func function impl import
    include inline int interface let local mut new nil None not null NULL number private pub public
    raise readonly return self Self static str string struct switch the then this throw true True
    try type typedef undefined unsigned use var void while with yield
    """.split()  # noqa: SIM905
)

# The last group that matched is the name.
DEFINITION = re.compile(
    r"""^[ \t]*(?:(?:export|default|pub(?:\(\w+\))?|async|abstract
                    |local|declare|typedef|public|final)[ ])*
        (?:(?:def|fn|function\*?|class|struct|enum|union|interface|trait|type|module|\#define)[ ]+
           (?:\w+[.:])*(\w+)
          |func[ ](?:\([^()\n]*\)[ ])?(\w+))
      |^(?:(?:export|pub)[ ])?(?:(?:const|let|var|static)[ ])?(\w+)(?::[^=\n]{1,80})?[ ]=[ ]
      |^\}[ ](\w+);
      |^(?!return\b|else\b)(?:[\w:<>,]{1,40}[ *&]{1,4}){1,6}(?:\w+::)?(\w+)\(
      |^[ \t]+(?:public|protected)[ ](?:[\w<>,\[\]?.]{1,40}[ ]){1,5}(\w+)\(
    """,
    re.MULTILINE | re.VERBOSE,
)

IMPORT = re.compile(
    r"""^(?:(?:from[ ]\S+[ ])?import[ ](?:type[ ])?(?:\([^()]{0,2000}\)|\{[^{}]{0,2000}\})?.*
          |\#[ ]*include.*|(?:pub[ ])?use[ ][^;]{0,500};|using[ ].*|source[ ].*
          |(?:const|let|var|local)[ ].{0,200}\brequire\b.*|require\b.*)""",
    re.MULTILINE | re.VERBOSE,
)


def names_in(text: str) -> set[str]:
    return set(NAME.findall(text)) - _KEYWORDS


@lru_cache(maxsize=2**14)
def parts_of(name: str) -> frozenset[str]:
    """`parseHTTPHeader` has parse, http and header."""
    return frozenset(part.lower() for part in _PART.findall(name))


def defined_in(text: str) -> set[str]:
    return {match[match.lastindex or 0] for match in DEFINITION.finditer(text)}


def definition_term(name: str) -> str:
    """How the index knows that a file defines a name, and does not only mention it."""
    return f"={name}"
