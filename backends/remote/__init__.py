"""Servers that a team already runs, reached over HTTP."""
