"""Which GPUs the machine has, and what the installed llama.cpp was built for."""

import importlib.util
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import pynvml

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_BUILDS = {"cuda": "CUDA", "metal": "Metal", "hip": "ROCm", "vulkan": "Vulkan", "sycl": "SYCL"}
_NVIDIA, _AMD = "0x10de", "0x1002"
# An integrated Radeon has less set aside for it.
_SMALLEST_CARD_BYTES = 3 * 2**30

_OUR_FOLDER = Path(__file__).parents[3]
_ASK_LLAMA_CPP = (
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]);"
    " from backends.local.llama import native;"
    " print(max([0, *(gpu.total_bytes for gpu in native.gpus() if not gpu.is_integrated)]))"
)


@dataclass(frozen=True)
class NvidiaGpu:
    name: str
    total_mb: int


def is_installed() -> bool:
    """Someone who only uses an `endpoint` can do without llama.cpp."""
    return importlib.util.find_spec("llama_cpp") is not None


def build_kind() -> str:
    """Told from its files, because a CUDA build cannot even be imported without the driver."""
    package = importlib.util.find_spec("llama_cpp")
    folder = Path(package.origin).with_name("lib") if package and package.origin else None
    if folder is None:
        return "CPU"
    return next(
        (kind for name, kind in _BUILDS.items() if any(folder.glob(f"*ggml-{name}*"))), "CPU"
    )


def largest_vram_mb() -> int:
    """Of the GPUs with memory of their own that this build can use."""
    if build_kind() in ("CPU", "Metal"):
        return 0
    if build_kind() == "CUDA":
        return max((gpu.total_mb for gpu in nvidia_gpus()), default=0)
    # Only llama.cpp knows the others. Loaded here, it would hold VRAM in every window's process.
    command = [sys.executable, "-I", "-c", _ASK_LLAMA_CPP, str(_OUR_FOLDER)]
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        answer = subprocess.run(
            command, input=b"", capture_output=True, cwd=_OUR_FOLDER, timeout=30
        )
        return int(answer.stdout.strip().rpartition(b"\n")[2]) >> 20
    return 0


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
    """With or without a driver."""
    return bool(_cards_of(_NVIDIA))


def has_amd_card() -> bool:
    """With a driver, and with memory of its own."""
    sizes = (_attribute(card, "mem_info_vram_total") for card in _cards_of(_AMD))
    return any(int(size or 0) >= _SMALLEST_CARD_BYTES for size in sizes)


def _cards_of(vendor: str) -> list[Path]:
    """Only Linux tells."""
    return [
        device
        for device in _PCI_DEVICES.glob("*")
        if _attribute(device, "vendor") == vendor and _attribute(device, "class").startswith("0x03")
    ]


def _attribute(device: Path, name: str) -> str:
    with suppress(OSError):
        return (device / name).read_text().strip()
    return ""
