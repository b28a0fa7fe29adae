"""What VS Code itself knows: its TypeScript server's findings, and the commit message's box."""

import shutil
import subprocess

import pytest

from tests.editors.vscode.code_server import eventually
from tests.editors.vscode.scripted_server import INLINE, items
from tests.support.programs import need

pytestmark = pytest.mark.editors

MEMBERS, SIGNATURE = "infilld/didFindMembers", "infilld/didFindSignature"
SHOP = """
export class Cart {
  total?: number;
  "needs quotes" = 1;
  add(sku: string, count = 1): void {}
}
"""


def test_members_and_the_signature_are_passed_on_once_for_a_place(code, server):
    (shop := code.folder / "shop.ts").write_text(SHOP)
    file = code.open('import { Cart } from "./shop";\nconst c = new Cart();\n"😀";   c‸\n', ".ts")

    def type_dot():
        code.type(".")
        code.page.wait_for_timeout(500)
        return server.heard(MEMBERS) or code.press("Escape", "Backspace")

    # Until it has loaded the project, TypeScript knows nothing of other files.
    eventually(type_dot, "the members")
    for key in 'add("(", ':
        code.type(key)
        code.page.wait_for_timeout(100)
    place = {"textDocument": {"uri": file.as_uri()}, "definedIn": [shop.as_uri()]}
    assert eventually(lambda: server.heard(SIGNATURE), "the signature") == [
        place
        | {
            "position": {"line": 2, "character": 14},
            "label": "add(sku: string, count?: number): void",
        }
    ]
    assert server.heard(MEMBERS) == [
        place
        | {
            "position": {"line": 2, "character": 10},
            "members": [{"name": "add"}, {"name": "total"}],
            "isIncomplete": False,
        }
    ]


@pytest.fixture
def repository(code):
    subprocess.run([need("git"), "init", "--quiet", code.folder], check=True)
    code.configure_workspace({"git.enabled": True})
    yield code.folder
    code.configure_workspace({})
    code.press("Control+Shift+e")
    shutil.rmtree(code.folder / ".git")


def test_a_suggestion_grows_in_the_source_control_box(code, server, repository):
    code.press("Control+Shift+g")
    code.page.locator(".scm-editor .monaco-editor").click()
    code.expect_editor("vscode-scm")
    server.reply(INLINE, result=items("Add"))
    code.type("A")
    code.expect_only_ghost("dd")
    (opened,) = (each["textDocument"] for each in server.heard("textDocument/didOpen"))
    assert opened["uri"].startswith(f"{repository.as_uri()}/.git/COMMIT_EDITMSG?")
    assert opened["languageId"] == "scminput"
    server.update(server.heard(INLINE)[-1], items("Add a cart"))
    code.expect_only_ghost("dd a cart")
    server.reply(INLINE, result=[])
    code.press("Tab")
    code.expect_screen("Add a cart")
    code.press("Control+a", "Backspace")
