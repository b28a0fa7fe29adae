"""A project's files, as they are in the editor and on disk."""
