"""What the shape checks of a linear layer add to a call, beside jaxtyping's checks of the same shapes."""

from functools import partial

import numpy as np
import torch
from beartype import beartype
from jaxtyping import Float, jaxtyped

import translator
from benchmarks.measuring import Target, fastest, figure, table


def annotated(plain, array):
    @jaxtyped(typechecker=beartype)
    def layer(x: Float[array, "*batch n"], W: Float[array, "m n"], b: Float[array, " m"]):  # noqa: F722
        return plain(x=x, W=W, b=b)

    return layer


def run(options):
    formula = translator.translate("y = W x + b")
    cells, costs, shares = [], [], []
    for library, ones, array in [("numpy", np.ones, np.ndarray), ("torch", torch.ones, torch.Tensor)]:
        values = {"x": ones((2, 4)), "W": ones((3, 4)), "b": ones(3)}
        plain = formula.compile(library, checks=False)
        functions = [plain, formula.compile(library), annotated(plain, array)]
        bare, checked, typed = fastest([partial(function, **values) for function in functions], 1.5)
        costs.append((checked - bare) * 1e6)
        shares.append((checked - bare) / (typed - bare))
        cells.append([library, *(figure(time * 1e6) for time in (bare, checked - bare, typed - bare))])
    table(["Linear layer, µs", "Call without checks", "Our checks", "jaxtyping with beartype"], cells)
    return [
        Target("Shape checks of the linear layer", max(costs), 3, unit=" µs"),
        Target("Shape checks over jaxtyping's", max(shares), 0.1),
    ]
