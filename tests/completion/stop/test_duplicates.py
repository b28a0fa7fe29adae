import pytest

from tests.support.accepting import accept


def typed(language, document, model_says):
    return accept(
        document, model_says=model_says, language=language, multiline="auto", invoked=False
    )


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("python", "for a in b:\n    ‸\n    c += a\nd(c)\n", "c += a\nd(c)\n"),
        ("python", "a = [\n    [1, 2],\n    ‸\n    [3, 4],\n]\n", "[3, 4],\n]"),
        ("ruby", "def a\n  ‸\n  save\nend\n", "save\nend"),
        ("python", "import os\nimport re\n‸\nimport sys\n", "import os"),
        ("rust", "‸\nuse a::b;\nuse a::c;\n", "use a::c;"),
        ("go", 'package a\nimport (\n\t"fmt"\n\t"os"\n\t‸\n)\n', '"fmt"'),
        ("yaml", "a:\n  - b\n  - c\n  ‸\n", "- b"),
        ("json", '[\n  "a",\n  "b",\n  ‸\n]\n', '"a"'),
    ],
)
def test_a_copy_is_not_offered(language, document, model_says):
    assert typed(language, document, model_says) is None


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("python", "a = [\n    ‸\n    [0, 0],\n]\n", "[0, 0],"),
        ("python", "step()\n‸\nstep()\n", "step()"),
        ("python", "f(\n    a,\n    b,\n    ‸\n)\n", "a,"),
        ("python", "a = [\n    True,\n    False,\n    ‸\n]\n", "True,"),
        ("html", "‸\n<li>\n  <b>\n    a\n  </b>\n</li>\n", "<li>\n  <b>\n    c\n  </b>\n</li>"),
    ],
)
def test_what_may_well_repeat_is_offered(language, document, model_says):
    assert typed(language, document, model_says) == document.replace("‸", model_says)
