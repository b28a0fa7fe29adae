import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    "model_says",
    [
        "```\n1 + 2\n```\nThis sets x.",
        "\n```python\n1 + 2\n```",
        "```python\nx = 1 + 2\n```",
        "```python\n1 + 2\n``",
        "```1 + 2```",
        "1 + 2\n```\n\nThis sets x.",
        "Here is the code:\n\n```python\n1 + 2\n```",
        "To do this, use:\n```python\n1 + 2\n```",
    ],
)
def test_keeps_only_the_code(model_says):
    assert accept("x = ‸", model_says=model_says) == "x = 1 + 2"


def test_suggests_nothing_for_words_alone():
    assert accept("x = ‸", model_says="I'm sorry, but I need more context.") is None


def test_unwraps_the_rest_of_a_string():
    assert accept('say("‸")', model_says='```python\nhi")\n```') == 'say("hi")'


@pytest.mark.parametrize("code", ["if a:\n    b()", "if a:\n        b()", "    if a:\n        b()"])
def test_fenced_code_lands_under_the_cursor(code):
    result = accept("def f():\n    ‸", model_says=f"```python\n{code}\n```")
    assert result == "def f():\n    if a:\n        b()"


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("markdown", "Build it:\n\n‸", "```\ncargo build\n```"),
        ("python", 'FENCE = "‸"', "```python"),
        ("python", 'HELP = """\n‸\n"""', "```\nrun\n```"),
        ("python", "# ‸", "Here is the plan"),
        ("rust", "/// ‸", "```\n/// run();\n/// ```"),
    ],
)
def test_keeps_fences_and_words_that_are_meant(language, document, model_says):
    expected = document.replace("‸", model_says)
    assert accept(document, model_says=model_says, language=language) == expected
