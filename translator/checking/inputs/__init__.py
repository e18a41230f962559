"""Inputs for a formula: their sizes, their domains, and stand-ins for the functions that it is given."""
