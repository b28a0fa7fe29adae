"""One file for each dialect of raw completion."""
