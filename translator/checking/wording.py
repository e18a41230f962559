"""Small pieces of English."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from translator.checking.libraries import Values, is_array

_SHAPES_SHOWN = 3


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def shapes_of(values: Values) -> str:
    """As in "x of shape (5,) and W of shape (3, 5)"."""
    shapes = {name: np.shape(value) for name, value in values.items() if is_array(value)}
    parts = [f"{name} of shape {shape}" for name, shape in shapes.items() if shape]
    return listed(parts[:_SHAPES_SHOWN]) if parts else "scalars"


def numbers(value: object, digits: int = 4) -> str:
    """An array on one line, cut short if it is long."""

    def spell(number: Any) -> str:
        return f"{number + 0:.{digits}g}"  # adding 0 turns -0 into 0

    text = np.array2string(
        np.asarray(value),
        separator=", ",
        threshold=24,
        edgeitems=2,
        formatter={"float_kind": spell, "complex_kind": spell},
    )
    return " ".join(text.split())
