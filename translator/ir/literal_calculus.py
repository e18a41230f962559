"""Derivatives, integrals and series for the interpreter, by methods that generated code does not use."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from translator.ir.blocks import Block, Draw
from translator.ir.literal_kernels import Array, gradient
from translator.ir.nodes import Derivative
from translator.ir.steps import all_steps, assigned, names_read, reads, results

_MOST_TERMS = 2000
_EXTRAPOLATED_TERMS = 14


def steps_between(block: Block, node: Derivative) -> Block:
    """The steps that lead from the derivative's variable to its operand."""
    needed, steps = names_read(node.operand), []
    for step in reversed(list(all_steps(block))):
        if not isinstance(step, Draw) and node.variable not in results(step) and needed & set(results(step)):
            needed |= reads((step,)) - set(assigned((step,)))
            steps.append(step)
    varied, between = {node.variable}, []
    for step in reversed(steps):
        if varied & reads((step,)):
            varied.update(results(step))
            between.append(step)
    return tuple(between)


def pulled_back(function: Callable[..., Any], places: Sequence[int]) -> Callable[..., Any]:
    if not places:
        return function
    inner, place = pulled_back(function, places[:-1]), places[-1]

    def pulled(*arguments: Any) -> Array:
        *given, weights = arguments
        return gradient(
            lambda x: (weights * inner(*given[:place], x, *given[place + 1 :])).sum(), given[place]
        )

    return pulled


def integral(function: Callable[[float], Array], low: Array, high: Array) -> Array:
    """By QUADPACK, for each element on its own. NaN where that is in doubt."""
    from scipy.integrate import IntegrationWarning, quad

    function = cache(function)
    low, high, sample = np.broadcast_arrays(low, high, function(0.5))

    def element(point: tuple[int, ...]) -> Any:
        def integrand(t: float) -> Any:
            return np.broadcast_to(function(t), low.shape)[point]

        with warnings.catch_warnings():
            warnings.simplefilter("error", IntegrationWarning)
            try:
                parts = (np.real, np.imag) if np.iscomplexobj(sample) else (np.real,)
                found = [
                    quad(
                        lambda t, part=part: part(integrand(t)),
                        low[point],
                        high[point],
                        epsabs=1e-11,
                        limit=200,
                    )[0]
                    for part in parts
                ]
            except IntegrationWarning:
                return math.nan
        return complex(*found) if len(found) > 1 else found[0]

    return np.reshape([element(point) for point in np.ndindex(low.shape)], low.shape)


def series(function: Callable[[float], Array], low: Array) -> Array:
    """Term by term until the terms vanish, or else by Levin's transformation. NaN where that is in doubt."""
    function = cache(function)
    low, _ = np.broadcast_arrays(low, function(1.0))

    def element(point: tuple[int, ...]) -> Any:
        terms: list[Any] = []
        while len(terms) < _MOST_TERMS:
            terms.append(np.broadcast_to(function(float(low[point] + len(terms))), low.shape)[point])
            if len(terms) > 20 and np.abs(terms[-10:]).max() <= 1e-17 * np.abs(terms).max() < math.inf:
                return sum(terms)
        first, second = (
            _levin(np.array(terms[:count])) for count in (_EXTRAPOLATED_TERMS - 2, _EXTRAPOLATED_TERMS)
        )
        shrinks = abs(terms[-1]) < 0.9 * abs(terms[len(terms) // 2])
        is_bounded = abs(sum(terms[1000:])) < 0.9 * max(abs(sum(terms[500:1000])), 2 * abs(terms[500]))
        return second if shrinks and is_bounded and abs(first - second) < 1e-7 * abs(second) else math.nan

    return np.reshape([element(point) for point in np.ndindex(low.shape)], low.shape)


def _levin(terms: Array) -> Any:
    order, counts = len(terms) - 1, np.arange(1.0, len(terms) + 1)
    signed = np.array([(-1) ** n * math.comb(order, n) for n in range(order + 1)])
    weights = signed * counts ** (order - 2) / terms
    return (weights * terms.cumsum()).sum() / weights.sum()
