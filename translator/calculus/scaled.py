r"""Arithmetic on values of the form w e^u that never forms e^u.

(a e^u) / (b e^v)   ->   (a / b) e^{u - v}            \sum_i e^{u_i}   ->   e^{logsumexp(u)}
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from translator.ir.nodes import Apply, Axis, Const, Contract, Kernel, Node, Operand, Reduce, Take
from translator.optimize import algebra
from translator.optimize.algebra import MINUS_INFINITY, ONE, ZERO, apply, negative, number, total

# An exponent beyond this has the weight 0, and must only not overflow single precision.
_LARGEST_POWER = Const(80)


class Scaled(NamedTuple):
    """`weight` times the exponential of `power`. Without a weight it is surely not negative."""

    power: Node
    weight: Node | None = None

    def value(self) -> Node:
        return algebra.product([*filter(None, [self.weight]), apply("exp", self.power)])

    def logarithm(self) -> Node:
        return total([self.power, apply("log", self.weight)]) if self.weight else self.power

    def each(self, change: Callable[[Node], Node]) -> Scaled:
        return Scaled(change(self.power), self.weight and change(self.weight))


class Part(NamedTuple):
    """An operand, with its `form` if it is made of exponentials."""

    value: Node
    form: Scaled | None

    @property
    def weight(self) -> Node | None:
        return self.form.weight if self.form else self.value

    def logarithm(self) -> Node | None:
        """If the operand is surely not negative, and the logarithm needs no computing."""
        if self.form:
            return None if self.form.weight else self.form.power
        constant = number(self.value)
        if constant is None or constant < 0:
            return None
        if constant in (0, 1):
            return ZERO if constant else MINUS_INFINITY
        return apply("log", self.value)

    def scaled(self) -> Scaled:
        power = self.logarithm()
        return Scaled(power) if power else self.form or Scaled(ZERO, self.value)


def product(parts: Sequence[Part]) -> Scaled:
    weights = [part.weight for part in parts if part.weight]
    return Scaled(
        total([part.form.power for part in parts if part.form]), algebra.product(weights) if weights else None
    )


def _quotient(node: Apply, parts: list[Part]) -> Scaled:
    above, below = product(parts[:1]), product(parts[1:])
    weight = apply("div", above.weight or ONE, below.weight) if below.weight else above.weight
    is_one = weight is None or number(weight) == 1
    return Scaled(total([above.power, negative(below.power)]), None if is_one else weight)


def _raised(base: Scaled, exponent: Node) -> Scaled:
    power = base.power
    if not number(exponent):  # 0^0 is 1
        is_empty = apply("and", apply("eq", exponent, ZERO), apply("eq", power, MINUS_INFINITY))
        power = apply("where", is_empty, ZERO, power)
    return Scaled(apply("mul", exponent, power), base.weight and apply("pow", base.weight, exponent))


def _power(node: Apply, parts: list[Part]) -> Scaled | None:
    base, exponent = parts
    return base.form and _raised(base.form, exponent.value)


def _root(node: Apply, parts: list[Part]) -> Scaled:
    return _raised(product(parts), Const(0.5 if node.function == "sqrt" else -0.5))


def _negated(node: Apply, parts: list[Part]) -> Scaled:
    power, weight = product(parts)
    return Scaled(power, negative(weight or ONE))


def _of_both(node: Apply, parts: list[Part]) -> Scaled:
    return product(parts).each(lambda part: apply(node.function, part))


def _magnitude(node: Apply, parts: list[Part]) -> Scaled:
    power, weight = product(parts)
    return Scaled(power, weight and apply("abs", weight))


def _monotone(node: Apply, parts: list[Part]) -> Scaled | None:
    powers = tuple(filter(None, [part.logarithm() for part in parts]))
    function = "logaddexp" if node.function == "add" else node.function
    return Scaled(Apply(function, powers)) if len(powers) == len(parts) else None


def _where_it_counts(term: Scaled) -> Node:
    """The power, but the lowest there is where the weight is 0."""
    if term.weight is None or number(term.weight):
        return term.power
    return apply("where", apply("ne", term.weight, ZERO), term.power, MINUS_INFINITY)


def _relative(term: Scaled, peak: Node) -> Node:
    power = total([term.power, negative(peak)])
    is_bounded = _where_it_counts(term) is term.power
    return Scaled(power if is_bounded else apply("minimum", power, _LARGEST_POWER), term.weight).value()


def complement(terms: list[Part]) -> Node | None:
    """1 - e^u keeps its digits where u is near 0."""
    if len(terms) != 2 or number(terms[0].value) != 1 or (form := terms[1].form) is None:
        return None
    return negative(apply("expm1", form.power)) if form.weight and number(form.weight) == -1 else None


def _sum(node: Apply, parts: list[Part]) -> Scaled | None:
    if complement(parts):
        return None
    forms = [part.scaled() for part in parts]
    if any(part.form is None and part.logarithm() is None for part in parts):
        return None  # beside an ordinary number, nothing that underflows matters
    if not any(form.weight for form in forms):
        return _monotone(node, parts)
    largest = apply("stop_gradient", apply("maximum", *map(_where_it_counts, forms)))
    peak = apply("where", apply("lt", apply("abs", largest), Const(math.inf)), largest, ZERO)
    return Scaled(peak, total([_relative(form, peak) for form in forms]))


def _choice(node: Apply, parts: list[Part]) -> Scaled | None:
    condition, *branches = parts
    if not any(part.form for part in branches):
        return None
    first, second = (part.scaled() for part in branches)
    weights = (first.weight or ONE, second.weight or ONE) if first.weight or second.weight else ()
    return Scaled(
        apply("where", condition.value, first.power, second.power),
        apply("where", condition.value, *weights) if weights else None,
    )


def _summed(term: Scaled, axes: tuple[Axis, ...], mask: Node | None = None) -> Scaled:
    if term.weight is None:
        return Scaled(Reduce("logsumexp", term.power, axes, mask))
    if mask:
        term = Scaled(apply("where", mask, term.power, MINUS_INFINITY), term.weight)
    peak = Kernel("peak", (Operand(_where_it_counts(term), axes),))
    return Scaled(peak, algebra.summed(_relative(term, peak), axes, mask))


def _reduced(node: Reduce, parts: list[Part]) -> Scaled | None:
    term, mask = parts[0].form, parts[1].value if node.mask else None
    if term is None:
        return None
    if node.reduction == "prod":
        weight = term.weight and Reduce("prod", term.weight, node.axes, mask)
        return Scaled(algebra.summed(term.power, node.axes, mask), weight)
    if node.reduction in ("max", "min"):
        return None if term.weight else Scaled(Reduce(node.reduction, term.power, node.axes, mask))
    power, weight = _summed(term, node.axes, mask)
    if node.reduction == "mean":
        count = (not mask and algebra.count(node.axes)) or algebra.summed(ONE, node.axes, mask)
        power = total([power, negative(apply("log", count))])
    return Scaled(power, weight)


def _element(node: Take, parts: list[Part]) -> Scaled | None:
    def taken(whole: Node) -> Node:
        return Take(whole, node.axis, parts[1].value, node.clamp) if node.axis in whole.free else whole

    return parts[0].form and parts[0].form.each(taken)


def _contracted(node: Contract, parts: list[Part]) -> Scaled:
    return _summed(product(parts), node.axes)


# By `optimize.scope.head`. A rule is asked only if an operand has a form.
RULES: dict[str, Callable[[Any, list[Part]], Scaled | None]] = {
    "mul": lambda node, parts: product(parts),
    "div": _quotient,
    "pow": _power,
    "neg": _negated,
    "abs": _magnitude,
    "add": _sum,
    "where": _choice,
    "stop_gradient": _of_both,
    "Take": _element,
    "Contract": _contracted,
    **dict.fromkeys(("sqrt", "rsqrt"), _root),
    **dict.fromkeys(("maximum", "minimum", "clip"), _monotone),
    **dict.fromkeys(("sum", "mean", "prod", "max", "min"), _reduced),
}
