"""What the conversions and shape checks of a linear layer add to a call, beside jaxtyping's checks."""

from functools import partial
from timeit import timeit

import numpy as np
import torch
from beartype import beartype
from jaxtyping import Float, jaxtyped

import translator
from benchmarks.measuring import Target, figure, table

ROUNDS, CALLS = 400, 20
BARE = {"numpy": lambda x, W, b: x @ W.T + b, "torch": lambda x, W, b: torch.nn.functional.linear(x, W, b)}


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
        functions = [BARE[library], plain.__wrapped__, formula.compile(library).__wrapped__]
        functions.append(annotated(BARE[library], array))
        bare, converted, checked, typed = added_times([partial(function, **values) for function in functions])
        costs.append(checked)
        shares.append(checked / typed)
        cells.append([library, *map(figure, (bare, converted, checked, typed))])
    table(
        [
            "Linear layer, µs",
            "Arithmetic",
            "Conversions",
            "Conversions and checks",
            "jaxtyping with beartype",
        ],
        cells,
    )
    return [
        Target("Conversions and checks of the linear layer", max(costs), 5, unit=" µs"),
        Target("Those over jaxtyping's checks", max(shares), 0.1),
    ]
