"""Lowering loops, branches and draws."""
