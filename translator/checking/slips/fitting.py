"""Slips with a number to find: an extra factor, an extra term, or another constant.

The number is solved for on one sample, and then recognised: 0.4472 is 1 / sqrt(d) where d is 5.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from translator.checking.libraries import Array
from translator.checking.plans import Sample
from translator.checking.programs import arguments_of, number_in, substituted
from translator.checking.slips.catalogue import real_sites, sites
from translator.checking.slips.slip import Slip, apply, negated, text
from translator.ir.nodes import Const, Node, Program, Read, Size
from translator.ir.walk import children

LARGEST_GUARD = 1.5e-4
_STEPS = 12
_GUARDED = {"div": -1, "log": 0, "log2": 0, "log10": 0, "sqrt": 0}  # the argument that must not be 0


@dataclass(frozen=True)
class Family:
    """`change` makes what replaces each of the nodes, and `words` the phrase, given a node for the number."""

    program: Program
    nodes: tuple[Node, ...]
    start: float
    change: Callable[[Node, Node], Node]
    words: Callable[[Node], str]
    may_guard: bool = False

    def slip(self, number: Node) -> Slip:
        program = substituted(self.program, {node: self.change(node, number) for node in self.nodes})
        is_guard = self.may_guard and isinstance(number, Const) and 0 < number.value < LARGEST_GUARD
        return Slip(self.words(number), program, is_guard=is_guard)


def constants(program: Program, sample: Sample) -> Iterator[Family]:
    # A written number is likelier to be wrong than a size or an input that could make up for it.
    written = [node for node in sites(program) if number_in(node) is not None]
    # One that the formula repeats, code may write once.
    repeated = [tuple(other for other in written if number_in(other) == number_in(node)) for node in written]
    others = [(node,) for node in sites(program) if node not in written]
    for nodes in dict.fromkeys([*((node,) for node in written), *repeated, *others]):
        value = _scalar(nodes[0], sample)
        if value is not None and math.isfinite(value):
            yield Family(program, nodes, value, lambda _, new: new, partial(_constant_words, program, nodes))


def _constant_words(program: Program, nodes: tuple[Node, ...], new: Node) -> str:
    old, *others = nodes
    if others:
        return f"the constant {text(old)} is {text(new)} throughout"
    parents = [node for node in sites(program) if old in children(node)]
    kind = "exponent" if any(arguments_of(node, "pow")[1:] == (old,) for node in parents) else "constant"
    place = f" in {text(parents[0])}" if parents else ""
    return f"the {kind} {text(old)}{place} is {text(new)}"


def guards(program: Program) -> Iterator[Family]:
    """A small number that is added to every denominator, under every root, or within every logarithm."""
    groups = {
        function: tuple(parts[place] for node in sites(program) if (parts := arguments_of(node, function)))
        for function, place in _GUARDED.items()
    }
    groups = {
        name: tuple(n for n in nodes if not isinstance(n, Const | Size)) for name, nodes in groups.items()
    }
    every = [node for nodes in groups.values() for node in nodes]
    for nodes in dict.fromkeys([*((node,) for node in every), *filter(None, groups.values())]):
        yield Family(program, nodes, 0, partial(apply, "add"), partial(_term_words, nodes), may_guard=True)


def factors_and_terms(program: Program) -> Iterator[Family]:
    nodes = [node for node in real_sites(program) if not isinstance(node, Const)]
    for node in nodes:
        yield Family(program, (node,), 1, partial(apply, "mul"), partial(_factor_words, node))
    for node in nodes:
        yield Family(program, (node,), 0, partial(apply, "add"), partial(_term_words, (node,)))


def _factor_words(node: Node, factor: Node) -> str:
    return f"{text(node)} has an extra factor of {text(factor)}"


def _term_words(nodes: tuple[Node, ...], term: Node) -> str:
    return f"an extra term, {text(term)}, is added to {' and to '.join(map(text, nodes))}"


def _scalar(node: Node, sample: Sample) -> float | None:
    if (number := number_in(node)) is not None:
        return number
    if isinstance(node, Size):
        return sample.sizes.get(node.name)
    value = sample.values.get(node.name) if isinstance(node, Read) else None
    return float(value) if isinstance(value, np.ndarray | int | float) and not np.ndim(value) else None


@np.errstate(all="ignore")
def solved(start: float, residual: Callable[[float], Array | None], enough: float) -> float | None:
    """The number at which every residual is 0, by the secant method on their least squares."""
    earlier, later = start, start * 0.98 if start else 1e-3
    old = residual(earlier)
    for _ in range(_STEPS):
        new = residual(later)
        if old is None:
            return None
        if new is None:  # too far: the formula has no value there
            later = (earlier + later) / 2
            continue
        slope = new - old
        if np.abs(new).max() < enough / 100 or not slope.any():
            break
        share = float(np.vdot(slope, new).real / np.vdot(slope, slope).real)
        if np.linalg.norm(new - share * slope) > 0.95 * np.linalg.norm(new):
            break  # what is left lies in another direction
        earlier, later, old = later, later - share * (later - earlier), new
    return later if new is not None and np.abs(new).max() < enough else None


def spellings(number: float, program: Program, sample: Sample) -> Iterator[Node]:
    """What the number may be: made of a size or a scalar, round, or else just itself."""
    names: list[Node] = [Size(binding.name) for binding in program.sizes]
    names += [Size(i.name) if i.role == "size" else Read(i.name) for i in program.inputs if not i.shape]
    yield Const(float(f"{number:.3g}"))
    for name in names:
        if (value := _scalar(name, sample)) is not None:
            for node, worth in _made_of(name, value):
                if math.isclose(worth, number, rel_tol=1e-3):
                    yield node
    yield Const(number)


def _made_of(name: Node, value: float) -> Iterator[tuple[Node, float]]:
    fewer, more = apply("add", name, negated(Const(1))), apply("add", name, Const(1))
    forms = [
        (name, value),
        (fewer, value - 1),
        (more, value + 1),
        (apply("add", Const(1), negated(name)), 1 - value),
    ]
    forms += [(apply("sqrt", name), abs(value) ** 0.5), (apply("pow", name, Const(2)), value**2)]
    forms += [(apply("mul", Const(2), name), 2 * value), (negated(name), -value)]
    if value:
        forms += [(apply("div", fewer, name), 1 - 1 / value), (apply("div", more, name), 1 + 1 / value)]
    yield from forms
    for node, worth in forms:
        if worth:
            fraction = arguments_of(node, "div") or (node, Const(1))
            yield apply("div", *reversed(fraction)), 1 / worth
