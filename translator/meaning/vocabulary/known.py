"""Named functions that take whole arrays. Those that work element by element are in `ir.functions`."""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.functions import BY_SPELLING


class Known(NamedTuple):
    """`op` and `option` make the term. `arities` are the numbers of arguments, or empty for any."""

    op: str
    option: str
    arities: tuple[int, ...]


_ROWS = {
    "softmax": Known("softmax", "softmax", (1,)),
    "logsoftmax": Known("softmax", "log_softmax", (1,)),
    "softmin": Known("softmax", "softmin", (1,)),
    "cumsum": Known("along", "cumsum", (1,)),
    "cumprod": Known("along", "cumprod", (1,)),
    "normalize normalise l2norm l2normalize": Known("along", "normalize", (1,)),
    "logsumexp lse": Known("reduce", "logsumexp", (1,)),
    "sum": Known("reduce", "sum", (1,)),
    "prod": Known("reduce", "prod", (1,)),
    "mean avg average": Known("reduce", "mean", (1,)),
    "var variance": Known("reduce", "var", (1,)),
    "std stddev": Known("reduce", "std", (1,)),
    "median": Known("reduce", "median", (1,)),
    "argmax": Known("reduce", "argmax", (1,)),
    "argmin": Known("reduce", "argmin", (1,)),
    "max maximum": Known("extreme", "max", ()),
    "min minimum": Known("extreme", "min", ()),
    "tr trace": Known("square", "trace", (1,)),
    "det": Known("square", "determinant", (1,)),
    "logdet": Known("square", "log_determinant", (1,)),
    "inv": Known("inverse", "inverse", (1,)),
    "expm": Known("inverse", "matrix_exp", (1,)),
    "pinv": Known("pseudo_inverse", "", (1,)),
    "diag": Known("diag", "", ()),
    "vec": Known("flatten", "columns", (1,)),
    "flatten": Known("flatten", "rows", (1,)),
    "concat concatenate cat": Known("join", "concat", ()),
    "cossim cosinesimilarity cosine cosinesim": Known("cosine", "", (2,)),
    "len numel": Known("length", "", (1,)),
    "dot": Known("inner", "", (2,)),
    "sqrt": Known("apply", "sqrt", (1,)),
    "abs": Known("apply", "abs", (1,)),
    "pow": Known("pow", "", (2,)),
    "mod": Known("apply", "mod", (2,)),
}
KNOWN = {spelling: row for spellings, row in _ROWS.items() for spelling in spellings.split()}

# A power of -1 on these names the inverse function.
INVERSES = {
    "sin": "arcsin",
    "cos": "arccos",
    "tan": "arctan",
    "sinh": "arcsinh",
    "cosh": "arccosh",
    "tanh": "arctanh",
}
# These are applied even without brackets; other known names are then plain symbols, like \text{var}.
OPERATORS = frozenset(
    [
        "exp",
        "log",
        "ln",
        "lg",
        "sin",
        "cos",
        "tan",
        "cot",
        "sec",
        "csc",
        "sinh",
        "cosh",
        "tanh",
        "coth",
        "arcsin",
        "arccos",
        "arctan",
        "det",
        "tr",
        "trace",
        "max",
        "min",
        "argmax",
        "argmin",
        "softmax",
        "logsoftmax",
        "sgn",
        "sign",
        "diag",
        "erf",
        "relu",
        "sigmoid",
    ]
)
NOT_COMPUTATIONS = {
    "lim": "a limit", "limsup": "a limit", "liminf": "a limit", "sup": "a supremum", "inf": "an infimum",
    "minimize": "an optimisation problem", "maximize": "an optimisation problem",
    "minimise": "an optimisation problem", "maximise": "an optimisation problem",
}  # fmt: skip
DISTRIBUTIONS = frozenset(
    ["cat", "categorical", "bernoulli", "bern", "uniform", "dirichlet", "dir", "multinomial", "poisson", "gp"]
)


def is_known(spelling: str) -> bool:
    return spelling in KNOWN or spelling in BY_SPELLING
