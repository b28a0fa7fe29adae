"""Backends turn prompts into bytes. Only they hold a vocabulary."""
