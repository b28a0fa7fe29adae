"""Fixtures that give a model."""
