"""The one table of functions that work element by element. Adding a function is adding a row."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    """`spellings` are the names that papers use, in lower case, without spaces, hyphens or underscores.

    Rows that share a spelling are variants: the first is taken, as an assumption whose choices are
    the rows' `variant`s. `default` names a last argument that papers leave out, with its usual values,
    the first of which is assumed.
    """

    name: str
    arity: int = 1
    spellings: tuple[str, ...] = ()
    variant: str = ""
    default: tuple[str, tuple[float, ...]] | None = None


_ROWS = (
    Function("exp", spellings=("exp",)),
    Function("log", spellings=("log", "ln")),
    Function("sigmoid", spellings=("sigmoid", "logistic", "expit", "sigm")),
    Function("gelu", spellings=("gelu",), variant="exact"),
    Function("gelu_tanh", spellings=("gelu",), variant="tanh"),
    Function("leaky_relu", 2, ("leakyrelu", "lrelu"), default=("slope", (0.01, 0.2))),
)

FUNCTIONS = {row.name: row for row in _ROWS}
BY_SPELLING = {
    spelling: tuple(row for row in _ROWS if spelling in row.spellings)
    for spelling in dict.fromkeys(spelling for row in _ROWS for spelling in row.spellings)
}
