"""The manual's nginx fragment, in front of two real llama-servers."""

import re
from contextlib import ExitStack

from harness import engines
from harness.backend import python_file, qwen_request
from harness.client import REPOSITORY
from tests.backends.remote.asking import ask
from tests.support.programs import need


def manuals_fragment(replicas, port):
    manual = (REPOSITORY / "docs/team-server.md").read_text()
    fragment = re.search(r"(?s)```nginx\n(.*?)```", manual)[1]
    for number, url in enumerate(replicas, 1):
        fragment = fragment.replace(f"gpu{number}:8080", url.removeprefix("http://"))
    return fragment.replace("listen 443", f"listen 127.0.0.1:{port}")


async def test_an_editor_stays_with_the_replica_that_has_its_prompt(connect, tiny_model, tmp_path):
    port, ca = engines.free_port(), tmp_path / "team.pem"
    engines.write_certificate(need("openssl"), ca, tmp_path / "team.key")
    with ExitStack() as running:
        replicas = [
            running.enter_context(
                engines.llama_server(need("llama-server"), tiny_model, "-c", 2048)
            )
            for _ in range(2)
        ]
        fragment = manuals_fragment(replicas, port)
        url = running.enter_context(engines.nginx(need("nginx"), tmp_path, fragment, port))
        for number in range(8):
            editor = connect(url, ca_file=str(ca))
            request = qwen_request(f"# {number}\n{python_file(10)}", max_tokens=1)
            first, *later = [(await ask(editor, request)).usage for _ in range(4)]
            assert first.cached_tokens < 10
            assert all(usage.cached_tokens >= usage.prompt_tokens - 2 for usage in later)
