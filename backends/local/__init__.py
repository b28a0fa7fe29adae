"""A model on this machine: its file, its devices, and llama.cpp."""
