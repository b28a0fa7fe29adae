"""One file a language. Each offers `definitions(root)` for a module's syntax tree."""
