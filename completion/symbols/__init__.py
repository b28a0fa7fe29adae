"""What a name stands for, by reading the project's modules and its libraries. Nothing is run."""
