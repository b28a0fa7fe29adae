"""What the model reads: the FIM formats, and the anchored prompt around the cursor."""
