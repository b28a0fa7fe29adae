"""Measures processes and the model's speed, and keeps the cores busy."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.common import peak_mb

# Ends by itself if the benchmark is killed.
_SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"
_PROMPT_TOKENS, _TIMED_STEPS = 256, 32


def tree_cpu_s(pid: int) -> float:
    """The engine is a child of the server that started it. Children that have ended count too."""
    total = 0.0
    for process in _tree(pid):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def tree_peak_mb(pid: int) -> float:
    total = 0.0
    for process in _tree(pid):
        # A process that has just ended has no figure.
        with suppress(OSError, IndexError):
            total += peak_mb(process.pid)
    return total


def _tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            command = [sys.executable, "-c", _SPIN, str(os.getpid())]
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield


def decode_step_ms(model: Path, threads: int) -> float:
    """With the library's own defaults, so that tuning a side doesn't change the unit."""
    from llama_cpp import Llama

    llama = Llama(str(model), n_ctx=512, n_threads=threads, n_threads_batch=threads, verbose=False)
    with closing(llama):
        tokens = llama.tokenize(Path(__file__).read_bytes())
        llama.eval(tokens[:_PROMPT_TOKENS])
        times = []
        for token in tokens[_PROMPT_TOKENS:][:_TIMED_STEPS]:
            started = time.perf_counter()
            llama.eval([token])
            times.append(time.perf_counter() - started)
    return 1000 * median(times)
