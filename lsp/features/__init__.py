"""What the server does for an editor: suggestions, status and progress."""
