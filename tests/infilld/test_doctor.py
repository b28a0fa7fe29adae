import os

import pytest

from backends.local.gpu.survey import build_kind, has_nvidia_card, nvidia_gpus

without_gpu = pytest.mark.skipif(
    build_kind() != "CPU" or has_nvidia_card() or bool(nvidia_gpus()), reason="there is a GPU"
)


@pytest.fixture
def path_with_gpu(tmp_path):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'NVIDIA GeForce RTX 4090, 24564'\n")
    program.chmod(0o755)
    return f"{tmp_path}{os.pathsep}{os.environ['PATH']}"


@without_gpu
def test_a_healthy_machine_without_a_gpu(infilld, tiny_model):
    done = infilld("doctor", "--model", tiny_model)
    assert done.returncode == 0
    assert "No GPU was found" in done.stdout
    assert "qwen format, on CPU" in done.stdout
    assert "'retur' became" in done.stdout


@without_gpu
def test_an_unused_gpu_is_never_silent(infilld, project, tiny_model, path_with_gpu):
    (project / "a.py").write_text("x = ")
    flags = ("--model", tiny_model, "--set", "max_tokens=2")
    doctor = infilld("doctor", *flags, PATH=path_with_gpu)
    complete = infilld("complete", "a.py:1:5", *flags, PATH=path_with_gpu)
    for said in (doctor.stdout, complete.stderr):
        assert said.count("RTX 4090 is unused") == 1
        assert 'CMAKE_ARGS="-DGGML_CUDA=on"' in said


def test_names_every_fault(infilld, project, model_without_fim):
    (project / ".infilld.toml").write_text("max_token = 3")
    done = infilld("doctor", "--model", model_without_fim)
    failures = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert (done.returncode, failures) == (1, ["settings", "model"])
