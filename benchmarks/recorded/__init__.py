"""Replays a real programmer's keys, and scores what was on screen before each one."""
