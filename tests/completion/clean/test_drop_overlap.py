import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    ("language", "document", "model_says", "expected"),
    [
        ("python", "if ‸:", "ready:", "if ready:"),
        ("python", "x = ‸ + 1", "y + 1", "x = y + 1"),
        ("python", "x = get_‸_name()", "user_name()", "x = get_user_name()"),
        ("python", "x = ‸value", "prev", "x = prevvalue"),
        ("c", "int a = ‸;", "1;", "int a = 1;"),
        ("c", "#include <‸>", "stdio.h>", "#include <stdio.h>"),
        ("cpp", "vector<‸> v;", "vector<int>", "vector<vector<int>> v;"),
        ("cpp", "vector<‸> v;", "vector<int>> v;", "vector<vector<int>> v;"),
        ("html", "<b>‸</b>", "Hi</b>", "<b>Hi</b>"),
        ("html", "<div>‸</div>", "<div>a</div>", "<div><div>a</div></div>"),
        ("html", "<p>‸</p>", "a</p>\n<hr>", "<p>a</p>\n<hr>"),
        ("html", "<li>‸</li>", "a</li>\n<li>b</li>", "<li>a</li>\n<li>b</li>"),
        ("markdown", "**‸**", "bold**", "**bold**"),
    ],
)
def test_writes_the_rest_of_the_line_once(language, document, model_says, expected):
    assert accept(document, model_says=model_says, language=language) == expected
