"""Writes described functions by Tab alone, through LSP. It resumes where it was stopped."""
