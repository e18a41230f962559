r"""Inputs that bound an interval, and so come in order.

    \mathrm{clip}(x, a, b),   \max(a, \min(x, b))   and   a \le x \le b   each give   a below b

Libraries differ on what an empty interval gives, and no paper means one.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from translator.checking.inputs.domains import Domain
from translator.checking.inputs.letters import VARIABLES, letter_of
from translator.checking.libraries import Values
from translator.checking.programs import arguments_of, nodes_of
from translator.ir.nodes import Node, Program, Read


class Bounds:
    def __init__(self, program: Program) -> None:
        shapes = {i.name: repr(i.shape) for i in program.inputs if letter_of(i.name) not in VARIABLES}
        ends = [interval for node in nodes_of(program) for interval in _intervals(node)]
        names = [
            (low.name, high.name) for low, high in ends if isinstance(low, Read) and isinstance(high, Read)
        ]
        alike = [(low, high) for low, high in names if low in shapes and shapes[low] == shapes.get(high)]
        self._pairs = [(low, high) for low, high in dict.fromkeys(alike) if (high, low) not in alike]

    def hold(self, values: Values, drawn: list[str]) -> bool:
        """What the user gives may be in any order."""
        pairs = (pair for pair in self._pairs if not set(pair).isdisjoint(drawn))
        return all(np.all(values[low] <= values[high]) for low, high in pairs)

    def in_order(self, values: Values, domains: Mapping[str, Domain]) -> Values:
        """With ends exchanged, where both were drawn from the same one of `domains`."""
        values = dict(values)
        pairs = [
            (low, high) for low, high in self._pairs if low in domains and domains[low] == domains.get(high)
        ]
        for low, high in pairs * len(pairs):
            ends = values[low], values[high]
            values[low], values[high] = np.asarray(np.minimum(*ends)), np.asarray(np.maximum(*ends))
        return values


def _intervals(node: Node) -> Iterator[tuple[Node, Node]]:
    if clipped := arguments_of(node, "clip"):
        yield clipped[1], clipped[2]
    for low, inner in permutations(arguments_of(node, "maximum"), 2):
        yield from ((low, high) for high in _limit(arguments_of(inner, "minimum")))
    for high, inner in permutations(arguments_of(node, "minimum"), 2):
        yield from ((low, high) for low in _limit(arguments_of(inner, "maximum")))
    rising = [
        arguments_of(t, "lt", "le") or arguments_of(t, "gt", "ge")[::-1] for t in arguments_of(node, "and")
    ]
    for (low, middle), (again, high) in permutations(filter(None, rising), 2):
        if repr(middle) == repr(again):
            yield low, high


def _limit(parts: tuple[Node, ...]) -> list[Node]:
    """The b of min(x, b). There is none if either part may be what is clipped."""
    limits: list[Node] = [p for p in parts if isinstance(p, Read) and letter_of(p.name) not in VARIABLES]
    return limits if len(limits) == 1 else []
