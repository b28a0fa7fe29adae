"""The llama.cpp backend. Importing `native` loads the library, so only `loading` leads there."""

import os

# libgomp's threads spin for long while their partner has no core, as beside a build. It reads this
# when it is loaded.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")
