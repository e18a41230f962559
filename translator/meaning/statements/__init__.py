"""Rows, clauses and declarations: what the text states, with no guess about its symbols."""
