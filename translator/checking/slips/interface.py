"""Slips at the formula's edges: an input that is taken for something else, or a result of another shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from operator import itemgetter
from typing import Any

import numpy as np
import scipy.special

from translator.checking.libraries import Array, Values
from translator.checking.programs import statements_of
from translator.checking.slips.slip import Slip
from translator.ir.nodes import Output, Program

# What code may do with an input before the formula begins: the least rank that it needs, and the function.
_PREPARATIONS: dict[str, tuple[int, Callable[[Array], Any]]] = {
    "the sign of {} is flipped": (0, np.negative),
    "{} is squared first": (0, np.square),
    "the square root of {} is taken first": (0, np.sqrt),
    "1 - {0} is used in place of {0}": (0, lambda x: 1 - x),
    "1 / {0} is used in place of {0}": (0, lambda x: 1 / x),
    "{} is taken for a logarithm, and goes through exp first": (0, np.exp),
    "{} is taken for the logarithm of its square": (0, lambda x: np.exp(x / 2)),
    "{} goes through an extra log": (0, np.log),
    "{} is taken for logits, and goes through a sigmoid first": (0, scipy.special.expit),
    "{} is taken for logits, and goes through a softmax first": (1, partial(scipy.special.softmax, axis=-1)),
    "{} is reversed, as the kernel of a convolution is": (1, lambda x: x[..., ::-1]),
    "{} is flipped, as the kernel of a convolution is": (2, lambda x: x[..., ::-1, ::-1]),
}


def _arrays(program: Program, values: Values) -> dict[str, Array]:
    real = [given.name for given in program.inputs if given.dtype == "real"]
    return {name: values[name] for name in real if isinstance(values[name], np.ndarray)}


def _changing(names: list[str], change: Callable[[Array], Any]) -> Callable[[Values], Values]:
    return lambda values: values | {name: change(values[name]) for name in names}


def _transposed(array: Array) -> Array:
    return array.swapaxes(-1, -2)


def _exchanging(first: str, second: str) -> Callable[[Values], Values]:
    return lambda values: values | {first: values[second], second: values[first]}


def transposed_inputs(program: Program, values: Values) -> Iterator[Slip]:
    matrices = [name for name, array in _arrays(program, values).items() if array.ndim >= 2]
    for name in matrices:
        yield Slip(f"{name} is transposed", program, _changing([name], _transposed))
    if len(matrices) > 1:
        yield Slip("every matrix is transposed", program, _changing(matrices, _transposed))
    if matrices:
        turned = _changing(matrices, _transposed)
        phrase = "it works along the other axis throughout"
        yield Slip(phrase, program, turned, lambda ours, theirs: (_transposed(ours), theirs))


def mistaken_inputs(program: Program, values: Values) -> Iterator[Slip]:
    arrays = _arrays(program, values)
    for first, second in combinations(arrays, 2):
        if arrays[first].shape == arrays[second].shape:
            yield Slip(f"{first} and {second} are swapped", program, _exchanging(first, second))
    for phrase, (rank, change) in _PREPARATIONS.items():
        for name in (name for name, array in arrays.items() if array.ndim >= rank):
            yield Slip(phrase.format(name), program, _changing([name], change))


def other_results(program: Program, values: Values) -> Iterator[Slip]:
    yield Slip("the result is transposed", program, reshaped=lambda ours, theirs: (_transposed(ours), theirs))
    for word, fold in (("mean", np.mean), ("sum", np.sum)):
        for axis in (None, -1, 0):
            folded = partial(fold, axis=axis)
            yield Slip(f"the last {word} is missing", program, reshaped=partial(_of_theirs, folded))
            yield Slip(f"the result has an extra {word}", program, reshaped=partial(_of_ours, folded))
    for which, rows in (("first", slice(1, None)), ("last", slice(-1))):
        phrase = f"a bound is off by one: the result lacks its {which} row or element"
        yield Slip(phrase, program, reshaped=partial(_of_ours, itemgetter(rows)))
    if len(program.outputs) == 1:
        (output,) = program.outputs
        for statement in (s for s in statements_of(program) if s.name != output.source):
            stopped = replace(program, outputs=(Output(output.name, statement.name),))
            yield Slip(f"the result is {statement.name}: the steps after it are missing", stopped)


def _of_theirs(change: Callable[[Array], Any], ours: Array, theirs: Array) -> tuple[Array, Array]:
    return ours, np.asarray(change(theirs.squeeze()))


def _of_ours(change: Callable[[Array], Any], ours: Array, theirs: Array) -> tuple[Array, Array]:
    return np.asarray(change(ours)), theirs
