import subprocess
import sys

import pytest

from backends.local.gpu.survey import build_kind, has_amd_card, has_nvidia_card, nvidia_gpus

without_gpu = pytest.mark.skipif(
    build_kind() != "CPU" or has_nvidia_card() or has_amd_card() or bool(nvidia_gpus()),
    reason="there is a GPU",
)

NVML = """
#include <string.h>
int nvmlInitWithFlags(int flags) { return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 1; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) { return 0; }
int nvmlDeviceGetName(void *gpu, char *name) { strcpy(name, "NVIDIA GeForce RTX 4090"); return 0; }
int nvmlDeviceGetMemoryInfo(void *gpu, long long *total) { *total = 24LL << 30; return 0; }
"""


@pytest.fixture
def with_gpu(tmp_path):
    """Variables under which the driver's library is a stand-in that has one card."""
    if sys.platform != "linux":
        pytest.skip("Needs LD_LIBRARY_PATH")
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libnvidia-ml.so.1"]
    subprocess.run(command, input=NVML, text=True, check=True)
    return {"LD_LIBRARY_PATH": str(tmp_path)}


@without_gpu
def test_a_healthy_machine_without_a_gpu(infilld, tiny_model):
    done = infilld("doctor", "--model", tiny_model)
    assert done.returncode == 0
    assert "No GPU was found" in done.stdout
    assert "qwen format, on CPU" in done.stdout
    assert "The model judges the proposals" in done.stdout
    assert "'retur' became" in done.stdout


@without_gpu
def test_an_unused_gpu_is_never_silent(infilld, project, tiny_model, with_gpu):
    (project / "a.py").write_text("x = ")
    flags = ("--model", tiny_model, "--set", "max_tokens=2")
    doctor = infilld("doctor", *flags, **with_gpu)
    complete = infilld("complete", "a.py:1:5", *flags, **with_gpu)
    for said in (doctor.stdout, complete.stderr):
        assert said.count("RTX 4090 is unused") == 1
        assert said.index("install.py --build cuda") < said.index('CMAKE_ARGS="-DGGML_CUDA=on"')
    on_purpose = infilld("complete", "a.py:1:5", *flags, "--set", "gpu_layers=0", **with_gpu)
    assert on_purpose.stderr == ""


def test_names_every_fault(infilld, project, model_without_fim):
    (project / ".infilld.toml").write_text("max_token = 3")
    done = infilld("doctor", "--model", model_without_fim)
    failures = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert (done.returncode, failures) == (1, ["settings", "model"])
