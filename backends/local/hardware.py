"""What this machine has to run a model with."""

import math
import os
from pathlib import Path

import psutil


def usable_cores() -> int:
    """Decoding waits on memory, so hyperthreads help only the smallest machines."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    physical = psutil.cpu_count(logical=False) or 1
    return min(allowed or 1, max(physical, 4), _container_quota(), 16)


def _container_quota() -> int:
    """Threads beyond a container's share spin while they wait for each other."""
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return math.ceil(int(quota) / int(period))
    except (OSError, ValueError):
        return 1 << 16
