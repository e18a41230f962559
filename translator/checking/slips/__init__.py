"""Naming a slip: small changes to the formula are tried until one gives the code's numbers."""
