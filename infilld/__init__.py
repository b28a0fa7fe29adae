"""The command line, the settings, and the wiring of the other packages."""

__version__ = "0.1.0"
