r"""An i or a j: the imaginary unit, or a real number.

e^{-2 \pi i k / N}   ->   e^{-2 \pi 1i k / N}            j 2 \pi   ->   2j \pi
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, Features, features
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.heads import argument_items, head_of, tuple_of
from translator.meaning.symbols.operands import Operand, apply_changes, operands_of, stems_in
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, ARGUMENT_SEPARATORS, RELATIONS, names_in
from translator.meaning.vocabulary.surface import (
    core,
    descend,
    has,
    only,
    scripts_of,
    show,
    sign,
    spell,
    word,
)
from translator.syntax.tree import Item, Letter, Number, Root, Run, Scripted

IN_EXPONENT = Topic("the {} in an exponent", Effect.TERMS)
ELSEWHERE = Topic("the {}", Effect.TERMS)
_UNIT, _REAL = "the imaginary unit", "a real input"
_MINUS_ONE = "- 1"


def read_imaginary_unit(
    equations: list[Equation], given: set[Name], is_complex: bool, choices: Choices
) -> bool:
    """Make it a number, and say whether the text has it. `given` are declared, or named by an option."""
    stated = _take_definitions(equations)
    operands = operands_of(equations)
    roots = [operand for operand in operands if _is_root_of_minus_one(operand.item)]
    units = [*roots]
    uses: dict[str, list[Operand]] = defaultdict(list)
    for operand in filter(_is_lone_letter, operands):
        uses[show((core(operand.item),))].append(operand)
    if uses:
        taken, counting = given | _variables(equations, operands), _counting(equations, operands)
        for letter in sorted(uses, key=lambda letter: (letter in counting, len(letter) == 1, letter)):
            name = stem_of(uses[letter][0].item)
            found = [use for use in uses[letter] if letter not in counting or "exp" in use.within]
            if not found or name in taken:
                continue
            present = _evidence(found, equations, letter in counting) + features(
                "imaginary",
                stated=name in stated,
                complex_text=(is_complex or roots) and letter not in counting,
                other_unit=len(units) > len(roots) and name != stem_of(units[-1].item),
            )
            topic = IN_EXPONENT if any("exp" in use.within for use in found) else ELSEWHERE
            if choices.whether(topic.about(letter), found[0].item.span, _UNIT, _REAL, present):
                units += found
    apply_changes(equations, {key: change for unit in units for key, change in _as_number(unit).items()})
    return bool(units)


def _is_root_of_minus_one(item: Item | None) -> bool:
    return type(item) is Root and not item.degree and spell(item.body) == _MINUS_ONE


def _take_definitions(equations: list[Equation]) -> set[Name | None]:
    r"""`i = \sqrt{-1}` and `i^2 = -1` only remind the reader."""
    stated = set()
    for equation in equations[:] if len(equations) > 1 else ():
        left, right = only(equation.members[0]), equation.members[-1]
        stem, sup = stem_of(left), spell(scripts_of(left)[1])
        says_so = spell(right) == _MINUS_ONE if sup == "2" else not sup and _is_root_of_minus_one(only(right))
        if stem and stem.is_just(LETTERS.imaginary) and says_so:
            stated.add(stem)
            equations.remove(equation)
    return set(stated)


def may_be_unit(operand: Operand) -> bool:
    return _is_lone_letter(operand) or _is_root_of_minus_one(operand.item)


def _is_lone_letter(operand: Operand) -> bool:
    stem, (sub, sup) = stem_of(operand.item), scripts_of(operand.item)
    return stem is not None and stem.is_just(LETTERS.imaginary) and not sub and not has(sup, ("prime", "*"))


def _variables(equations: list[Equation], operands: list[Operand]) -> set[Name | None]:
    """What the text defines, takes as an argument, counts with or compares."""
    items = [operand.item for operand in operands if has(tuple(filter(None, operand.neighbours)), RELATIONS)]
    for left in (equation.members[0] for equation in equations if equation.relations):
        head = head_of(left)
        items += [head.symbol] if head else tuple_of(left) or []
        items += filter(None, argument_items(head.arguments)) if head and head.arguments else []
    return {*map(plain_name, items), *(name for equation in equations for name in equation.counters)}


def _counting(equations: list[Equation], operands: list[Operand]) -> set[str]:
    """The letters that also stand where no operand does: in a subscript, under a sum, or in a range."""
    own = {id(core(operand.item)) for operand in operands if not _is_whole_argument(operand)}
    runs = (run for equation in equations for run in (*equation.members, *equation.ranges))
    letters = (item for run in runs for item in descend(run) if type(item) is Letter)
    return {show((item,)) for item in letters if item.text in LETTERS.imaginary and id(item) not in own}


def _is_whole_argument(operand: Operand) -> bool:
    """As in `s(i, j)`."""
    return has(operand.run, ARGUMENT_SEPARATORS) and not any(operand.product)


def _evidence(uses: list[Operand], equations: list[Equation], counts: bool) -> Features:
    letter, raised = core(uses[0].item), [use for use in uses if "exp" in use.within]
    angles = [item for use in raised for item in descend(use.run) if _is_one_of(item, LETTERS.angle)]
    defined = (equation.members[0][0] for equation in equations if equation.relations)
    return features(
        "imaginary",
        base=True,
        upright=type(letter) is Letter and letter.font,
        in_exponent=raised,
        leading=any(map(_leads_a_product, raised)),
        beside_angle=angles,
        counts=counts,
        on_its_angle=counts and any(stem_of(letter) in names_in(scripts_of(angle)[0]) for angle in angles),
        before_frequency=not raised and any(_is_one_of(use.near(1), LETTERS.frequency) for use in uses),
        before_sine=any(map(_is_in_eulers_form, uses)),
        rectangular=any(use.is_factor and has(use.run[1:], ADDITIVE) for use in uses)
        and any(_is_one_of(left, LETTERS.complex_number) for left in defined),
        before_z=not raised
        and any(_is_one_of(use.near(1), LETTERS.complex_number | LETTERS.identity) for use in uses),
        in_angle=all(not use.within.isdisjoint(LETTERS.trigonometric) for use in uses) and not raised,
    )


def _is_one_of(item: Item | None, letters: frozenset[str]) -> bool:
    stem = stem_of(item)
    return stem is not None and stem.letter in letters


def _leads_a_product(use: Operand) -> bool:
    r"""As in `-i k x`, `2 \pi i t` and `\frac{i}{\hbar}`, but not in `\lambda i` or `i / \tau`."""
    before = {stem.letter for stem in stems_in(use.product[0])}
    followed = bool(use.product[1]) and sign(use.near(1)) != "/"
    return type(use.item) is Letter and before <= LETTERS.circle and (followed or bool(before))


def _is_in_eulers_form(use: Operand) -> bool:
    r"""`\cos x + i \sin x`."""
    before, after = use.product
    return "sin" in map(word, before + after) and "cos" in map(word, use.run)


def _as_number(unit: Operand) -> dict[int, Callable[[Item], Run]]:
    """A number beside it becomes its coefficient, since two numbers cannot stand side by side."""
    letter = (stem_of(unit.item) or Name(min(LETTERS.imaginary))).base
    beside = [item for item in unit.neighbours if type(item) is Number and not item.font]
    if not beside or type(unit.item) is Scripted:
        return {id(unit.item): partial(_number, f"1{letter}")}
    return {id(unit.item): lambda _: (), id(beside[0]): partial(_number, beside[0].text + letter)}


def _number(text: str, item: Item) -> Run:
    number = Number(core(item).span, text)
    return (replace(item, base=number) if type(item) is Scripted else number,)
