"""Real engines on loopback, each with one thread and a folder of its own."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx

from harness.client import PATIENCE_S


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def llama_server(program, model, *flags):
    """Gives the URL."""
    port = free_port()
    command = [program, "-m", model, "-t", 1, "--host", "127.0.0.1", "--port", port, *flags]
    with _running(command, f"http://127.0.0.1:{port}", "/health") as url:
        yield url


@contextmanager
def ollama(program, folder, **models):
    """Gives the URL. Each model has a chat template, which must never be applied."""
    address = f"127.0.0.1:{free_port()}"
    env = {**os.environ, "HOME": str(folder), "OLLAMA_MODELS": str(folder / "models")}
    env |= {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "2048"}
    with _running([program, "serve"], f"http://{address}", "/api/version", env) as url:
        for name, path in models.items():
            template = "<|im_start|>user {{ .Prompt }}<|im_end|><|im_start|>assistant"
            recipe = folder / "Modelfile"
            recipe.write_text(f'FROM {path}\nPARAMETER num_thread 1\nTEMPLATE "{template}"\n')
            create = [program, "create", name, "-f", recipe]
            subprocess.run(create, env=env, check=True, capture_output=True, timeout=PATIENCE_S)
        yield url


@contextmanager
def nginx(program, folder, fragment, port):
    """Gives the URL. The fragment listens with TLS on `port`."""
    kinds = ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    # Started by root, it would want a group called nobody. Other users' `user` is ignored.
    alone = "user root; daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {paths} {fragment} }}")
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with _running(command, f"https://127.0.0.1:{port}", "/health") as url:
        yield url


def write_certificate(openssl, certificate, key):
    """For 127.0.0.1, and its own authority."""
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=team -addext subjectAltName=IP:127.0.0.1"
    command = [openssl, *make.split(), "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def _running(command, url, health_route, env=None):
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*map(str, command)], env=env, stdout=quiet, stderr=quiet) as server:
        try:
            deadline = time.monotonic() + PATIENCE_S
            while not _answers(url + health_route):
                assert server.poll() is None, f"{command[0]} exited with {server.returncode}"
                assert time.monotonic() < deadline, f"{command[0]} did not start"
                time.sleep(0.1)
            yield url
        finally:
            # Not killed at once, so that Ollama takes its runners with it.
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(5)
            server.kill()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False, verify=False).is_success
    return False
