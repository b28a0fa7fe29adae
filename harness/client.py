"""A JSON-RPC client for a real server process. It sends anything, valid or not."""

import asyncio
import itertools
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
# As the installed command starts: without the current folder on its path.
INFILLD = (sys.executable, "-P", "-m", "infilld")
# Only so that a fault fails instead of hanging.
PATIENCE_S = 120


def environment(**extra):
    return {**os.environ, "PYTHONPATH": str(REPOSITORY), **extra}


class ReplyError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


class Client:
    def __init__(self, process):
        self.process = process
        self.received = []
        self.answers = {}
        # Called with each message as it arrives, so in the order that the server sent them.
        self.listeners = []
        self._ids = itertools.count(1)
        self._replies = {}
        self._arrival = asyncio.Event()
        self._reading = asyncio.create_task(self._read())
        self.log = asyncio.create_task(process.stderr.read())

    @classmethod
    async def start(cls, *flags, env=None, program=INFILLD):
        pipe = asyncio.subprocess.PIPE
        command = [*program, "serve", *map(str, flags)]
        process = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment(**(env or {}))
        )
        return cls(process)

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def request(self, method, params=None):
        """Sends at once. The future has the request's `id`."""
        reply = asyncio.Future()
        reply.id = next(self._ids)
        self._replies[reply.id] = reply
        self.send(id=reply.id, method=method, params=params)
        return reply

    async def expect(self, matches, since=0):
        async with asyncio.timeout(PATIENCE_S):
            while True:
                for message in self.received[since:]:
                    if matches(message):
                        return message
                since = len(self.received)
                if self._reading.done():
                    raise ConnectionError((await self.log).decode())
                self._arrival.clear()
                await self._arrival.wait()

    async def expect_call(self, method, since=0):
        return (await self.expect(lambda message: message.get("method") == method, since))["params"]

    def calls(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    async def close(self):
        self.process.stdin.close()
        try:
            await asyncio.wait_for(self.process.wait(), PATIENCE_S)
        finally:
            with suppress(ProcessLookupError):
                self.process.kill()
        await self._reading

    async def _read(self):
        try:
            while line := await self.process.stdout.readline():
                assert line.startswith(b"Content-Length: "), f"Not protocol: {line!r}"
                while (await self.process.stdout.readline()).strip():
                    pass
                self._take(json.loads(await self.process.stdout.readexactly(int(line[16:]))))
        finally:
            self._arrival.set()
            for reply in self._replies.values():
                if not reply.done():
                    reply.set_exception(ConnectionError("The server left without a reply"))

    def _take(self, message):
        self.received.append(message)
        for listener in self.listeners:
            listener(message)
        self._arrival.set()
        if "method" in message:
            if "id" in message:
                self.send(id=message["id"], result=self.answers.get(message["method"]))
        elif isinstance(message["id"], int):
            reply = self._replies.pop(message["id"])
            if reply.cancelled():
                return
            if "error" in message:
                reply.set_exception(ReplyError(message["error"]))
            else:
                reply.set_result(message["result"])


async def eventually(condition):
    """For what another process does unannounced."""
    async with asyncio.timeout(PATIENCE_S):
        while not (result := await value_of(condition())):
            await asyncio.sleep(0.05)
    return result


async def value_of(result):
    return await result if asyncio.iscoroutine(result) else result
