"""`infilld`, writing down each `llama_decode` call in the file that DECODE_LOG names."""

import os
import time
from pathlib import Path

import llama_cpp

from infilld.__main__ import main

decode = llama_cpp.llama_decode
log = Path(os.environ["DECODE_LOG"]).open("a", buffering=1)  # noqa: SIM115


def timed_decode(context, batch):
    started = time.monotonic()
    status = decode(context, batch)
    print(started, time.monotonic(), batch.n_tokens, status, file=log)
    return status


llama_cpp.llama_decode = timed_decode
main()
