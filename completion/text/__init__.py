"""Facts about source text: lines, languages, names, and what is open at the cursor."""
