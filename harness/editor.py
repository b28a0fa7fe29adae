"""As much of an editor as tests need: buffers with a caret, which accept suggestions."""

import re

CARET = "‸"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
LINE_BREAK = re.compile(r"\r\n?|\n")
# Editors ask for the next edit this long after a change.
NEXT_EDIT_DELAY_S = 0.15


def position_of(text, offset, encoding):
    codec, unit = CODECS[encoding]
    above = text[:offset].replace("\r\n", "\n").replace("\r", "\n")
    column = len(above[above.rfind("\n") + 1 :].encode(codec)) // unit
    return {"line": above.count("\n"), "character": column}


def offset_of(text, position, encoding):
    codec, unit = CODECS[encoding]
    start = [0, *(found.end() for found in LINE_BREAK.finditer(text))][position["line"]]
    return start + len(text[start:].encode(codec)[: position["character"] * unit].decode(codec))


def unescaped(snippet):
    return re.sub(r"\\(.)|\$0", lambda found: found[1] or CARET, snippet)


def ignore_error(reply):
    """For a request that nobody waits for, whose error asyncio would log."""
    if not reply.cancelled():
        reply.exception()


class Editor:
    def __init__(self, client, root, encoding="utf-16"):
        self.client = client
        self.root = root
        self.encoding = encoding

    async def initialize(self, options=None, **capabilities):
        capabilities = {
            "general": {"positionEncodings": [self.encoding]},
            "textDocument": {"inlineCompletion": {}},
            **capabilities,
        }
        params = {
            "processId": None,
            "rootUri": self.root.as_uri(),
            "capabilities": capabilities,
            "initializationOptions": options,
        }
        self.offered = (await self.client.request("initialize", params))["capabilities"]
        self.client.notify("initialized", {})
        return self

    def open(self, drawn, name="main.py", language="python"):
        uri = name if ":" in name else (self.root / name).as_uri()
        return Buffer(self, uri, language, drawn)

    def configure(self, **settings):
        self.client.notify("workspace/didChangeConfiguration", {"settings": {"infilld": settings}})

    async def status(self):
        return await self.client.request("infilld/status")

    async def until(self, **wanted):
        """Waits until the status has these values, and returns it."""
        since, status = len(self.client.received), await self.status()

        def has_them(message):
            is_status = message.get("method") == "infilld/didChangeStatus"
            return is_status and wanted.items() <= message["params"].items()

        if wanted.items() <= status.items():
            return status
        since = max(i for i, m in enumerate(self.client.received) if m.get("result") is status)
        return (await self.client.expect(has_them, since))["params"]


class Buffer:
    def __init__(self, editor, uri, language, drawn):
        self.editor, self.client, self.uri = editor, editor.client, uri
        self.caret = drawn.index(CARET) if CARET in drawn else len(drawn)
        self.text = drawn.replace(CARET, "")
        self.version = 1
        document = {"uri": uri, "languageId": language, "version": 1, "text": self.text}
        self.client.notify("textDocument/didOpen", {"textDocument": document})

    @property
    def drawn(self):
        return self.text[: self.caret] + CARET + self.text[self.caret :]

    @property
    def place(self):
        return {"textDocument": {"uri": self.uri}, "position": self.position(self.caret)}

    def position(self, offset):
        return position_of(self.text, offset, self.editor.encoding)

    def offset(self, position):
        return offset_of(self.text, position, self.editor.encoding)

    def replace(self, start, end, drawn):
        new = drawn.replace(CARET, "")
        change = {"range": {"start": self.position(start), "end": self.position(end)}, "text": new}
        self.text = self.text[:start] + new + self.text[end:]
        self.caret = start + (drawn.index(CARET) if CARET in drawn else len(new))
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.client.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def type(self, drawn):
        self.replace(self.caret, self.caret, drawn)

    def backspace(self):
        self.replace(self.caret - 1, self.caret, "")

    def close(self):
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def ask(self, *, invoked=True, context=None, **extra):
        context = {"triggerKind": 1 if invoked else 2, **(context or {})}
        params = {**self.place, "context": context, **extra}
        return self.client.request("textDocument/inlineCompletion", params)

    def text_with(self, item):
        """What accepting it would give."""
        start, end, drawn = self._change_of(item)
        return self.text[:start] + drawn.replace(CARET, "") + self.text[end:]

    def _change_of(self, item):
        start, end = item["range"]["start"], item["range"]["end"]
        assert start["line"] == end["line"]
        text = item["insertText"]
        text = text if isinstance(text, str) else unescaped(text["value"])
        assert "\r" not in text
        line_end = next(iter(LINE_BREAK.findall(self.text)), "\n")
        return self.offset(start), self.offset(end), text.replace("\n", line_end)

    async def accept(self, item):
        self.replace(*self._change_of(item))
        if "command" in item:
            since = len(self.client.received)
            await self.client.request("workspace/executeCommand", item["command"])
            shown = await self.client.expect_call("window/showDocument", since)
            assert shown["uri"] == self.uri
            self.caret = self.offset(shown["selection"]["start"])

    def ask_next_edit(self):
        params = {**self.place, "textDocument": {"uri": self.uri, "version": self.version}}
        return self.client.request("textDocument/copilotInlineEdit", params)

    def text_with_edit(self, edit):
        start, end = self._span_of(edit)
        return self.text[:start] + edit["text"] + self.text[end:]

    def accept_edit(self, edit):
        """Gives the reply to the edit's command."""
        self.replace(*self._span_of(edit), edit["text"])
        return self.client.request("workspace/executeCommand", edit["command"])

    def _span_of(self, edit):
        assert edit["textDocument"] == {"uri": self.uri, "version": self.version}
        return self.offset(edit["range"]["start"]), self.offset(edit["range"]["end"])

    async def completed(self, **how):
        """The text, with its caret drawn, after accepting the suggestion. None without one."""
        items = await self.ask(**how)
        if not items:
            return None
        await self.accept(items[0])
        return self.drawn
