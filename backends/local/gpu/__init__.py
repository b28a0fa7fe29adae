"""GPUs, as far as they can be known without loading llama.cpp."""
