"""From a GGUF file to a running backend."""

import logging
import time
from contextlib import ExitStack
from pathlib import Path

from backends.hardware import usable_cores
from backends.interface import BackendError, ModelInfo
from backends.llama import native
from backends.llama.backend import LlamaBackend
from backends.llama.cache import KvCache
from backends.llama.engine import Chunks, Engine
from backends.llama.vocabulary import Vocabulary
from backends.models.presets import SUGGESTED_MODEL
from backends.spec import ModelSpec

log = logging.getLogger(__name__)

_ALL_LAYERS = 999
_PROBE_TOKENS = 24


def load(path: Path, spec: ModelSpec) -> LlamaBackend:
    """Blocks for seconds, so call it on a thread."""
    has_gpu = native.can_offload()
    if has_gpu and spec.gpu_layers is None:
        try:
            return _load(path, spec, _ALL_LAYERS)
        except native.NativeError as error:
            log.warning("Cannot load %s on the GPU (%s). Trying the CPU.", path.name, error)
    layers = (spec.gpu_layers or 0) if has_gpu else 0
    try:
        return _load(path, spec, layers)
    except native.NativeError as error:
        fix = "Lower gpu_layers" if layers else "Fetch it again"
        raise BackendError(
            f"Cannot load {path} ({error}). {fix}, or try --model {SUGGESTED_MODEL}."
        ) from error


def _load(path: Path, spec: ModelSpec, gpu_layers: int) -> LlamaBackend:
    with ExitStack() as resources:
        model = native.Model(path, gpu_layers)
        resources.callback(model.close)
        if not model.can_roll_back:
            raise BackendError(
                f"{path.name} is a recurrent or hybrid model, whose state cannot be rolled back"
                f" when you edit. Use a transformer, such as --model {SUGGESTED_MODEL}."
            )
        window = min(spec.window or (8192 if gpu_layers else 4096), model.trained_window)
        largest_chunk = 512 if gpu_layers else 64
        threads = spec.threads or usable_cores()
        context = native.Context(model, window=window, batch=largest_chunk, threads=threads)
        resources.callback(context.close)

        vocabulary = Vocabulary(model)
        read_s, write_s = _measure(context, min(_PROBE_TOKENS, window))
        info = ModelInfo(
            backend="llama.cpp",
            name=path.name,
            device="GPU" if gpu_layers else "CPU",
            window=window,
            markers=tuple(vocabulary.markers),
            identity=" ".join(map(model.metadata, ("general.name", "general.architecture"))),
            read_s=read_s,
            write_s=write_s,
        )
        # The chunk that is never aborted takes about two decode steps.
        smallest_chunk = min(max(int(2 * write_s / read_s), 4), largest_chunk // 4)
        cache = KvCache(context, spec.cache_mb << 20)
        engine = Engine(context, cache, Chunks(smallest_chunk, largest_chunk))
        resources.callback(engine.close)
        return LlamaBackend(info, vocabulary, engine, resources.pop_all())


def _measure(context: native.Context, probe_tokens: int) -> tuple[float, float]:
    """Seconds to read a token and to write one."""

    def seconds(tokens: int) -> float:
        started = time.perf_counter()
        context.evaluate(range(tokens), 0, 1)
        return time.perf_counter() - started

    seconds(1)  # Pages the weights in.
    return seconds(probe_tokens) / probe_tokens, seconds(1)
