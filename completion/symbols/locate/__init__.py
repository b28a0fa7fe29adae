"""One file a package manager. Each finds the files that an import names."""
