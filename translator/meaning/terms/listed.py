r"""A sum and its like over values that are listed, which is written out.

\sum_{y \in \{-1, 1\}} e^{y z}   ->   e^{-z} + e^{z}
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from translator.diagnostics import Span
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    Evaluated,
    Folding,
    Num,
    Product,
    Term,
    Times,
    apply,
)
from translator.syntax.tree import Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

WRITTEN_OUT: dict[Folding, Callable[[Span, Term, Term], Term]] = {
    Folding.SUM: lambda span, a, b: Add(span, (a, b)),
    Folding.MEAN: lambda span, a, b: Add(span, (a, b)),
    Folding.PRODUCT: lambda span, a, b: Product(span, (a, b), Times.NONE),
    Folding.MAX: lambda span, a, b: apply(span, "maximum", a, b),
    Folding.MIN: lambda span, a, b: apply(span, "minimum", a, b),
}


def written_out(
    reader: Reader, reduction: Folding, name: Name, values: list[Run], body: Run, span: Span
) -> Term:
    reader.bound.append(name)
    term = reader.expression(body, span)
    reader.bound.pop()
    members: list[Term] = [Evaluated(span, (term, value), (name,)) for value in reader.each(values, span)]
    whole = reduce(lambda a, b: WRITTEN_OUT[reduction](span, a, b), members)
    return Divide(span, (whole, Num(span, len(values)))) if reduction is Folding.MEAN else whole
