"""One file a source. Each offers `find(search, snapshot, budget)`, with a budget in characters."""
