"""`pytest -m gpu`: offloading for real, with a generated model."""

import pytest

from backends.local.gpu import advice
from backends.local.llama import native
from harness.backend import (
    ask,
    assert_same_but_for_near_ties,
    loaded,
    python_file,
    qwen_request,
)

pytestmark = pytest.mark.gpu


@pytest.fixture(autouse=True)
def gpu():
    if not native.gpus():
        # A GPU that this build cannot use is what these tests are here to catch.
        reason = advice.for_unused_gpu()
        (pytest.fail if reason else pytest.skip)(reason or "this machine has no GPU")


def test_auto_offloads_every_layer(tiny_model):
    layers = native.footprint(tiny_model).layers
    with loaded(tiny_model, gpu_layers=None) as backend:
        assert f"{layers}/{layers} layers" in backend.info.device
        assert backend.info.warning == ""


@pytest.mark.parametrize("layers", [None, 1])
async def test_agrees_with_the_cpu_and_keeps_its_cache(tiny_model, layers):
    here = qwen_request(python_file(50), "\n", "total = le")
    with loaded(tiny_model) as cpu, loaded(tiny_model, gpu_layers=layers) as gpu:
        assert gpu.info.device.startswith("GPU")
        first = await ask(gpu, here)
        assert_same_but_for_near_ties(first, await ask(cpu, here), tolerance=0.1)
        await ask(gpu, qwen_request("elsewhere", cache_key="elsewhere"))
        again = await ask(gpu, here)
        assert again.new_tokens <= 2
        assert_same_but_for_near_ties(again, first)
