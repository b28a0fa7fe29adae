"""How often suggestions are right, beside llama-server's. It resumes where it was stopped."""
