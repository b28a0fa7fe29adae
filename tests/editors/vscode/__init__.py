"""A package, so that its tests can share one window and close it when they are done."""
