import pytest

BODY = "{\n    if (a) {\n        b();\n    }\n}"


@pytest.mark.parametrize(
    ("above", "size", "spaces", "unit"),
    [
        ("", 2, True, "  "),
        ("", 4, False, "\t"),
        ("", 4, True, "    "),
        # The file's own style comes first.
        ("if (c) {\n    d();\n}\n", 2, True, "    "),
    ],
)
async def test_a_new_file_is_indented_as_the_editor_is_set(
    editor, model_output, above, size, spaces, unit
):
    model_output.write_text(BODY)
    buffer = editor.open(f"{above}function f() ", "a.ts", "typescript")
    result = await buffer.completed(formattingOptions={"tabSize": size, "insertSpaces": spaces})
    assert result == f"{above}function f() {BODY.replace('    ', unit)}‸"


async def test_lines_under_a_bracket_stay_there(editor, model_output):
    model_output.write_text("(a,\n    b)")
    result = await editor.open("foo").completed(
        formattingOptions={"tabSize": 2, "insertSpaces": True}
    )
    assert result == "foo(a,\n    b)‸"
