from pathlib import Path

import pytest

from completion.context.outline import outline
from completion.text.languages import id_for_file

SAMPLES = Path(__file__).with_name("samples")


def names(code, language):
    entries = outline(code, language)
    return " ".join(f"{e.owner.name}.{e.name}" if e.owner else e.name for e in entries)


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "python",
            "LIMIT: int = 1\n@cache\nclass A:\n    size: int\n    def f(self):\n        b = 1\n"
            "        self.c = b\n        d.e = 1\n        def g(): ...\ndef h():\n    class B: ...",
            "LIMIT A A.size A.f A.c h",
        ),
        (
            "typescript",
            "export class A {\n  size = 1\n  private b = 2\n  get(k: K): V {\n    body()\n  }\n}",
            "A A.size A.get",
        ),
        (
            "typescriptreact",
            "interface A {\n  b: 1\n  c(): void\n}\ntype D = {\n  e: 1\n}\nenum F {\n  G,\n}\n"
            "export function h() {\n  const i = () => <b />\n}\n"
            "it('', () => {\n  function j() {}\n})",
            "A A.b A.c D D.e F F.G h",
        ),
        (
            "c",
            "typedef struct {\n  int width;\n} Box;\nint area(Box b) {\n  x();\n}\nint *a = 0;",
            "Box Box.width area a",
        ),
        ("c", "class Box {\n  int *area() {\n    A b(c);\n  }\n};", "Box Box.area"),
        ("go", "type Box struct {\n}\nfunc (b *Box) Area() int {\n\tx()\n}", "Box Area"),
        ("rust", "pub struct Box {\n    pub width: u8,\n}\npub fn area() {}", "Box Box.width area"),
        ("java", "class Box {\n    int area() {\n        x();\n    }\n}", "Box Box.area"),
        ("lua", "local function area()\n  a = 1\nend\nfunction M.b()\nend\nM.c = 1", "area b c"),
        ("shellscript", "LIMIT=1\narea() {\n  a=1\n}", "LIMIT area"),
        ("ruby", "class Box\n  def area\n    a = 1\n  end\nend\ndef b\nend", "Box Box.area b"),
        ("csharp", "class Box\n{\n    public int Area()\n    {\n    }\n}", "Box Box.Area"),
        ("kotlin", "class Box {\n    fun area(): Int {\n        a = 1\n    }\n}", "Box Box.area"),
        ("php", "class Box {\n    public function area() {}\n}\nfunction b() {}", "Box Box.area b"),
    ],
)
def test_outlines(language, code, expected):
    assert names(code, language) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            "shapes.go",
            "Limit Small Large registry Size Shape Shape.Area Box Box.Width Box.done Area Sum",
        ),
        ("shapes.jsx", "LIMIT Box Box.count Box.constructor Box.width Box.area sum List"),
        ("shapes.cpp", "LIMIT shapes Sizes Size Box Box.Box Box.area Box.width sum"),
        ("Shapes.java", "Shapes Shapes.LIMIT Shapes.Shapes Shapes.sum Size Point"),
        (
            "shapes.rs",
            "LIMIT Box Box.width Box.label Size Size.Small Size.Exact Shape Shape.area "
            "Box Box.area sum",
        ),
    ],
)
def test_whole_files(file, expected):
    assert names((SAMPLES / file).read_text(), id_for_file(file)) == expected


@pytest.mark.parametrize("language", ["python", "ruby"])
def test_a_string_is_no_comment(language):
    assert names('A = "src/*.py"\ndef f(): ...\nB = "**/test"\n', language) == "A f B"


def test_a_definition_in_a_string_is_none():
    assert names("A = '''\ndef f(): ...\n'''\n", "python") == "A"


def test_a_signature_is_one_line_without_comments():
    code = (
        "# é\n\f\nclass A:\n    def f(\n        a,  # (first\n        b,\n    ) -> C:\n        ..."
    )
    assert [(e.line, e.text) for e in outline(code, "python")] == [
        (2, "class A:"),
        (3, "    def f(a, b) -> C:"),
    ]


def test_a_half_typed_line_loses_nothing_else():
    assert names("def f():\n    a = g(\n\ndef h(): ...\n\nclass B: ...\n", "python").endswith("h B")
