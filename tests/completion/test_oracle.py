"""A quick, seeded part of `benchmarks.oracle`, on this repository's own files."""

import random
from pathlib import Path

import pytest

from benchmarks.oracle.accepting import accepted
from benchmarks.oracle.damage import outcome
from benchmarks.oracle.sources import texts_by_language
from benchmarks.oracle.spans import KINDS, Span, sample
from tests.support.mutation import FUZZ

ROOT = Path(__file__).parents[2]
FOLDERS = ("backends", "docs", "editors/nvim", "editors/vscode/src", "tests/completion/samples")


@pytest.mark.parametrize("kind", KINDS)
def test_true_text_comes_through(kind):
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    results = [
        (outcome(span, accepted(span, language)), span.before[-60:], span.model_says)
        for language, texts in texts_by_language(paths, fewest_lines=1).items()
        for span in sample(texts, kind, 20 * FUZZ, random.Random(0))
    ]
    damaged = [result for result in results if result[0] in ("damaged", "hidden")]
    assert len(results) > 100
    # The files change, so there is room for chance.
    assert len(damaged) <= len(results) * (0.06 if kind == "block" else 0.03), damaged


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("a {\n  b\n}\nc", "whole"),
        ("a {\n  b\n}", "first part"),
        ("a {\n  b", "damaged"),
        ("a {", "damaged"),
        ("a {\n  b\n}}", "damaged"),
    ],
)
def test_the_oracle_tells_damage(written, expected):
    span = Span("if ", "\n", "a {\n  b\n}\nc", "if a {\n  b\n}\nc\n")
    assert outcome(span, f"if {written}\n") == expected
