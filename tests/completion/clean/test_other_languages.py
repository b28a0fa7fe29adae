"""The model writes on through the closers after the cursor, in each language's own syntax."""

import pytest

from tests.support.accepting import accept


def typed(language, document, model_says):
    return accept(
        document, model_says=model_says, language=language, multiline="auto", invoked=False
    )


@pytest.mark.parametrize(
    ("language", "line", "model_says"),
    [
        ("java", 'show(format("‸", a));', '%s", a));'),
        ("python", "a = round(sum(‸))", "rows))"),
        # Strings inside interpolations.
        ("csharp", 'Log($"Hi {‸}");', 'u["n"]}");'),
        ("groovy", 'f("a ${‸}")', 'u["n"]}")'),
        ("swift", 'print("Hi \\(‸)")', 'u["n"])")'),
        ("julia", 'f("a $(‸)")', 'u["n"])")'),
        ("jinja", '<a href="{{‸}}">', ' url("a") }}">'),
        ("scss", 'a { b: "#{‸}"; }', 'f("c")}"; }'),
        # Strings without escapes.
        ("powershell", 'cd "‸"', 'C:\\a\\"'),
        ("go", "var a = f(`‸`)", "C:\\`)"),
        ("kotlin", 'f("""‸""")', 'C:\\""")'),
        ("yaml", "a: '‸'", "C:\\'"),
        # What only looks like a comment, a quote or a bracket.
        ("perl", "split(‸);", "/#/, $a);"),
        ("less", "a { b: url(‸)", "http://e.org/a.png); }"),
        ("erlang", "f(‸)", '$), $")'),
        ("racket", "(f ‸)", "#\\( 'a)"),
        ("emacs-lisp", "(f 'a (‸))", "g 'b ?\\)))"),
        ("haskell", "f (‸)", "foldl' g x')"),
        ("vim", 'call f("‸")', 'a", 1)'),
        ("c", "int a = f('‸');", "(');"),
        ("tex", "\\title{‸}", "``Caf\\'e''}"),
        ("rust", "f(b'‸')", "\\\\')"),
        # Pairs that only the editor knows.
        ("java", "List<‸>", "String> a = f();"),
        ("markdown", "A **‸**", "b** c."),
        ("rust", "a.map(|‸|)", "x| x + 1);"),
        ("sh", "echo \"a '‸'\"", "$b' c\" >&2"),
        ("latex", "A \\(‸\\)", "x\\) b."),
        ("svelte", "{‸}", "/if}"),
    ],
)
def test_the_line_is_written_once(language, line, model_says):
    assert typed(language, f"{line}\n", model_says) == f"{line.partition('‸')[0]}{model_says}\n"


@pytest.mark.parametrize(
    ("language", "document", "model_says"),
    [
        ("ruby", "a do ‸ end\n", "b do c end"),
        ("sql", "SELECT CASE WHEN a THEN ‸ END\n", "CASE WHEN b THEN 1 END"),
        ("erlang", "fun() -> ‸ end\n", "fun() -> 1 end"),
        ("python", 'f("‸")\n', 'g(\\"a\\")'),
        ("clojure", "(str ‸)\n", "a \\)"),
        # A closer further down belongs to something else.
        ("lisp", "(defun f ()\n  (g ‸\n  (h))\n", "a)"),
        ("html", '<div ‸\n  <a href="b">c</a>\n</div>\n', 'id="a">'),
        ("c", "/* ‸\nint a;\n/* b */\n", "a */"),
        # White space and words that are data.
        ("ruby", "def a\n  ‸\nend\n", "b = <<~E\n\tc\n  E"),
        ("yaml", "a:\n  b: |\n    ‸\n", "all:\n    \tcc"),
        ("vue", "<template>\n  <p>\n    ‸\n  </p>\n</template>\n", "Here is your receipt."),
        ("sh", "cat <<E\n‸\nE\n", "Here is the plan"),
        ("sql", "INSERT INTO a VALUES (‸);\n", ", ".join(["NULL"] * 14)),
    ],
)
def test_a_correct_suggestion_is_left_alone(language, document, model_says):
    assert typed(language, document, model_says) == document.replace("‸", model_says)


def test_a_heredoc_or_a_fence_begins_only_on_the_next_line():
    assert typed("markdown", "```{‸}\na\n```\n", "note} b") == "```{note} b\na\n```\n"
    assert typed("ruby", "f(<<~A, ‸)\n  a\nA\n", "b).c") == "f(<<~A, b).c\n  a\nA\n"


def test_the_model_may_write_only_the_inner_closer():
    assert typed("python", "a = round(sum(‸))\n", "rows)") == "a = round(sum(rows))\n"


@pytest.mark.parametrize(
    ("model_says", "expected"),
    [
        ("<think>\nIt is probably", None),
        ("<think>\nOne.\n</think>\n\n1", "a = 1\n"),
        ("1<think>\nOr two.", "a = 1\n"),
        ("1\n</think>", "a = 1\n"),
    ],
)
def test_reasoning_is_dropped(model_says, expected):
    assert accept("a = ‸\n", model_says=model_says, language="sql") == expected


def test_a_file_that_spells_the_tag_may_get_it():
    document = 'A = "<think>"\nB = ‸\n'
    assert typed("python", document, '"<think>"') == document.replace("‸", '"<think>"')
