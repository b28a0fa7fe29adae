"""Why a GPU is not in use, each time with the command that fixes it."""

import importlib.metadata
import platform
import re
import shlex
import shutil
import sys

from backends.local.gpu.survey import build_kind, has_nvidia_card, nvidia_gpus


def for_failed_import(error: Exception) -> str:
    missing = re.search(
        r"\b(?:lib)?(cuda|nvcuda|cudart|cublas|cublasLt)(?:\.so|64_|\.dll)[\w.]*", str(error)
    )
    without_gpu = f"Or use the CPU: {rebuild_command('')}"
    if missing and missing[1] in ("cuda", "nvcuda"):
        return (
            f"llama.cpp is a CUDA build, but the NVIDIA driver ({missing[0]}) is missing."
            f" Install it: {_driver_command()}. {without_gpu}"
        )
    if missing:
        return (
            f"llama.cpp is a CUDA build, but the CUDA runtime ({missing[0]}) is missing."
            " Add its folder to the library path, as in"
            " `export LD_LIBRARY_PATH=/usr/local/cuda/lib64`, or build against the toolkit that is"
            f" installed: {rebuild_command('CUDA')}. {without_gpu}"
        )
    return f"llama.cpp cannot be loaded ({error}). Build it again: {rebuild_command('')}"


def for_cpu(gpu_layers: int | None) -> str:
    """For a model that runs on the CPU because llama.cpp sees no GPU."""
    ignored = "gpu_layers is set, but no GPU was found. Run `infilld doctor`." if gpu_layers else ""
    return "" if gpu_layers == 0 else for_unused_gpu() or ignored


def for_unused_gpu() -> str:
    """For when llama.cpp sees no GPU. Empty if the machine has none."""
    gpus, is_cuda_build = nvidia_gpus(), build_kind() == "CUDA"
    if gpus and not is_cuda_build:
        return (
            f"{gpus[0].name} is unused, because llama.cpp is a CPU-only build."
            f" Run {rebuild_command('CUDA')}, then `infilld stop`."
        )
    if gpus:
        return (
            f"CUDA cannot use {gpus[0].name}. Run `unset CUDA_VISIBLE_DEVICES`, or update the"
            f" driver: {_driver_command()}."
        )
    if is_cuda_build or has_nvidia_card():
        return f"No working NVIDIA driver was found, so no GPU is used. Run {_driver_command()}."
    return ""


def rebuild_command(kind: str) -> str:
    try:
        wanted = f"llama-cpp-python=={importlib.metadata.version('llama-cpp-python')}"
    except importlib.metadata.PackageNotFoundError:
        wanted = "llama-cpp-python"
    python = shlex.quote(sys.executable)
    if shutil.which("uv"):
        install = f"uv pip install --python {python} --reinstall --no-cache"
    else:
        install = f"{python} -m pip install --force-reinstall --no-cache-dir"
    flags = f'CMAKE_ARGS="-DGGML_{kind}=on" ' if kind else ""
    return f"`{flags}{install} --no-deps --no-binary llama-cpp-python {wanted}`"


def _driver_command() -> str:
    try:
        system = platform.freedesktop_os_release()["ID"]
    except OSError:
        system = ""
    return {
        "ubuntu": "`sudo ubuntu-drivers install`",
        "debian": "`sudo apt install nvidia-driver`",
        "fedora": "`sudo dnf install akmod-nvidia xorg-x11-drv-nvidia-cuda`",
        "arch": "`sudo pacman -S nvidia-open`",
    }.get(system, "the installer from https://www.nvidia.com/drivers")
