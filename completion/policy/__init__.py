"""Which files may be read. Every reader asks `ReadPolicy`, and nothing else."""
