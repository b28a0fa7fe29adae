"""Engines that turn prompts into bytes. Only they hold a vocabulary."""
