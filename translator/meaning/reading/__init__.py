"""Equations -> definitions whose bodies are terms, in order and written out."""
