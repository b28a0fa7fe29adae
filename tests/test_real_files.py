"""Files and paths as people have them, over LSP and from the command line."""

import itertools
import json
import re

import pytest

CLEAN = '# 😀 漢字\nimport os\n\f\ndef greet(name):\n    print("😀 漢", ‸)\n    return name\n'
SAYS = 'os.path.join(\n        name, "é<|cursor|>"))\n    return name\n'
ACCEPTED = CLEAN.replace("‸", 'os.path.join(\n        name, "é‸")')
# So long that the prompt's window and the file's head lie apart.
LONG = "import sys\n" + "".join(f"value_{n} = {n}\n" for n in range(6000)) + CLEAN


def with_ends(*ends):
    def saved(text):
        turn = itertools.cycle(ends)
        return re.sub("\n", lambda _: next(turn), text)

    return saved


SAVED_AS = {
    "crlf": with_ends("\r\n"),
    "cr": with_ends("\r"),
    "mixed": with_ends("\r", "\r\n", "\n"),
    "bom": lambda text: f"\ufeff{text}",
}
WRITTEN_WITH = {
    "tabs": lambda text: text.replace("    ", "\t"),
    "no final newline": lambda text: text.removesuffix("\n"),
}
VARIANTS = SAVED_AS | WRITTEN_WITH
LEGACY = [("cp1252", "Grüße, schöne Welt"), ("shift_jis", "こんにちは、世界")]


def as_lf(text):
    return re.sub("\r\n?", "\n", text)


@pytest.fixture
def at_caret(infilld, project, model_output):
    def run(command, drawn, encoding="utf-8", name="main.py", flags=("--replay", model_output)):
        file = project / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(drawn.replace("‸", "").encode(encoding))
        lines = as_lf(drawn).removeprefix("\ufeff").partition("‸")[0].split("\n")
        return infilld(command, f"{name}:{len(lines)}:{len(lines[-1]) + 1}", "--json", *flags)

    return run


def drawn_result(done):
    result = json.loads(done.stdout)
    document, caret = result["document"], result["caret"]
    return as_lf(f"{document[:caret]}‸{document[caret:]}")


async def prompt_for(editor, drawn, name):
    buffer = editor.open(drawn, name)
    await buffer.ask()
    buffer.close()
    return (await editor.client.request("infilld/lastPrompt"))["text"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_the_same_suggestion_over_lsp(start_editor, model_output, encoding):
    model_output.write_text(SAYS)
    editor = await start_editor("--replay", model_output, encoding=encoding)
    for name, variant in VARIANTS.items():
        accepted = await editor.open(variant(CLEAN)).completed()
        assert as_lf(accepted) == as_lf(variant(ACCEPTED)), name


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_same_suggestion_from_the_command_line(at_caret, model_output, variant):
    model_output.write_text(SAYS)
    expected = as_lf(VARIANTS[variant](ACCEPTED)).removeprefix("\ufeff")
    assert drawn_result(at_caret("complete", VARIANTS[variant](CLEAN))) == expected


@pytest.mark.parametrize("clean", [CLEAN, LONG], ids=["short", "long"])
async def test_the_same_prompt_over_lsp(editor, clean):
    editor.open("")
    await editor.until(state="ready", busy=False)  # The index is built.
    expected = await prompt_for(editor, clean, "file0.py")
    for number, variant in enumerate(SAVED_AS.values(), 1):
        prompt = await prompt_for(editor, variant(clean), f"file{number}.py")
        assert prompt.replace(f"file{number}", "file0") == expected


def test_the_same_prompt_from_the_command_line(at_caret, tiny_model):
    flags = ("--model", tiny_model, "--set", "context_tokens=1024")
    clean = at_caret("prompt", LONG, flags=flags).stdout
    assert "import sys" in clean
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le"):
        saved = "\ufeff" + SAVED_AS["crlf"](LONG)
        assert at_caret("prompt", saved, encoding, flags=flags).stdout == clean


async def test_an_empty_file(editor, at_caret, model_output):
    model_output.write_text("import os")
    assert await editor.open("").completed() == "import os‸"
    assert drawn_result(at_caret("complete", "‸")) == "import os‸"
    assert drawn_result(at_caret("complete", "‸", "utf-16")) == "import os‸"


async def test_a_snippet_keeps_the_byte_order_mark(editor, model_output):
    editor.configure(caret="snippet")
    model_output.write_text("f(<|cursor|>)")
    assert await editor.open("\ufeffx = ").completed() == "\ufeffx = f(‸)"


@pytest.mark.parametrize(("encoding", "words"), LEGACY)
def test_a_legacy_encoding_from_the_command_line(at_caret, model_output, encoding, words):
    model_output.write_text("1")
    drawn = f'greet("{words}", ‸)\n'
    assert drawn_result(at_caret("complete", drawn, encoding)) == drawn.replace("‸", "1‸")


@pytest.mark.parametrize(("encoding", "words"), LEGACY)
def test_a_legacy_source_is_context(at_caret, tiny_model, project, encoding, words):
    signature = f'def greet_user(text="{words}"):'
    (project / "greetings.py").write_bytes(f"{signature}\n    pass\n".encode(encoding))
    drawn = "from greetings import greet_user\ngreet_user(‸"
    done = at_caret("prompt", drawn, flags=("--model", tiny_model))
    assert signature in json.loads(done.stdout)["text"]


def test_a_binary_file_is_refused(at_caret):
    done = at_caret("complete", "\x7fELF\x02\x01\x01\0\0\0\xff‸", "latin-1")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(r"infilld: main.py is binary.*\n", done.stderr)


@pytest.mark.parametrize("name", ["my app/[id] (1).py", "a:1:2/b:3.py", "Ünï/漢字 #1?%41.py"])
async def test_odd_paths(editor, at_caret, model_output, project, name):
    model_output.write_text("1")
    assert drawn_result(at_caret("complete", "x = ‸", name=name)) == "x = 1‸"
    assert f"⟧{name}\n" in await prompt_for(editor, "x = ", (project / name).as_uri())


@pytest.mark.parametrize(
    "uri",
    [
        "file:///c%3A/My%20App/src/a.py",
        "file:///C:/My App/src/a.py",
        "file:///c%3a/My%20App%5Csrc%5Ca.py",
        "file://C:\\My App\\src\\a.py",
        "file:/C|/My%20App/src/a.py",
    ],
)
async def test_the_spellings_of_a_windows_uri(editor, model_output, uri):
    folders = {"added": [{"uri": "file:///C%3A/My%20App/", "name": ""}], "removed": []}
    editor.client.notify("workspace/didChangeWorkspaceFolders", {"event": folders})
    model_output.write_text("1")
    buffer = editor.open("x = ", uri)
    buffer.uri = "file:///c:/My%20App/src/a.py"
    buffer.type("2 + ")
    assert await buffer.completed() == "x = 2 + 1‸"
    prompt = (await editor.client.request("infilld/lastPrompt"))["text"]
    assert "⟧My App\n⟦<|file_sep|>⟧src/a.py\n" in prompt
