"""Random well-shaped programs: LaTeX, the options that go with it, and the right values."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from hunting.index_notation import INDICES, IndexNotation
from hunting.matrix_notation import MatrixNotation
from hunting.symbols import SIZES, Array, Symbols

# The text before, between and after the statements, and their sign.
LAYOUTS = [
    ("", r" \\ ", "", "="),
    ("", r", \qquad ", ".", "="),
    ("\\begin{align*}\n", " \\\\\n", "\n\\end{align*}", "&="),
    (r"\[ \begin{aligned} ", r", \\[2pt] ", r" \end{aligned} \]", "&:="),
    ("$$", "$$\n$$", "$$", "="),
]


@dataclass
class Program:
    latex: str
    bare: str  # with no declarations
    options: dict
    sizes: dict[str, int]
    batch: tuple[int, ...]
    seed: int
    inputs: list[Array] = field(repr=False)
    statements: list[tuple[Array, Callable]] = field(repr=False)

    def sample(self, rng):
        """One value for each input, by key."""
        values = {}
        for array in self.inputs:
            value = rng.uniform(-1, 1, [self.sizes[size] for size in array.shape])
            values[array.key] = (
                value + 6 * np.eye(len(value)) if array.kind == "invertible" else np.asarray(value)
            )
        return values

    def results(self, values):
        known = self.sizes | values
        for array, value in self.statements:
            known[array.key] = np.asarray(np.add(value(known), 0.0))
        return {array.key: known[array.key] for array, _ in self.statements}


def random_program(rng):
    """Uses only `rng.choice`, so that Hypothesis can shrink a failure to a small program."""
    pick = rng.choice
    symbols = Symbols(rng)
    before, between, after, sign = pick(LAYOUTS)
    rows, statements = [], []
    for _ in range(pick([1, 1, 2, 3])):
        left, right, array, value = pick([_matrix_statement, _index_statement])(
            rng, symbols, pick([1, 2, 2, 3])
        )
        rows.append(f"{left} {sign} {right}")
        statements.append((array, value))
    if pick([False, False, True]):
        rows.reverse()
    inputs = [array for array in symbols.arrays if array.kind != "defined"]
    lengths = [2, 3, 4, 5, 1]
    sizes = {size: lengths.pop(pick(range(len(lengths)))) for size in SIZES}
    bare = before + between.join(rows) + after
    options = {"roles": {array.key: pick(["data", "data", "parameter"]) for array in inputs}}
    if pick([True, False]):
        options["shapes"] = {array.key: array.shape for array in inputs}
    else:
        rows.append(r"\text{where } " + ", ".join(map(_declaration, inputs)))
    batch = pick([*((length,) for length in sizes.values()), (1,), (2, sizes["n"])])
    return Program(
        before + between.join(rows) + after, bare, options, sizes, batch, pick(range(100)), inputs, statements
    )


def _matrix_statement(rng, symbols, depth):
    shape = tuple(rng.choice(SIZES) for _ in range(rng.choice([1, 1, 2, 2, 0])))
    term = MatrixNotation(rng, symbols).term(shape, depth)
    array = symbols.new(shape, "defined")
    return array.key, term.latex, array, term.value


def _index_statement(rng, symbols, depth):
    scope = {index: rng.choice(SIZES) for index in INDICES[: rng.choice([1, 1, 2, 2, 0, 3])]}
    notation = IndexNotation(rng, symbols)
    term = notation.term(scope, list(scope), depth)
    array = symbols.new(tuple(scope.values()), "defined")

    def value(at):
        shape = [at[size] for size in array.shape]
        points = (at | dict(zip(scope, point, strict=True)) for point in np.ndindex(*shape))
        return np.reshape([term.value(point) for point in points], shape)

    return notation.subscripted(array, list(scope)), term.latex, array, value


def _declaration(array):
    sizes = r" \times ".join(array.shape)
    return rf"{array.key} \in \mathbb{{R}}" + (f"^{{{sizes}}}" if sizes else "")
