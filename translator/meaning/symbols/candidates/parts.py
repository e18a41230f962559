r"""Re, Im and arg: parts of a complex number, or names like any other.

\mathrm{Re}(z)   ->   realpart(z)            \mathrm{Re} \, \mathrm{Pr}   ->   two inputs
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators import is_known
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.operands import Operand, apply_changes, operands_of, stems_in
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import ARGUMENT_SEPARATORS, CALL_BRACKETS
from translator.meaning.vocabulary.surface import bracket, core, has, scripts_of, sign, whole_number, word
from translator.syntax.tree import Item, Letter, Number, Run, Scripted, Word

PART = Topic("the name {}", Effect.TERMS)
# By their spellings in `ir.functions`.
_PARTS = {
    "realpart": ("the real part", LETTERS.real_part),
    "imaginarypart": ("the imaginary part", LETTERS.imaginary_part),
    "complexargument": ("the argument of a complex number", LETTERS.argument),
}
_FUNCTIONS = {spelling: function for function, (_, spellings) in _PARTS.items() for spelling in spellings}


def read_parts(equations: list[Equation], named: set[Name], is_complex: bool, choices: Choices) -> set[Name]:
    """Make them known functions, and return the letters that they are taken of."""
    changes: dict[int, Callable[[Item], Run]] = {}
    letters: set[Name] = set()
    for operand in operands_of(equations):
        text, width = _spelling(operand)
        argument = operand.near(width)
        if text not in _FUNCTIONS or Name(text) in named or not argument or not _may_apply(operand, argument):
            continue
        group = bracket(argument, CALL_BRACKETS)
        present = features(
            "part",
            base=True,
            plain_word=text in LETTERS.plain_part and not sign(operand.item) and not is_complex,
            unbracketed=not group and (width > 1 or (text in LETTERS.plain_part and not sign(operand.item))),
            before_word=word(argument) and (text in LETTERS.argument or not is_known(word(argument))),
            geometry=sign(operand.item) and _is_an_angle(argument, operand.near(2)),
        )
        function = _FUNCTIONS[text]
        if choices.whether(PART.about(text), operand.item.span, _PARTS[function][0], "a symbol", present):
            changes[id(operand.item)] = partial(_as_function, function)
            changes |= {id(operand.near(1)): lambda _: ()} if width > 1 else {}
            letters |= stems_in((argument,))
    apply_changes(equations, changes)
    return letters


def may_be_part(operand: Operand) -> bool:
    return _spelling(operand)[0] in _FUNCTIONS


def _spelling(operand: Operand) -> tuple[str, int]:
    """With the number of items that spell it: `Re` typed plainly is two letters."""
    first, second = core(operand.item), operand.near(1)
    if type(first) is not Letter:
        return (first.text if type(first) is Word else sign(first)), 1
    if first.font == "frak":
        return f"frak_{first.text}", 1
    touching = first is operand.item and type(second) is Letter and second.tight and not first.font
    return (first.text + second.text, 2) if touching and type(second) is Letter else ("", 1)


def _may_apply(function: Operand, argument: Item) -> bool:
    (sub, sup), group = scripts_of(function.item), bracket(argument, CALL_BRACKETS)
    if group is None:
        return not sub and not sup and (not sign(argument) or sign(argument) == "sum")
    return not sub and (not sup or whole_number(sup) is not None) and not has(group.body, ARGUMENT_SEPARATORS)


def _is_an_angle(argument: Item, following: Item | None) -> bool:
    r"""As in the phasor `r \angle \theta`, or `\angle ABC`."""
    stem = stem_of(argument)
    points = type(following) is Letter and following.tight and following.text.isupper()
    return (
        type(core(argument)) is Number or points or (stem is not None and stem.letter in LETTERS.small_greek)
    )


def _as_function(function: str, item: Item) -> Run:
    name = Word(core(item).span, function)
    return (replace(item, base=name) if type(item) is Scripted else name,)
