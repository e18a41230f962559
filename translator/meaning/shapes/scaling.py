r"""Factors tied to a size: the root in `Q K^\top / \sqrt{d_k}`, and the 1/n that makes a sum a mean."""

from __future__ import annotations

from fractions import Fraction

from translator.ir.nodes import Const, Node
from translator.meaning.choices.weights import LETTERS
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value, call, negate
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.terms import Ref, Term


def mark_root(value: Value, radicand: Term, divides: bool) -> None:
    if type(radicand) is not Ref or value.shape or radicand.name.base not in LETTERS.dimension:
        return
    if not radicand.name.sub or radicand.name.sub in LETTERS.head_size_label:
        value.root, value.divides = radicand.name, divides


def carry_scale(context: Elaborator, result: Value, left: Value, right: Value, divides: bool) -> Value:
    """A root of d that divides a contraction is the root of its length."""
    result.contracted = result.contracted or left.contracted or (None if divides else right.contracted)
    rooted = left if left.root else right
    result.root, result.divides = rooted.root, rooted.divides != (divides and rooted is right)
    if result.root and result.divides and result.contracted:
        context.root_ties.append((result.root, result.contracted))
        result.root = None
    return result


def scale_to_mean(context: Elaborator, result: Value, summed: Value, factor: Poly | None) -> None:
    """A sum that is scaled by one over its count is a mean."""
    if not summed.mean or factor is None or not factor.names or summed.shape != result.shape:
        return
    (count, mean), literal = summed.mean, result.at

    def at(axes: Axes) -> Node:
        ratio = Fraction(context.sizes.resolve(factor * count).constant or 0)
        node = mean(axes) if abs(ratio.numerator) == 1 else None
        if node is None:
            return literal(axes)
        node = node if ratio.denominator == 1 else call("div", node, Const(ratio.denominator))
        return node if ratio > 0 else negate(node)

    result.at = at
