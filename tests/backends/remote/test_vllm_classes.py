"""Holds our requests, and the replies that we parse, to the classes in vLLM's own package."""

import ast
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import Mock

import pytest

from backends.interface import Text, Usage
from harness.backend import qwen_request
from tests.backends.remote.asking import ask
from tests.backends.remote.stand_in import MARKER_IDS

_FILES = (
    "sampling_params.py",
    "entrypoints/serve/engine/protocol.py",
    "entrypoints/generate/base/protocol.py",
    "entrypoints/serve/tokenize/protocol.py",
    "entrypoints/openai/completion/protocol.py",
)


@pytest.fixture
def vllm(monkeypatch):
    """Importing them would need torch, so their files are run without their imports of vLLM."""
    if not (folder := os.environ.get("INFILLD_TEST_VLLM")):
        pytest.skip("INFILLD_TEST_VLLM does not name vLLM's package; .ci/run fetches it")
    module = ModuleType("vllm_classes")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    given = {
        "init_logger": Mock(),
        "random_uuid": lambda: "0",
        "VLLMValidationError": lambda message, **_: ValueError(message),
        "is_list_of": lambda value, kind, **_: all(isinstance(each, kind) for each in value),
        "envs": type("Limits", (SimpleNamespace,), {"__getattr__": lambda *_: 1024})(),
    }
    for name in _FILES:
        for statement in ast.parse(Path(folder, name).read_text()).body:
            if isinstance(statement, ast.ImportFrom) and statement.module.startswith("vllm"):
                for alias in statement.names:
                    vars(module).setdefault(alias.name, given.get(alias.name, Any))
            elif ast.unparse(statement).startswith("import vllm"):
                module.envs = given["envs"]
            else:
                # What cannot be defined is missed by name, if it is needed.
                with suppress(Exception):
                    exec(compile(ast.Module([statement], []), name, "exec"), vars(module))
    # It imports the engine, to check a field that we never send.
    module.validate_structured_outputs_structural_tag = Mock()
    return module


async def test_speaks_vllms_protocol(connect, server, vllm):
    shapes = {
        "/v1/models": (None, vllm.ModelList),
        "/tokenize": (vllm.TokenizeCompletionRequest, vllm.TokenizeResponse),
        "/detokenize": (vllm.DetokenizeRequest, vllm.DetokenizeResponse),
        "/v1/completions": (vllm.CompletionRequest, vllm.CompletionStreamResponse),
    }

    def as_vllm_sends_it(route, body, reply):
        made = shapes[route][1].model_validate(reply)
        assert not made.model_extra
        return made.model_dump(mode="json")

    server.review = as_vllm_sends_it
    server.says = lambda body: [".get" if "structured_outputs" in body else "!", "()"]
    backend, request = connect(server.url), qwen_request("a", "b", "c.g", stops=("<|fim_pad|>",))
    reply = await ask(backend, request)
    assert (reply.pieces, reply.logprobs, reply.usage) == ([b"et", b"()"], [0, -0.5], Usage(6, 2))
    cut = await backend.render(replace(request, typed=Text("abc", 2, "start")))
    assert cut.parts[-1] == "bc"

    assert {route for route, _, _ in server.requests} == shapes.keys()
    parsed = [shapes[route][0].model_validate(body) for route, _, body in server.requests if body]
    assert not any(each.model_extra for each in parsed)
    forced = [each for each in parsed if isinstance(each, vllm.CompletionRequest)][-1]
    assert forced.structured_outputs.regex == r"\x2eg[\s\S]*"
    assert forced.stop_token_ids == [MARKER_IDS["<|fim_pad|>"]]
