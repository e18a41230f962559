"""What the shape checks of a linear layer add to a call, beside jaxtyping's checks of the same shapes."""

from functools import partial
from timeit import timeit

import numpy as np
import torch
from beartype import beartype
from jaxtyping import Float, jaxtyped

import translator
from benchmarks.measuring import Target, figure, table

ROUNDS, CALLS = 400, 20


def annotated(plain, array):
    @jaxtyped(typechecker=beartype)
    def layer(x: Float[array, "*batch n"], W: Float[array, "m n"], b: Float[array, " m"]):  # noqa: F722
        return plain(x=x, W=W, b=b)

    return layer


def added_times(jobs):
    """Microseconds for the first job, and what each other adds to it.

    A small difference drowns in the machine's drift unless both its sides are measured within moments.
    """
    rounds = [[timeit(job, number=CALLS) / CALLS * 1e6 for job in jobs] for _ in range(ROUNDS)]
    first, *others = np.transpose(rounds)
    return np.median(first), *(np.median(other - first) for other in others)


def run(options):
    formula = translator.translate("y = W x + b")
    cells, costs, shares = [], [], []
    for library, ones, array in [("numpy", np.ones, np.ndarray), ("torch", torch.ones, torch.Tensor)]:
        values = {"x": ones((2, 4)), "W": ones((3, 4)), "b": ones(3)}
        plain = formula.compile(library, checks=False)
        functions = [plain, formula.compile(library), annotated(plain, array)]
        bare, checked, typed = added_times([partial(function, **values) for function in functions])
        costs.append(checked)
        shares.append(checked / typed)
        cells.append([library, *map(figure, (bare, checked, typed))])
    table(["Linear layer, µs", "Call without checks", "Our checks", "jaxtyping with beartype"], cells)
    return [
        Target("Shape checks of the linear layer", max(costs), 3, unit=" µs"),
        Target("Shape checks over jaxtyping's", max(shares), 0.1),
    ]
