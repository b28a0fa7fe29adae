"""From a cursor in a text to a suggestion. Knows neither editors nor engines."""
