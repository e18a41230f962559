r"""What reverse mode carries from a node to its children: the derivative of the result by that node.

The result's own axes are *outer* axes here, distinct from all others. For y_i = x_i^2, the derivative of y_e
by x_i is 2 x_i where e = i, and 0 elsewhere. That is the value 2 x_i with the tie e = i, and never a matrix.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from translator.calculus.arithmetic import Arithmetic, is_zero
from translator.ir.nodes import Apply, Axis, Const, Delta, Node, Position, Reduce
from translator.ir.rebuild import rename
from translator.ir.walk import walk
from translator.optimize.algebra import ZERO, apply
from translator.optimize.finiteness import is_finite


class Cotangent(NamedTuple):
    """`value` where each outer axis in `ties` agrees with the node's axis and all `guards` hold, else 0.

    A guard is a branch's condition. Outside it the value may be NaN, unless it `is_zeroed`.
    """

    value: Node
    ties: Mapping[Axis, Axis]
    guards: tuple[Node, ...] = ()
    is_zeroed: bool = False

    def renamed(self, renaming: Mapping[Axis, Axis]) -> Cotangent:
        ties = {outer: renaming.get(axis, axis) for outer, axis in self.ties.items()}
        guards = tuple([rename(guard, renaming) for guard in self.guards])
        return Cotangent(rename(self.value, renaming), ties, guards, self.is_zeroed)

    def guarded(self, condition: Node) -> Cotangent:
        """`is_zeroed` is about all the guards at once."""
        return self._replace(guards=(*self.guards, condition), is_zeroed=False)

    def zeroed(self) -> Cotangent:
        if self.is_zeroed or not self.guards or is_zero(self.value):
            return self
        return self._replace(value=_where(_all(self.guards), self.value, ZERO), is_zeroed=True)

    def untied(self, axes: Iterable[Axis]) -> tuple[Cotangent, dict[Axis, Axis]]:
        """With each of these axes that is tied replaced by its outer axis, and that renaming."""
        renaming: dict[Axis, Axis] = {}
        leaving, deltas = set(axes), []
        for outer, axis in self.ties.items():
            if axis in leaving and renaming.setdefault(axis, outer) is not outer:
                deltas.append(Delta(renaming[axis], outer))
        ties = {outer: axis for outer, axis in self.ties.items() if axis not in leaving}
        moved = self._replace(ties=ties).renamed(renaming)
        return moved._replace(value=apply("mul", moved.value, *deltas)) if deltas else moved, renaming

    def dense(self, axes: Iterable[Axis]) -> Cotangent:
        """With the ties and the guards along these axes written into the value."""
        along = set(axes)
        is_guarded = any(along.intersection(guard.free) for guard in self.guards)
        plain = self.zeroed()._replace(guards=_relaxed(self.guards, along)) if is_guarded else self
        deltas = [Delta(outer, axis) for outer, axis in self.ties.items() if axis in along]
        ties = {outer: axis for outer, axis in self.ties.items() if axis not in along}
        return plain._replace(value=apply("mul", plain.value, *deltas) if deltas else plain.value, ties=ties)


def opposite(condition: Node) -> Node:
    if isinstance(condition, Apply) and condition.function == "not":
        return condition.arguments[0]
    return apply("not", condition)


def _all(conditions: Sequence[Node]) -> Node:
    return apply("and", *conditions) if len(conditions) > 1 else conditions[0]


def _where(condition: Node, value: Node, otherwise: Node) -> Node:
    if isinstance(value, Const) and isinstance(otherwise, Const):  # or else the slope would be an integer
        value = Const(1.0 * value.value)
    if isinstance(condition, Apply) and condition.function == "not":
        return apply("where", condition.arguments[0], otherwise, value)
    return apply("where", condition, value, otherwise)


def _relaxed(guards: Sequence[Node], axes: set[Axis]) -> tuple[Node, ...]:
    """Guards that hold wherever these do somewhere along the axes, as one on positions nearly always does."""
    along = [guard for guard in guards if axes.intersection(guard.free)]
    kept = tuple([guard for guard in guards if guard not in along])
    of_data = [guard for guard in along if not any(isinstance(part, Position) for part in walk(guard))]
    if not of_data:
        return kept
    anywhere = _all(of_data)
    return (*kept, Reduce("max", anywhere, tuple([axis for axis in anywhere.free if axis in axes])))


def passed(
    arithmetic: Arithmetic, cotangent: Cotangent, factors: Sequence[Node], axes: Sequence[Axis] = ()
) -> Cotangent:
    """The cotangent times the factors, summed over the axes."""
    harmful = [factor for factor in factors if cotangent.guards and not is_finite(arithmetic.scope, factor)]
    cotangent, renaming = cotangent.untied(axes)
    axes = [axis for axis in axes if axis not in renaming]
    guards, is_zeroed = cotangent.guards, cotangent.is_zeroed and not harmful
    safe = [rename(factor, renaming) for factor in factors if factor not in harmful]
    harmful = [rename(factor, renaming) for factor in harmful]
    if not any(axis in guard.free for guard in guards for axis in axes):
        value = arithmetic.summed(arithmetic.times(cotangent.value, *safe, *harmful), axes)
        return Cotangent(value, cotangent.ties, guards, is_zeroed)
    mask = _all(guards)
    narrow = [factor for factor in harmful if not set(mask.free) <= set(factor.free)]
    if is_zeroed or narrow:
        # A factor with fewer axes than the mask is made harmless on its own, so that a product stays one.
        wide = cotangent._replace(
            value=arithmetic.times(cotangent.value, *[factor for factor in harmful if factor not in narrow]),
            is_zeroed=cotangent.is_zeroed and len(narrow) == len(harmful),
        )
        protected = [_protected(factor, guards) for factor in narrow]
        value = arithmetic.summed(arithmetic.times(wide.zeroed().value, *safe, *protected), axes)
    else:
        terms = arithmetic.monomial(cotangent.value, *safe, *harmful)
        masked = Reduce("sum", terms._replace(coefficient=Fraction(1)).node(), tuple(axes), mask)
        value = arithmetic.times(terms._replace(powers=()).node(), masked)
    return Cotangent(value, cotangent.ties, _relaxed(guards, set(axes)), is_zeroed=not narrow)


def _protected(factor: Node, guards: Sequence[Node]) -> Node:
    """The factor, or 0 where no branch that is taken uses it."""
    others = {axis for guard in guards for axis in guard.free if axis not in factor.free}
    used = _relaxed(guards, others)
    return _where(_all(used), factor, ZERO) if used else factor


def gathered(arithmetic: Arithmetic, cotangents: Sequence[Cotangent]) -> list[Cotangent]:
    """The sum of the cotangents, as one for each set of ties."""
    groups: dict[frozenset[tuple[Axis, Axis]], list[Cotangent]] = {}
    for cotangent in cotangents:
        if not is_zero(cotangent.value):
            groups.setdefault(frozenset(cotangent.ties.items()), []).append(cotangent)
    sums = [_added(arithmetic, group) for group in groups.values()]
    return [cotangent for cotangent in sums if not is_zero(cotangent.value)]


def _added(arithmetic: Arithmetic, parts: list[Cotangent]) -> Cotangent:
    """The deepest branches are joined first, into the cases that they came from."""
    number = arithmetic.scope.numbering.value
    for depth in range(max(len(part.guards) for part in parts), -1, -1):
        alike: dict[tuple[object, ...], list[Cotangent]] = {}
        for part in parts:
            alike.setdefault(tuple(map(number, part.guards)), []).append(part)
        merged = {key: _under_the_same_guards(arithmetic, group) for key, group in alike.items()}
        parts = []
        while merged:
            key = next(iter(merged))
            part = merged.pop(key)
            other = (
                merged.pop((*key[:-1], number(opposite(part.guards[-1]))), None)
                if 0 < depth == len(key)
                else None
            )
            if other is not None:
                part = Cotangent(
                    _where(part.guards[-1], part.value, other.value), part.ties, part.guards[:-1]
                )
            parts.append(part)
    if len(parts) == 1:
        return parts[0]
    value = arithmetic.plus(*[part.zeroed().value for part in parts])
    if not all(part.guards for part in parts):
        return Cotangent(value, parts[0].ties)
    return Cotangent(value, parts[0].ties, (apply("or", *[_all(part.guards) for part in parts]),), True)


def _under_the_same_guards(arithmetic: Arithmetic, parts: list[Cotangent]) -> Cotangent:
    value = arithmetic.plus(*[part.value for part in parts])
    return parts[0]._replace(value=value, is_zeroed=all(part.is_zeroed for part in parts))
