"""Algorithm boxes: their words and formulas as a list of lines."""
