"""Model files: finding them on disk and fetching them from the hub."""
