"""What the editor's own language server has found."""

import pytest

MEMBERS = [
    {"name": "glaze_batch", "detail": "(int cone)"},
    {"name": "litres"},
    {"name": "inherited"},
]


@pytest.fixture(autouse=True)
def _model_says(model_output, project):
    (project / "Oven.h").write_text("glaze_batch litres")
    model_output.write_text("bake()")


async def prompt_with(buffer, method, **found):
    await buffer.ask(invoked=False)
    buffer.client.notify(f"infilld/didFind{method}", {**buffer.place, **found})
    await buffer.editor.until(busy=False)
    return await prompt_of(buffer)


async def prompt_of(buffer):
    await buffer.ask(invoked=False)
    return (await buffer.client.request("infilld/lastPrompt"))["text"]


async def test_members_and_signatures_enter_the_prompt(editor, project):
    origin = {"definedIn": [(project / "Oven.h").as_uri()]}
    main = editor.open("oven.", "Main.java", "java")
    prompt = await prompt_with(main, "Members", members=MEMBERS, **origin)
    assert "Oven.h\nglaze_batch(int cone)\n// litres\n" in prompt
    assert "inherited" not in prompt
    main.type("fire(")
    label = "void fire(int\r\n  degrees)"
    assert "void fire(int degrees)" in await prompt_with(main, "Signature", label=label, **origin)

    editor.configure(exclude=["Oven.h"])
    assert "degrees" not in await prompt_of(main)


@pytest.mark.parametrize("origins", [[], [".env"], ["Oven.h", "secrets.json"], ["jdt://a/B"]])
async def test_text_that_may_be_shut_out_does_not(editor, project, origins):
    uris = [each if ":" in each else (project / each).as_uri() for each in origins]
    main = editor.open("oven.", "Main.java", "java")
    assert "glaze" not in await prompt_with(main, "Members", members=MEMBERS, definedIn=uris)


async def test_a_standard_library_is_left_to_the_model(editor, project):
    origin = [(project / "typeshed/stdlib/builtins.pyi").as_uri()]
    label = "(sep: str, maxsplit: int)"
    prompt = await prompt_with(editor.open("a.split("), "Signature", label=label, definedIn=origin)
    assert "maxsplit" not in prompt
