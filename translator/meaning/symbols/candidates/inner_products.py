r"""Which operand of a complex inner product is conjugated: in mathematics the second, in physics the first.

\langle a, b \rangle   ->   \langle a, b^* \rangle
\langle a | H | b \rangle   ->   \langle a^* | H b \rangle
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.operands import apply_changes, conjugated, operands_of, stems_in
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import at, bracket, extent, show, sign, split
from translator.syntax.tree import Group, Item, Run, Scripted, Sign

INNER_PRODUCT = Topic("the conjugate in {}", Effect.NUMBERS)


def read_inner_products(equations: list[Equation], complex_letters: set[Name], choices: Choices) -> None:
    products = (found.item for found in operands_of(equations) if bracket(found.item, ("<",)))
    apply_changes(equations, {id(item): partial(_read, complex_letters, choices) for item in products})


def _read(complex_letters: set[Name], choices: Choices, item: Item) -> Run:
    group = bracket(item, ("<",))
    assert group is not None
    body = _with_operator_applied(group.body)
    sides = split(body, (",", "mid", ";"))
    if len(sides) != 2 or not all(sides):
        return (item,)
    first, second = sides
    separator = body[len(first)]
    if sign(separator) != "mid" and stems_in(body).isdisjoint(complex_letters):
        return (item,)
    present = features("inner_product", base=True, bra=sign(separator) == "mid")
    question = INNER_PRODUCT.about(show((group,)))
    if choices.whether(question, group.span, "of the first operand", "of the second", present):
        first = conjugated(Group(extent(first), "", first))
    else:
        second = conjugated(Group(extent(second), "", second))
    group = replace(group, body=(*first, separator, *second))
    return (replace(item, base=group) if type(item) is Scripted else group,)


def _with_operator_applied(body: Run) -> Run:
    """The bars of `a | H | b` have been paired, as if they were a determinant's."""
    middle = at(body, 1)
    if len(body) == 3 and type(middle) is Group and middle.open == "|" and not any(map(sign, body)):
        sides = [body[:1], middle.body, body[2:]]
    else:
        sides = split(body, ("mid",))
    if len(sides) != 3 or not all(sides):
        return body
    bra, operator, ket = sides
    span = extent(operator)
    return (*bra, Sign(span, "mid"), Group(span, "", operator), Sign(span, "@"), Group(extent(ket), "", ket))
