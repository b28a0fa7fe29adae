"""Which GPUs the machine has, and what the installed llama.cpp was built for."""

import importlib.util
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import pynvml

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_BUILDS = {"cuda": "CUDA", "metal": "Metal", "hip": "ROCm", "vulkan": "Vulkan", "sycl": "SYCL"}


@dataclass(frozen=True)
class NvidiaGpu:
    name: str
    total_mb: int


def build_kind() -> str:
    """Told from its files, because a CUDA build cannot even be imported without the driver."""
    package = importlib.util.find_spec("llama_cpp")
    folder = Path(package.origin).with_name("lib") if package and package.origin else None
    if folder is None:
        return "CPU"
    return next(
        (kind for name, kind in _BUILDS.items() if any(folder.glob(f"*ggml-{name}*"))), "CPU"
    )


def nvidia_gpus() -> list[NvidiaGpu]:
    """Those that have a working driver."""
    with suppress(pynvml.NVMLError), ExitStack() as driver:
        pynvml.nvmlInit()
        driver.callback(pynvml.nvmlShutdown)
        return [
            NvidiaGpu(pynvml.nvmlDeviceGetName(gpu), _total_mb(gpu))
            for gpu in map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
        ]
    return []


def _total_mb(gpu: object) -> int:
    """0 for one that shares the main memory, and so tells none."""
    with suppress(pynvml.NVMLError):
        return int(pynvml.nvmlDeviceGetMemoryInfo(gpu).total) >> 20
    return 0


def has_nvidia_card() -> bool:
    """With or without a driver. Only Linux tells."""
    try:
        return any(
            (device / "vendor").read_text().strip() == "0x10de"
            and (device / "class").read_text().startswith("0x03")
            for device in _PCI_DEVICES.iterdir()
        )
    except OSError:
        return False
