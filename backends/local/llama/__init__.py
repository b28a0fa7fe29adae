"""The llama.cpp backend. Importing `native` loads the library, so only `loading` leads there."""

import ctypes
import os
import sys
from pathlib import Path

# libgomp's threads spin for long while their partner has no core, as beside a build. It reads this
# when it is loaded.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")

if sys.platform == "win32":
    # llama-cpp-python has its DLLs' dependencies looked for in the old order, which includes the
    # current folder: the user's repository. A folder that has no DLLs takes its place.
    ctypes.windll.kernel32.SetDllDirectoryW(str(Path(__file__).parent))
