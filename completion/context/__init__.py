"""What the rest of the repository, and the far parts of this file, add to a prompt."""
