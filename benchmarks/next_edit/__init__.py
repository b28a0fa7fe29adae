"""Asks for the next edit in real commits and in renames. It resumes where it was stopped."""
