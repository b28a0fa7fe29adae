"""Ghost text at the cursor: from the model, the cache or the lookup."""
