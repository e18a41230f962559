"""Size unification, the ranges of indices, and the walk that builds the IR."""
