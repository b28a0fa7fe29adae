"""The Language Server Protocol: messages, positions and open documents."""
