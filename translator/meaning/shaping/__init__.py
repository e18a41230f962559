"""Ranked terms -> sizes, ranges and the nodes of the IR."""
