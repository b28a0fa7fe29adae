import pytest

from tests.support.accepting import accept


@pytest.mark.parametrize(
    ("language", "block"),
    [
        ("ruby", "until a\n  b if c\nend"),
        ("ruby", "a = <<~E\nb\nE"),
        ("elixir", "with a <- b,\n     c <- d do\n  e\nelse\n  _ -> f\nend"),
        ("julia", "for a in b\n  c[end] = [d for d in e]\nend"),
        ("fish", "if a\n  b\nelse\n  c\nend"),
        ("sh", "case $a in\nb) c ;;\nesac"),
        ("vim", "function! A()\n  b\nendfunction"),
        ("fortran", "do i = 1, 3\n  b = 1\nend do"),
        ("vb", "If a Then\n  b\nElse\n  c\nEnd If"),
        ("pascal", "if a then\nbegin\n  b;\nend;"),
        ("sql", "LOOP\n  a := 1;\nEND LOOP;"),
        ("cmake", "foreach(a b)\nc()\nendforeach()"),
        ("make", "ifdef A\nB = 1\nendif"),
        ("csharp", "try\n{\n  a();\n}\ncatch\n{\n}"),
        ("php", "if ($a):\n  b();\nendif;"),
        ("jinja", "{% if a %}\nb\n{% endif %}"),
        ("svelte", "{#each a as b}\n{b}\n{/each}"),
        ("html", '<img\nsrc="/a"\n>'),
        ("latex", "\\begin{a}\nb\n\\end{a}"),
        ("markdown", "~~~\na\n\nb\n~~~"),
        ("org", "#+begin_src sh\nmake\n#+end_src"),
        ("yaml", "- a: b\n  c: d"),
        # No row tells of its blocks.
        ("cobol", "IF A\n  B\nEND-IF"),
    ],
)
def test_a_block_is_given_whole_and_alone(language, block):
    result = accept("‸\n", model_says=f"{block}\nz\nz2", language=language, multiline="auto")
    assert result == f"{block}\n"
