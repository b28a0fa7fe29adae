"""A split GGUF: files named `NAME-00001-of-00003.gguf` and so on, which belong in one folder."""

import re

_SHARD = re.compile(r"(.+)-\d{5}-of-(?!00000)(\d{5})\.gguf")


def is_shard(name: str) -> bool:
    return bool(_SHARD.fullmatch(name))


def shard_names(name: str) -> list[str]:
    """All the model's files, given any. llama.cpp is given the first, and finds the others."""
    if not (match := _SHARD.fullmatch(name)):
        return [name]
    stem, count = match.groups()
    return [f"{stem}-{number:05}-of-{count}.gguf" for number in range(1, int(count) + 1)]
