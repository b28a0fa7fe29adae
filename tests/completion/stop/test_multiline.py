import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    ("language", "document", "kept", "dropped"),
    [
        ("python", "a = ‸\n", "1", "\nb = 2"),
        ("python", "a = ‸\n", "[\n    1,\n]", "\nb = 2"),
        ("python", "if ‸\n", "a:\n    b()\nelse:\n    c()", "\nd()"),
        ("python", "if ‸\n    b()\n", "a:", "\n    c()"),
        ("python", "‸\n", "@cache\ndef f():\n    a = 1\n\n    return a", "\n\nf()"),
        ("python", "def f():\n    ‸\n", "a = 1\n    return a", "\n\nf()"),
        ("python", "def f():\n  ‸", "  if a:\n        b()\n    return a", "\n\nf()"),
        ("python", "def f():‸\n", "\n    a = 1\n    return a", "\n\nf()"),
        ("python", "def f():\n    ‸\n    g()\n", "a = 1", "\n    b = 2"),
        ("python", "‸\n", "for a in b:\n    c()", "\nend = 1"),
        ("python", "a = ‸\n", "b \\\n    + c", "\nd = 1"),
        ("c", "if ‸\n", "(a) {\n  b();\n} else {\n  c();\n}", "\nd();"),
        ("c", "int ‸\n", "f(void)\n{\n  return 1;\n}", "\nint g;"),
        ("ruby", "def ‸\n", "f\n  1\nend", "\nputs f"),
        ("shellscript", "for ‸\n", "a in b\ndo\n  c\ndone", "\nd"),
        ("html", "‸\n", "<ul>\n  <li>a</li>\n</ul>", "\n<hr>"),
    ],
)
def test_auto_gives_one_statement_or_fills_the_block(language, document, kept, dropped):
    result = accept(document, model_says=kept + dropped, language=language, multiline="auto")
    assert result == document.replace("‸", kept)


def test_auto_runs_on_to_the_closers_after_the_cursor():
    result = accept("go({‸})", model_says="\n  a: 1,\n});\nb();", language="c", multiline="auto")
    assert result == "go({\n  a: 1,\n});"


def test_auto_gives_one_line_while_typing_inside_a_line():
    result = accept("a = ‸ + 1", model_says="b\nc = d", multiline="auto", invoked=False)
    assert result == "a = b + 1"


@pytest.mark.parametrize(
    ("document", "model_says", "expected"),
    [
        ("if ‸", "a:\n    b()", "if a:"),
        ("def f():‸", "\n    pass", None),
        ("‸b()", "a()\n", None),
        ("a = ‸", "```python\n1\n```", "a = 1"),
        ("a = ‸", "Here it is:\n```python\n1\n```", "a = 1"),
    ],
)
def test_never_gives_one_line(document, model_says, expected):
    assert accept(document, model_says=model_says, multiline="never") == expected


def test_the_token_limit_leaves_whole_lines():
    assert accept("a = ‸", model_says="1\nb = comp", finish="length") == "a = 1"
    assert accept("a = ‸", model_says="comp", finish="length") == "a = comp"
