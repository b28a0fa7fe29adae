"""Retypes real code with infilld and with llama.vim's server, one after the other."""
