"""A language server that says only what the test tells it to, and when."""

import json
import os
import sys


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def send(message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def main():
    received = []
    for message in messages():
        received.append(message)
        match message.get("method"):
            case "initialize":
                result = {"capabilities": {"positionEncoding": "utf-8"}}
            case "puppet/received":
                wanted = message["params"]["methods"]
                result = [earlier for earlier in received if earlier.get("method") in wanted]
            case "puppet/send":
                send(message["params"])
                result = None
            case "puppet/pid":
                result = os.getpid()
            case "shutdown":
                result = None
            case "exit":
                return
            case _:
                continue
        send({"id": message["id"], "result": result})


if __name__ == "__main__":
    main()
