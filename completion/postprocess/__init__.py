"""From the model's bytes to a suggestion: markers, stop rules, clean-up and syntax."""
