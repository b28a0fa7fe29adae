import pytest

from completion.postprocess.syntax.parsing import parses
from completion.text.grammars import parser_for
from tests.support.accepting import accept

WHOLE = {
    "python": "def f():\n    return 1\n",
    "javascript": "function f() { return 1 }",
    "typescript": "function f(): number { return 1 }",
    "typescriptreact": "const a = <b>{1 as number}</b>",
    "go": "package a\nfunc f() int { return 1 }\n",
    "rust": "fn f() -> u8 { 1 }",
    "c": "int f(void) { return 1; }",
    "cpp": "template <class T> T f() { return {}; }",
    "java": "class A { int f() { return 1; } }",
    "lua": "local function f() return 1 end",
    "sh": "if true; then echo 1; fi",
}


@pytest.mark.parametrize("language", WHOLE)
def test_every_grammar_loads(language):
    assert parses(parser_for(language), WHOLE[language])
    assert not parses(parser_for(language), WHOLE[language] + "\n)(")


def test_a_suggestion_that_breaks_whole_code_is_not_shown():
    assert accept("print(‸)\n", model_says="1 2 +") is None


def test_nor_is_one_that_breaks_pythons_indentation():
    document = "def f():\n    a = 1\n‸\n    return a\n"
    assert accept(document, model_says="b = 2") is None
    assert accept(document, model_says="    b = 2") == document.replace("‸", "    b = 2")


def test_it_is_cut_back_to_what_parses():
    assert accept("a = 1\n‸\n", model_says="b = 2\nc = = 3") == "a = 1\nb = 2\n"


@pytest.mark.parametrize(
    ("language", "document", "model_says", "expected"),
    [
        ("python", "‸\n", "a = 1\nb = [\n    1,\n    2", "a = 1\n"),
        ("python", "‸\n", "a = 1\nfor b in c:\n    if b:\n        d", "a = 1\n"),
        ("python", "‸\n", "if a:\n    b", "if a:\n"),
        ("go", "func f() {\n\t‸\n}\n", "a()\n\tif b {\n\t\tc()\n\t\td", "func f() {\n\ta()\n}\n"),
        ("kotlin", "‸\n", "a()\nif (b) {\n    c()\n    d", "a()\n"),
    ],
)
def test_the_limit_leaves_complete_statements(language, document, model_says, expected):
    assert accept(document, model_says=model_says, language=language, finish="length") == expected


@pytest.mark.parametrize(
    ("language", "document", "line"),
    [
        ("python", "def f():\n    ‸\n    return 1\n", "total = sum("),
        ("python", "x = 1\nif ‸\n", "x:"),
        ("python", "‸\n", "try:"),
        ("python", "‸\n", "@cache"),
        ("javascript", "function f() {\n  ‸\n}\n", "items.forEach((item) => {"),
        ("javascript", "function f() {\n  ‸\n}\n", "const a ="),
        ("c", "int f() {\n  ‸\n}\n", "if (a &&"),
        ("c", "‸\n", "struct a {"),
        ("c", "‸\n", "int main(void)"),
        ("rust", "fn f() {\n    ‸\n}\n", "match a {"),
        ("lua", "‸\n", "for i = 1, 2 do"),
        ("shellscript", "‸\n", "if [ -f a ]; then"),
    ],
)
def test_the_first_line_of_a_statement_is_shown(language, document, line):
    result = accept(
        document, model_says=f"{line}\n  a", language=language, multiline="never", invoked=False
    )
    assert result == document.replace("‸", line)


def test_code_that_is_broken_elsewhere_is_not_judged():
    assert (
        accept("def f(:\n    x = ‸\n", model_says="1 +", invoked=False) == "def f(:\n    x = 1 +\n"
    )


def test_a_doubtful_end_to_a_half_typed_line_is_shown_only_when_asked_for():
    assert accept("x = ‸\n", model_says="1 +", invoked=False) is None
    assert accept("x = ‸\n", model_says="1 +", invoked=True) == "x = 1 +\n"


def test_a_line_that_nothing_could_finish_is_not_judged():
    assert accept("x = = pri‸\n", model_says="nt()", invoked=False) == "x = = print()\n"


@pytest.mark.parametrize(("typed", "more"), [('rule = """all:', " main"), ("print(a", ", b")])
def test_what_the_user_left_open_may_stay_open(typed, more):
    assert accept(f"{typed}‸\n", model_says=more, invoked=False) == f"{typed}{more}\n"
