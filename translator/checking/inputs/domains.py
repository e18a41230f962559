"""The sets that inputs are drawn from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from translator.checking.inputs.sizes import Shape, Sizes, value_of
from translator.checking.libraries import Array, Values
from translator.ir.nodes import Node

TABLE_LENGTH = 10


@dataclass(frozen=True)
class Request:
    """`scale` widens or narrows a domain that has no bounds. `others` are the inputs drawn so far."""

    rng: np.random.Generator
    shape: Shape
    scale: float
    sizes: Sizes
    others: Values


@dataclass(frozen=True)
class Domain:
    """`words` follow "where x is". `tangent` keeps the part of a gradient that lies within the domain."""

    words: str
    draw: Callable[[Request], Any] = field(compare=False)
    is_whole: bool = False
    contains: Callable[[Array], Any] = field(default=lambda _: True, compare=False)
    tangent: Callable[[Array], Array] = field(default=lambda gradient: gradient, compare=False)


def _between(words: str, low: float, high: float, bounds: tuple[float, float]) -> Domain:
    return Domain(
        words,
        lambda r: r.rng.uniform(low, high, r.shape),
        contains=lambda x: ((bounds[0] < x) & (x < bounds[1])).all(),
    )


def among(words: str, *choices: float) -> Domain:
    def draw(request: Request) -> Array:
        drawn = np.asarray(request.rng.choice(choices, request.shape))
        if drawn.ndim and drawn.shape[-1] >= len(choices):
            # Every row has every value, so that no set is empty and no class is missing.
            drawn[..., : len(choices)] = choices
            drawn = request.rng.permuted(drawn, axis=-1)
        return drawn

    return Domain(
        words,
        draw,
        all(float(choice).is_integer() for choice in choices),
        lambda x: np.isin(x, choices).all(),
    )


def sometimes(numbers: list[float], otherwise: Domain) -> Domain:
    def draw(request: Request) -> Array:
        is_special = request.rng.random(request.shape) < len(numbers) / (len(numbers) + 2)
        return np.where(is_special, request.rng.choice(numbers, request.shape), otherwise.draw(request))

    return Domain(otherwise.words, draw)


def labels(limits: list[tuple[Node, int]]) -> Domain:
    """Positions along axes of these sizes, once the offset beside each is added."""

    def draw(request: Request) -> Any:
        low = max(-offset for _, offset in limits)
        high = min(value_of(size, request.sizes) - offset for size, offset in limits)
        return request.rng.integers(max(low, 0), high, request.shape)

    return Domain("a valid label", draw, is_whole=True)


def equal_to(size: str) -> Domain:
    return Domain(f"the size {size}", lambda r: np.full(r.shape, r.sizes[size]), is_whole=True)


def parts_of(total: str) -> Domain:
    def draw(request: Request) -> Any:
        *leading, parts = request.shape
        return request.rng.multinomial(int(request.others[total]), np.full(parts, 1 / parts), leading)

    return Domain(f"a set of counts that sum to {total}", draw, is_whole=True)


def _simplex(request: Request) -> Any:
    weights = request.rng.uniform(0.2, 1.5, request.shape)
    return weights / weights.sum(-1, keepdims=True)


def _positive_definite(request: Request) -> Any:
    size = request.shape[-1]
    root = request.rng.standard_normal(request.shape)
    return root @ root.swapaxes(-1, -2) / size + 0.5 * np.eye(size)


def _invertible(request: Request) -> Any:
    """Far from symmetric, so that a transpose shows, and with a positive determinant."""
    twist = request.rng.standard_normal(request.shape)
    return _positive_definite(request) + 0.4 * (twist - twist.swapaxes(-1, -2))


def _positive(request: Request) -> Any:
    return request.scale * request.rng.uniform(0.2, 2.5, request.shape)


def _diagonal(request: Request) -> Any:
    return _positive(request) * np.eye(request.shape[-1])


def _symmetric_part(matrix: Array) -> Any:
    return (matrix + matrix.swapaxes(-1, -2)) / 2


REAL = Domain("any number", lambda r: r.scale * r.rng.standard_normal(r.shape))
POSITIVE = Domain("positive", _positive, contains=lambda x: (x > 0).all())
UNIT = _between("between 0 and 1", 0.08, 0.92, (0, 1))
SIGNED_UNIT = _between("between -1 and 1", -0.9, 0.9, (-1, 1))
ABOVE_ONE = _between("above 1", 1.2, 4, (1, np.inf))
LARGE = Domain("a large whole number", lambda r: r.rng.integers(TABLE_LENGTH, 20, r.shape), is_whole=True)
WHOLE = Domain("a whole number", lambda r: r.rng.integers(1, 6, r.shape), is_whole=True)
ROWS = Domain("a row of a table", lambda r: r.rng.integers(TABLE_LENGTH, size=r.shape), is_whole=True)
FEW = among("0, 1 or 2", 0, 1, 2)
USUAL_ORDERS = among("1 or 2", 1, 2)
BITS = among("0 or 1", 0, 1)
SIGNS = among("-1 or 1", -1, 1)
SIMPLEX = Domain(
    "a distribution, which sums to 1",
    _simplex,
    contains=lambda x: (x > 0).all() and np.allclose(x.sum(-1), 1),
    tangent=lambda gradient: gradient - gradient.mean(-1, keepdims=True),
)
POSITIVE_DEFINITE = Domain(
    "symmetric and positive definite",
    _positive_definite,
    contains=lambda x: (np.linalg.eigvalsh(x) > 0.01).all(),
    tangent=_symmetric_part,
)
INVERTIBLE = Domain("invertible", _invertible, contains=lambda x: (np.linalg.det(x) > 0.01).all())
DIAGONAL = Domain(
    "diagonal",
    _diagonal,
    contains=lambda x: (np.linalg.eigvalsh(x) > 0.01).all(),
    tangent=lambda gradient: gradient * np.eye(gradient.shape[-1]),
)
