"""What the model reads: the FIM formats, and the sticky frame around the cursor."""
