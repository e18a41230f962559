r"""One comparison, where the literal reading is not the one that is meant.

t \equiv 1 \pmod{K}   ->   (t - 1) % K == 0
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import COMPARISONS, with_modulus_opened
from translator.meaning.vocabulary.surface import at, bracket, core, extent, only, show, split, whole_number
from translator.meaning.vocabulary.terms import (
    Add,
    Neg,
    Num,
    Ref,
    Term,
    Total,
    applies,
    apply,
    number_of,
    parts,
)
from translator.syntax.tree import Letter, Number, Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

VECTORS = Topic("the comparison of {}", Effect.NUMBERS)
COMMA = Topic("the comma between the tests of {}", Effect.NUMBERS)


def read_comparison(reader: Reader, left: Run, relation: str, right: Run, span: Span, of_case: bool) -> Term:
    _refuse_stray_factor(right)
    function, whole = COMPARISONS[relation], extent(left + right, span)
    is_equation = function in ("eq", "ne")
    if is_equation and (congruence := _congruence(relation, right)):
        first, second, modulus = reader.each((left, *congruence), span)
        gap = first if number_of(second) == 0 else Add(whole, (first, Neg(whole, (second,))))
        return apply(whole, function, apply(whole, "mod", gap, modulus), Num(whole, 0))
    operands = reader.each((left, right), span)
    if is_equation and _is_bold(left) and _is_bold(right):
        question, present = VECTORS.about(show(left)), features("comparison", base=True, of_case=of_case)
        if reader.choices.whether(question, whole, "of whole vectors", "element by element", present):
            differences = Total(whole, (apply(whole, "indicator", apply(whole, "ne", *operands)),))
            return apply(whole, function, differences, Num(whole, 0))
    return apply(whole, function, *operands)


def _congruence(relation: str, right: Run) -> list[Run]:
    r"""The residue and the modulus. In `j = i \bmod n` the sign only takes a remainder."""
    opened = with_modulus_opened(right)
    sides = split(opened, ("mod",))
    is_meant = relation != "=" or opened is not right or whole_number(sides[0]) is not None
    return sides if len(sides) == 2 and is_meant else []


def _is_bold(run: Run) -> bool:
    item = only(run)
    if type(item) is Number:
        return bool(item.font)
    stem = stem_of(item)
    return stem is not None and stem.font == "bold" and not is_capital(stem)


def _refuse_stray_factor(run: Run) -> None:
    """After a bound of 0 comes another test, and a number in brackets after a bound is a tag."""
    following = at(run, 1)
    tag = bracket(following)
    is_tagged = type(at(run, 0)) is Number and tag and whole_number(tag.body) is not None
    if is_tagged or (whole_number(run[:1]) == 0 and following and type(core(following)) is Letter):
        help = r"join two tests with \land, and leave a tag out"
        raise error("not-supported", f"cannot tell where the bound ends in {show(run)}", extent(run), help)


def is_one_or_other(reader: Reader, tests: list[Term]) -> bool:
    """Whether commas list alternatives, as in `x = 0, x = 1` and `x < a, x > b`."""
    if not all(applies(test, *COMPARISONS.values()) for test in tests):
        return False
    tested = {first.name if type(first := parts(test)[0]) is Ref else None for test in tests}
    name = tested.pop()
    if tested or name is None:
        return False
    bounds = [number_of(parts(test)[1]) for test in tests]
    if all(applies(test, "eq") for test in tests):
        return None not in bounds
    below, above = (
        [n for n, t in enumerate(tests) if applies(t, *kind)] for kind in (("lt", "le"), ("gt", "ge"))
    )
    if len(tests) != 2 or not below or not above:
        return False
    upper, lower = bounds[below[0]], bounds[above[0]]
    if upper is not None and lower is not None:
        return upper < lower
    present = features("tests", base=True, lower_side_first=below < above)
    return reader.choices.whether(COMMA.about(name.python), tests[0].span, "or", "and", present)
