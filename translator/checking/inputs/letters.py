"""What the name of an input suggests, by custom."""

from __future__ import annotations

SCALES = frozenset({"sigma", "tau", "lambda", "epsilon", "eps", "nu", "var", "std", "scale"})
COVARIANCES = frozenset({"Sigma", "K", "C", "P", "Q", "R", "S", "Lambda", "F", "H"})
PROBABILITIES = frozenset({"p", "q", "P", "Q", "pi"})
DISTRIBUTIONS = PROBABILITIES | {"y", "t", "target", "label"}
DIAGONALS = frozenset({"D", "Lambda"})
WEIGHTS = frozenset({"w", "alpha", "gamma", "weight"})
PARAMETERS = frozenset({"theta", "phi", "psi", "omega", "xi", "w"})
VARIABLES = frozenset({"x", "y", "z", "u", "v", "h", "input"})
LABELS = frozenset({"y", "Y", "target", "label"})
FLAGS = frozenset({"d", "m", "M", "A", "r", "T", "mask", "done"})
POSITIONS = frozenset({"n", "i", "j", "k", "t", "pos"})
NORM_ORDERS = frozenset({"p", "ord"})
_COUNTS = frozenset({"n", "N", "k", "K", "m", "M", "d", "D", "p", "t", "T", "C", "B", "L", "H", "i", "j"})
# Anywhere in a name, as in `total_iters`.
_COUNTED = frozenset({"epoch", "epochs", "iter", "iters", "step", "steps", "size", "len", "length", "num"})


def letter_of(name: str) -> str:
    return name.partition("_")[0]


def is_a_count(name: str) -> bool:
    return letter_of(name) in _COUNTS or not _COUNTED.isdisjoint(name.split("_"))
