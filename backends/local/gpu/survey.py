"""Which GPUs the machine has, and what the installed llama.cpp was built for."""

import importlib.util
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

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
    program = shutil.which("nvidia-smi")
    # A relative one was found in the current folder, which may be a stranger's repository.
    if not program or not Path(program).is_absolute():
        return []
    query = [program, "--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    try:
        done = subprocess.run(query, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return []
    lines = done.stdout.decode(errors="replace") if done.returncode == 0 else ""
    rows = re.findall(r"^(\S[^,\n]*),? *(\d*)", lines, re.MULTILINE)
    return [NvidiaGpu(name.strip(), int(total or 0)) for name, total in rows]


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
