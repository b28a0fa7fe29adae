import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    ("language", "document", "new", "repeat"),
    [
        ("python", "a = ‸\nb = a * 2\n", "1", "\nb = a * 2\nc = 3"),
        ("python", "‸\n\n\ndef g():\n    pass\n", "a = 1", "\n\n\ndef g():"),
        ("python", "def f():\n    ‸\n    return a\n", "a = 1", "\n    return a\n\ndef g():"),
        ("ruby", "def f\n  ‸\nend\n", "1", "\nend\n\ndef g"),
        ("shellscript", "if a; then\n  ‸\nfi\n", "b", "\nfi\necho done"),
        ("html", "<div>\n  ‸\n</div>\n", "<p>a</p>", "\n</div>\n<hr>"),
        ("json", '{\n  "a": ‸,\n  "b": 2\n}\n', "1", ',\n  "b": 2\n}'),
        ("markdown", "```py\nx = ‸\n```\n", "1", "\n```"),
    ],
)
def test_stops_where_the_lines_below_begin(language, document, new, repeat):
    result = accept(document, model_says=new + repeat, language=language)
    assert result == document.replace("‸", new)


def test_suggests_nothing_if_all_is_a_repeat():
    assert accept("def f():\n    ‸\n    return a\n", model_says="return a") is None


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("lua", "function f()\n  ‸\nend\n", "if a then\n    b()\n  end"),
        ("html", "<div>\n‸\n</div>\n", "<div>\na\n</div>"),
        ("c", "void f() {\n‸\n}\n", "if (a) {\nb();\n}"),
        ("python", "import ‸\nimport os.path\n", "io\nimport os"),
        ("python", "‸\n@cache\ndef g(): ...\n", "@cache\ndef f(): ..."),
    ],
)
def test_a_line_may_look_like_the_next_one(language, document, model_says):
    result = accept(document, model_says=model_says, language=language)
    assert result == document.replace("‸", model_says)
