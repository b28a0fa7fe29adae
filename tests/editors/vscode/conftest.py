import pytest
from playwright.sync_api import sync_playwright

from tests.editors.vscode.code_server import eventually, running_code_server
from tests.editors.vscode.scripted_server import ScriptedServer
from tests.editors.vscode.workbench import Workbench
from tests.support.programs import need


@pytest.fixture(scope="session")
def code_server(tmp_path_factory):
    need("chromium")
    with running_code_server(tmp_path_factory.mktemp("code-server")) as server:
        yield server


# Not for the session: while Playwright runs, it holds the event loop that async tests need.
@pytest.fixture(scope="module")
def window(code_server, tmp_path_factory):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        page = browser.new_context(viewport={"width": 1200, "height": 700}).new_page()
        yield Workbench(page, code_server, tmp_path_factory.mktemp("project"))
        # Leaving the page ends its extension host, and with it the language server.
        page.goto("about:blank")
        browser.close()


@pytest.fixture(scope="module")
def started(window):
    window.configure_workspace({})
    window.start({"server.path": "/bin/false"})
    return window


@pytest.fixture
def server(tmp_path):
    return ScriptedServer(tmp_path)


@pytest.fixture
def code(started, server):
    """A window that is connected to the scripted server."""
    started.configure({"server.path": str(server.program)})
    eventually(lambda: server.heard("infilld/status"), "the server's start")
    started.expect_status("Ready: scripted on GPU")
    started.run("Notifications: Clear All Notifications")
    yield started
    started.close_all()
