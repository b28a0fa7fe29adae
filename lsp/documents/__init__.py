"""The editor's folders and open documents, and positions in them."""
