"""The llama.cpp backend. Importing `native` loads the library, so only `loading` leads there."""
