"""Native code that loads while the server is already reading from the editor.

On Windows, all operations on one pipe take turns. A library that looks at standard input as it
loads, as numpy's does, would wait for the reader's thread, and so for the editor's next message.
"""

import sys

from harness.client import Client
from harness.editor import Editor

WATCH_IMPORTS = """
import os, stat, sys, threading

def watch(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        has_reader = any(thread.name == "reader" for thread in threading.enumerate())
        print(f"{has_reader=} pipe={stat.S_ISFIFO(os.fstat(0).st_mode)}", file=sys.stderr)

sys.addaudithook(watch)
"""
AS_IF_ON_WINDOWS = "import infilld.commands.serve as serve; serve._IS_WINDOWS = True"


async def start(*before_main):
    code = "\n".join([*before_main, "from infilld.__main__ import main; main()"])
    return await Client.start("--replay", __file__, program=(sys.executable, "-P", "-c", code))


async def log_of_a_start(project, *before_main):
    client = await start(*before_main)
    await (await Editor(client, project).initialize()).status()
    await client.close()
    return (await client.log).decode()


async def test_late_imports_cannot_reach_the_editors_pipe(project):
    assert await log_of_a_start(project, WATCH_IMPORTS) == "has_reader=True pipe=False\n"


async def test_on_windows_numpy_loads_before_the_reader_starts(project):
    log = await log_of_a_start(project, WATCH_IMPORTS, AS_IF_ON_WINDOWS)
    assert log == "has_reader=False pipe=False\n"


async def test_a_library_that_does_not_load_ends_the_server_with_the_fix(project):
    client = await start("import sys; sys.modules['pydantic_core'] = None")
    await Editor(client, project).initialize()
    assert await client.process.wait() == 1
    await client.close()
    (line,) = (await client.log).decode().splitlines()
    assert "pydantic_core" in line
    assert "install.py" in line
