"""How each size is found at the call: read from an input's shape, worked out from others, or passed."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from translator.ir.nodes import Apply, Const, Dimension, Node, Requirement, Size, SizeBinding
from translator.meaning.shapes.sizes import Sizes, is_anonymous
from translator.meaning.shapes.values import negate
from translator.meaning.vocabulary.names import SPARE_SIZES, Name, Namer
from translator.meaning.vocabulary.polynomials import Monomial, Poly


class Measures:
    """`axes` are the inputs' axes, the most trusted first. `spell` names a size that the formula names."""

    def __init__(
        self, sizes: Sizes, axes: list[tuple[str, int, Poly]], namer: Namer, spell: Callable[[Name], str]
    ) -> None:
        self.sizes, self._namer, self._spell = sizes, namer, spell
        self.arguments: list[Name] = []
        self.names: dict[Name, str] = {}
        self._known: set[Name] = set()
        self._plan: list[tuple[Name, Poly | None, Dimension | None]] = []
        self._nodes: dict[Poly, Node | None] = {}
        self.optional: set[Name] = set()  # sizes that an axis can do without
        self.likely: dict[Name, Poly] = {}  # for what no shape tells, and that has no name to be passed by
        self._last_resort: dict[Name, Dimension] = {}
        self._read(axes)

    def offer(self, input: str, axis: int, size: Poly) -> None:
        """An axis of an input that goes unchecked to a supplied function. It is read only if need be."""
        name = self.sizes.resolve(size).name
        if name is None:
            self._read([(input, axis, size)])
        elif name not in self._known:
            self._last_resort.setdefault(name, Dimension(input, axis))
            self.optional.add(name)

    def _unknown(self, size: Poly) -> list[Name]:
        return [name for name in self.sizes.resolve(size).names if name not in self._known]

    def _read(self, axes: list[tuple[str, int, Poly]]) -> None:
        pending = axes
        while pending:
            stuck = [axis for axis in pending if not self._measure(*axis, simple=True)]
            stuck = [axis for axis in stuck if not self._measure(*axis, simple=False)]
            if len(stuck) == len(pending):
                self._unstick(stuck[0][2])
            pending = stuck

    def _measure(self, input: str, axis: int, size: Poly, simple: bool) -> bool:
        self._derive()
        unknown, size = self._unknown(size), self.sizes.resolve(size)
        if len(unknown) != 1 or unknown[0] in self.sizes.derived or (simple and size.name is None):
            return not unknown
        value = (size - Poly.of(_LENGTH)).solve(unknown[0])
        if value is not None:
            self._known.add(unknown[0])
            self._plan.append((unknown[0], value, Dimension(input, axis)))
        return value is not None

    def _derive(self) -> None:
        for name, (_, operands) in self.sizes.derived.items():
            if name not in self._known and not any(map(self._unknown, operands)):
                self._known.add(name)
                self._plan.append((name, None, None))

    def _unstick(self, size: Poly) -> None:
        """An axis such as `h d_v` tells neither size. If one is needed after all, it becomes an argument."""
        unknown = self._unknown(size)
        derived = [name for name in unknown if name in self.sizes.derived]
        whole = self.sizes.fresh()
        difference = self.sizes.resolve(size) - whole
        for name in (
            sorted(unknown, key=is_anonymous, reverse=True) if len(unknown) > 1 and not derived else ()
        ):
            if (value := difference.solve(name)) is not None:
                self.sizes.values[name] = value
                return
        self.demand(Poly.of((derived or unknown)[0]))

    def demand(self, size: Poly) -> None:
        """Make arguments of whatever this size needs that no shape tells."""
        for name in self._unknown(size):
            if name in self.sizes.derived:
                for operand in self.sizes.derived[name][1]:
                    self.demand(operand)
                self._derive()
            elif (like := self.likely.pop(name, None)) and name not in self.sizes.resolve(like).names:
                self.sizes.values[name] = like
                self.demand(like)
            elif name not in self._known:
                self._known.add(name)
                if name in self._last_resort:
                    self._plan.append((name, Poly.of(_LENGTH), self._last_resort[name]))
                else:
                    self.arguments.append(name)

    def is_unnamed(self, size: Poly) -> bool:
        """Whether it needs a length that has no name and that no shape tells."""
        unknown = (name for name in self._unknown(size) if name not in self._last_resort)
        return any(is_anonymous(name) and name not in self.sizes.derived for name in unknown)

    def name(self, size: Name) -> str:
        if size not in self.names:
            self.names[size] = self._namer.claim(*SPARE_SIZES) if is_anonymous(size) else self._spell(size)
        return self.names[size]

    def text(self, size: Poly) -> int | str:
        size = self.sizes.resolve(size)
        return int(size.constant) if size.constant is not None else size.text(self.name)

    def length(self, size: Poly) -> Node | None:
        """As `node`, for an axis, which can do without."""
        optional = self.optional and not self.optional.isdisjoint(self._unknown(size))
        return None if optional else self.node(size)

    def written(self, size: Poly) -> Node:
        """For a shape that is shown but not checked."""
        return self._build(self.sizes.resolve(size), None)

    def node(self, size: Poly) -> Node | None:
        """None where only a supplied function's result can tell."""
        if size not in self._nodes:
            if not self.is_unnamed(size):
                self.demand(size)
            known = not self._unknown(size)
            self._nodes[size] = self._build(self.sizes.resolve(size), None) if known else None
        return self._nodes[size]

    def _build(self, size: Poly, length: Dimension | None) -> Node:
        """Over a common denominator, so that only whole numbers are divided."""

        def product(coefficient: int, monomial: Monomial) -> Node:
            factors = [
                length if name == _LENGTH and length else Size(self.name(name))
                for name, power in monomial
                for _ in range(power)
            ]
            nodes: list[Node] = [*([Const(coefficient)] if coefficient != 1 or not factors else []), *factors]
            return Apply("mul", tuple(nodes)) if len(nodes) > 1 else nodes[0]

        lowest = {name: min(dict(monomial).get(name, 0) for monomial in size.terms) for name in size.names}
        below = tuple(sorted((name, -power) for name, power in lowest.items() if power < 0))
        scale = math.lcm(*(Fraction(c).denominator for c in size.terms.values()))
        top = sorted((size * Poly({below: scale})).terms.items(), key=lambda term: (term[1] < 0, not term[0]))
        terms = [product(int(c), m) if c > 0 else negate(product(int(-c), m)) for m, c in top] or [Const(0)]
        node = Apply("add", tuple(terms)) if len(terms) > 1 else terms[0]
        if not below and scale == 1:
            return node
        return Apply("floordiv" if size.constant is None else "div", (node, product(scale, below)))

    def requirements(self) -> tuple[Requirement, ...]:
        found: dict[tuple[str, Poly], Requirement] = {}
        for relation, first, second, why in self.sizes.conditions:
            difference = self.sizes.resolve(second) - self.sizes.resolve(first)
            evident = (
                relation == "le"
                and all(c > 0 for m, c in difference.terms.items() if m)
                and sum(difference.terms.values()) >= 0
            )
            if not difference.terms or evident or self.is_unnamed(first) or self.is_unnamed(second):
                continue
            left, right = self.node(first), self.node(second)
            message = (
                f"{why}: need {self.text(first)} {'=' if relation == 'eq' else '<='} {self.text(second)}"
            )
            if left and right:
                found.setdefault((relation, difference), Requirement(Apply(relation, (left, right)), message))
        return tuple(found.values())

    def bindings(self) -> tuple[SizeBinding, ...]:
        self._derive()
        found = []
        for name, value, length in self._plan:
            if value is not None:
                node = self._build(value, length)
            else:
                function, operands = self.sizes.derived[name]
                node = Apply(
                    function, tuple(self._build(self.sizes.resolve(operand), None) for operand in operands)
                )
            found.append(SizeBinding(self.name(name), node))
        return tuple(found)


_LENGTH = Name("length", detail="of the axis being read")
