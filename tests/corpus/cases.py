"""How the corpus states a formula, its inputs and its reference."""

import importlib
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

CASES = {}
# No weight is ever fitted to these sources, so they show what fitting does to formulas that it has not seen.
HELD_OUT = ("cheat_sheet", "courses", "labml", "metrics_and_vision", "torch_geometric")


@dataclass
class Case:
    """`inputs` maps symbol keys to functions of a random generator; `expect` takes their values in order."""

    name: str
    latex: str
    inputs: dict
    expect: object
    source: str
    batch: tuple = ()
    file: str = ""

    def sample(self, seed):
        rng = np.random.default_rng((zlib.crc32(self.name.encode()), seed))
        return {key: make(rng) for key, make in self.inputs.items()}


def case(name, latex, **fields):
    assert name not in CASES
    CASES[name] = Case(name, latex, **fields)


def load():
    """Every case, by name."""
    for path in sorted(Path(__file__).with_name("sources").glob("*.py")):
        importlib.import_module(f"corpus.sources.{path.stem}")
        for found in CASES.values():
            found.file = found.file or path.stem
    return CASES


def _between(low, high):
    return lambda *shape: lambda rng: rng.uniform(low, high, shape) if shape else rng.uniform(low, high)


positive, unit = _between(0.5, 2), _between(0.05, 0.95)


def normal(*shape):
    return lambda rng: rng.standard_normal(shape) if shape else rng.standard_normal()


def simplex(*shape):
    def make(rng):
        weights = positive(*shape)(rng)
        return weights / weights.sum(-1, keepdims=True)

    return make


def spd(size):
    return lambda rng: np.cov(rng.standard_normal((size, 4 * size))) + np.eye(size)


def integers(count, *shape):
    return lambda rng: rng.integers(0, count, shape) if shape else int(rng.integers(0, count))


def const(value):
    return lambda _: value


function = const


def in_torch(operation, *args, **options):
    def convert(value):
        return torch.tensor(value) if isinstance(value, np.ndarray) else value

    result = operation(*map(convert, args), **{name: convert(value) for name, value in options.items()})
    return torch.utils._pytree.tree_map(
        lambda part: part.detach().numpy(), tuple(result) if isinstance(result, tuple) else result
    )
