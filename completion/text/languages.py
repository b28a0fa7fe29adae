"""What little we need to know of each language's comments and strings."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Language:
    line_comment: str | None = None
    block_comment: tuple[str, str] | None = None
    # Quotes that end with their line, and quotes that may span lines.
    quotes: tuple[str, ...] = ('"', "'")
    long_quotes: tuple[str, ...] = ()
    # A pattern for literals whose brackets and quotes mean nothing.
    opaque: str | None = None
    # A quote, and what begins code inside it.
    interpolation: tuple[str, str] | None = None
    is_prose: bool = False
    needs_tabs: bool = False


_CHARACTER = r"'(?:\\.|[^\\'\n])'"
_REGEX_LITERAL = (
    r"(?:(?<=[(,=:!])|(?<=[(,=:!] )|\A(?!/ ))"
    r"/(?![/*>])(?:\\.|\[[^\]\n]*\]|[^/\n\\\[])+/"
)

_C = Language("//", ("/*", "*/"))
_JAVA = replace(_C, long_quotes=('"""',))
_JAVASCRIPT = replace(_C, long_quotes=("`",), opaque=_REGEX_LITERAL, interpolation=("`", "${"))
_HASH = Language("#")
_SHELL = Language("#", opaque=r"(?<=\S)#|\\.", interpolation=('"', "$("))
_MARKUP = Language(block_comment=("<!--", "-->"))
_ML = Language("--", quotes=('"',), opaque=_CHARACTER)
_LISP = Language(";", quotes=(), long_quotes=('"',))
_PROSE = Language(quotes=('"', "`"), is_prose=True)

# Each LSP language id, with its files' extensions or whole names.
_TABLE: dict[str, tuple[Language, str]] = {
    "c": (_C, ".c .h"),
    "clojure": (_LISP, ".clj .cljs"),
    "cmake": (_HASH, ".cmake CMakeLists.txt"),
    "cpp": (_C, ".cpp .cc .cxx .hpp .hh .cu"),
    "csharp": (_JAVA, ".cs"),
    "css": (replace(_C, line_comment=None), ".css"),
    "dart": (_JAVA, ".dart"),
    "dockerfile": (_SHELL, "Dockerfile"),
    "elixir": (replace(_HASH, long_quotes=('"""',)), ".ex .exs"),
    "elm": (_ML, ".elm"),
    "fsharp": (replace(_ML, line_comment="//"), ".fs"),
    "go": (replace(_C, long_quotes=("`",)), ".go"),
    "haskell": (_ML, ".hs"),
    "html": (_MARKUP, ".html .htm"),
    "java": (_JAVA, ".java"),
    "javascript": (_JAVASCRIPT, ".js .mjs .cjs"),
    "javascriptreact": (_JAVASCRIPT, ".jsx"),
    "json": (_C, ".json .jsonc"),
    "julia": (Language("#", quotes=('"',), long_quotes=('"""',), opaque=_CHARACTER), ".jl"),
    "kotlin": (_JAVA, ".kt .kts"),
    "lisp": (_LISP, ".lisp .el .scm"),
    "lua": (Language("--", ("--[[", "]]")), ".lua"),
    "makefile": (replace(_SHELL, needs_tabs=True), ".mk Makefile makefile GNUmakefile"),
    "markdown": (_PROSE, ".md .markdown .mdx .qmd .Rmd"),
    "perl": (_SHELL, ".pl .pm"),
    "php": (_C, ".php"),
    "plaintext": (_PROSE, ".txt COMMIT_EDITMSG"),
    "powershell": (_HASH, ".ps1"),
    "python": (Language("#", long_quotes=('"""', "'''")), ".py .pyi"),
    "r": (_HASH, ".r .R"),
    "restructuredtext": (_PROSE, ".rst"),
    "ruby": (_HASH, ".rb"),
    "rust": (replace(_C, quotes=(), long_quotes=('"',), opaque=_CHARACTER), ".rs"),
    "scala": (_JAVA, ".scala"),
    "scss": (_C, ".scss .less"),
    "shellscript": (_SHELL, ".sh .bash .zsh"),
    "sql": (Language("--", ("/*", "*/")), ".sql"),
    "swift": (_JAVA, ".swift"),
    "toml": (replace(_HASH, long_quotes=('"""', "'''")), ".toml"),
    "typescript": (_JAVASCRIPT, ".ts .mts .cts"),
    "typescriptreact": (_JAVASCRIPT, ".tsx"),
    "vue": (replace(_JAVASCRIPT, opaque=None), ".vue .svelte"),
    "xml": (_MARKUP, ".xml .svg"),
    "yaml": (_SHELL, ".yaml .yml"),
    "zig": (_C, ".zig"),
}

# Neovim's and Helix's names, where they differ from LSP's.
_ALIASES = {
    **dict.fromkeys(("sh", "bash", "zsh"), "shellscript"),
    **dict.fromkeys(("text", "gitcommit", "git-commit"), "plaintext"),
    **dict.fromkeys(("mdx", "quarto", "rmd"), "markdown"),
    **dict.fromkeys(("cs", "c-sharp"), "csharp"),
    "make": "makefile",
    "jsonc": "json",
    "jsx": "javascriptreact",
    "tsx": "typescriptreact",
    "rst": "restructuredtext",
}

_BY_FILE = {name: id_ for id_, (_, names) in _TABLE.items() for name in names.split()}


def canonical_id(language_id: str) -> str:
    return _ALIASES.get(language_id.lower(), language_id.lower())


def id_for_file(path: str) -> str:
    name = path.rpartition("/")[2]
    return _BY_FILE.get(name) or _BY_FILE.get(name[name.rfind(".") :], "")


def language(language_id: str) -> Language:
    row = _TABLE.get(canonical_id(language_id))
    return row[0] if row else Language()
