"""Cuts spans from real files, gives each back as the model's output, and counts the damage.

It needs no model. Nothing here uses the lexical view that it judges.
"""
