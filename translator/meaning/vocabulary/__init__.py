"""Names, terms, conventions and readings: what every later stage speaks of."""
