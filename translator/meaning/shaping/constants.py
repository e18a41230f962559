"""A guard against powers of numbers that no float can hold, such as `7^{7^{7}}`."""

from __future__ import annotations

import math

from translator.diagnostics import error
from translator.limits import MAX_CONSTANT_BITS
from translator.meaning.vocabulary.terms import Num, Op, Term


def check_magnitude(power: Op) -> None:
    try:
        _estimate(power)
    except OverflowError:
        message = f"this number needs more than {MAX_CONSTANT_BITS} bits, and is too large for floating point"
        raise error("limit", message, power.span, "work with its logarithm") from None


def _estimate(term: Term) -> float | None:
    """The value in floating point, if the term is arithmetic on numbers alone."""
    if type(term) is Num:
        return float(term.value)
    if type(term) is not Op or term.op not in ("add", "neg", "product", "div", "pow"):
        return None
    values = []
    for arg in term.args:
        if (value := _estimate(arg)) is None:
            return None
        values.append(value)
    if term.op in ("add", "neg", "product"):
        return sum(values) if term.op == "add" else -values[0] if term.op == "neg" else math.prod(values)
    try:
        return values[0] / values[1] if term.op == "div" else math.pow(*values)
    except (ValueError, ZeroDivisionError):
        raise error("not-a-computation", "this has no real value", term.span) from None
