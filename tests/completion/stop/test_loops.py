import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize("cycle", ["\nprint(x)", "\nopen()\nclose()", "\n\n# TODO\npass"])
def test_keeps_the_first_round_of_a_loop(cycle):
    assert accept("x = ‸", model_says="1" + cycle * 12) == "x = 1" + cycle


def test_three_rounds_are_a_loop_if_they_reach_the_limit():
    assert accept("x = ‸", model_says="1" + "\nf(x)" * 3 + "\nf", finish="length") == "x = 1\nf(x)"


def test_cuts_a_loop_within_a_line():
    assert accept("x = ‸", model_says="a" + " + a" * 40) == "x = a"


@pytest.mark.parametrize(
    ("document", "model_says"),
    [
        ("grid = [\n    ‸\n]", "\n    ".join(["[1, 1, 1],"] * 9)),
        ("‸", "\n".join(["forward(9)\nleft(90)"] * 4)),
        ("# ‸", "-" * 76),
        ("counts = [‸]", ", ".join("0" * 32)),
        ('NO_COMMIT = "‸"', "0" * 64),
    ],
)
def test_correct_code_may_repeat(document, model_says):
    assert accept(document, model_says=model_says) == document.replace("‸", model_says)
