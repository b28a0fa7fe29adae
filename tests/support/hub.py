"""A small stand-in for the Hugging Face hub, on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Hub(ThreadingHTTPServer):
    """Gives a file from `files`, else `content`, or refuses while it has none."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.content = None
        self.files = {}
        # The status, and the hub's `X-Error-Code`.
        self.refusal = 403, ""
        self.claimed_size = None
        self.is_damaging = False
        # While this is cleared, a download stalls after `stall_at` bytes.
        self.flowing = threading.Event()
        self.flowing.set()
        self.stall_at = 0
        # The method, the path and the first byte wanted.
        self.requests = []
        self.cache = folder / "cache"
        self.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HOME": str(folder / "hf"),
            "HF_HUB_CACHE": str(folder / "hf" / "hub"),
            "HF_HUB_OFFLINE": "0",
            "XDG_CACHE_HOME": str(self.cache),
            "no_proxy": "127.0.0.1",
        }

    @property
    def download_starts(self):
        return [start for method, _, start in self.requests if method == "GET"]

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of a download."""


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._send_headers()

    def do_GET(self):
        hub = self.server
        if (start := self._send_headers()) is not None:
            content = self._content[:-1] + b"?" if hub.is_damaging else self._content
            self.wfile.write(content[start : hub.stall_at])
            hub.flowing.wait()
            self.wfile.write(content[max(start, hub.stall_at) :])

    @property
    def _content(self):
        return self.server.files.get(self.path.rpartition("/")[2], self.server.content)

    def _send_headers(self):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        hub.requests.append((self.command, self.path, start))
        if self._content is None or "/resolve/" not in self.path:
            return self._refuse(*hub.refusal)
        size = hub.claimed_size or len(self._content)
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{hashlib.sha256(self._content).hexdigest()}"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(size - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.end_headers()
        return start

    def _refuse(self, status, code):
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()
