"""Whether a suggestion leaves the code whole, as tree-sitter sees it."""
