import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    ("language", "document", "model_says", "expected"),
    [
        ("python", "def f():\n    if ‸", "a:\n\t\tb()", "def f():\n    if a:\n        b()"),
        ("go", "{\n\tif ‸\n}", "a {\n        b()\n    }", "{\n\tif a {\n\t\tb()\n\t}\n}"),
        ("python", "def f():\n    ‸", "    return 1", "def f():\n    return 1"),
        ("python", "def f():\n  ‸", "  return 1", "def f():\n    return 1"),
        ("makefile", "all:\n\t‸", "cc a.c\n    strip a", "all:\n\tcc a.c\n\tstrip a"),
    ],
)
def test_follows_the_files_indentation(language, document, model_says, expected):
    assert accept(document, model_says=model_says, language=language) == expected


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("makefile", "FILES = a.c \\\n‸", "    b.c"),
        ("go", "func f() {\n\ts := ‸\n}", "`a\n    b`"),
        ("c", "f (a,\n\t  b);\n" + "{\n  x;\n}\n" * 9 + "g (‸);", "a,\n\t  b"),
        ("c", "{\n  x;\n}\nvoid g (‸);", "int a,\n\t  int b"),
        ("python", "x = ‸y", "not "),
        ("python", 'print(a, end="‸")', " "),
    ],
)
def test_keeps_white_space_that_means_something(language, document, model_says):
    expected = document.replace("‸", model_says)
    assert accept(document, model_says=model_says, language=language) == expected


def test_trims_the_end():
    assert accept("x = ‸\n", model_says="1 \n\n") == "x = 1\n"
    assert accept("x = 1‸\n", model_says="\n\t\n") is None


def test_a_line_put_above_leaves_the_next_one_indented():
    assert accept("if a:\n    ‸c()", model_says="b()\n") == "if a:\n    b()\n    c()"


@pytest.mark.parametrize("in_file", ["\n", "\r\n"])
@pytest.mark.parametrize("in_output", ["\n", "\r\n"])
def test_line_ends_do_not_hide_a_repeat(in_file, in_output):
    document = "a = ‸\nb = a + 1\n".replace("\n", in_file)
    model_says = "1\nassert a\nb = a + 1\n".replace("\n", in_output)
    assert accept(document, model_says=model_says) == "a = 1\nassert a\nb = a + 1\n"
