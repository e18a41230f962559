r"""The notation of complex numbers, read before any symbol is known, since it changes what the symbols are.

\mathrm{Re}(z^* e^{i \theta})   ->   realpart(z^{conjugate} e^{1i \theta}), with the symbols z and \theta
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Clauses, Equation
from translator.meaning.symbols.candidates.conjugates import (
    Conjugates,
    Mark,
    is_surely_adjoint,
    letters_of,
    mark_of,
)
from translator.meaning.symbols.candidates.imaginary import may_be_unit, read_imaginary_unit
from translator.meaning.symbols.candidates.inner_products import read_inner_products
from translator.meaning.symbols.candidates.parts import may_be_part, read_parts
from translator.meaning.symbols.heads import head_of, tuple_of
from translator.meaning.symbols.keys import Keys
from translator.meaning.symbols.operands import Operand, operands_in, operands_of
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import is_binder, names_in
from translator.meaning.vocabulary.surface import LEAVES, bracket, is_imaginary, is_letter, scripts_of
from translator.syntax.tree import Item


def read_complex_notation(clauses: Clauses, keys: Keys, choices: Choices) -> None:
    """The surest marks are read first, since each is evidence for those that follow."""
    equations = clauses.equations
    operands = operands_of(equations)
    if not any(map(_may_be_complex, operands)):
        return
    given = [declaration.subject[0] for declaration in clauses.declarations]
    given += [key.run[0] for key in keys.by_text.values() if key.run]
    named = [*given, *(item for equation in equations for item in _defined(equation))]

    letters = _stated_complex(clauses, keys)
    letters = letters.union(*(letters_of(found.item) for found in operands if is_surely_adjoint(found.item)))
    letters |= read_parts(equations, _names(named) | keys.names(), bool(letters), choices)
    letters = {stem for stem in letters if not stem.is_just(LETTERS.imaginary | LETTERS.euler)}
    has_unit = read_imaginary_unit(equations, _names(given), bool(letters), choices)

    stated = (named, set(keys.by_text), _stated_ranks(clauses, keys), _sizes(clauses))
    for marks in ((Mark.HERMITIAN, Mark.DAGGER), (Mark.STAR, Mark.BAR)):
        letters = _with_results(letters, equations)
        letters |= Conjugates(equations, choices, *stated, has_unit or bool(letters), letters).read(*marks)
    read_inner_products(equations, _with_results(letters, equations), choices)


def _may_be_complex(operand: Operand) -> bool:
    item = operand.item
    if isinstance(item, LEAVES):
        return may_be_part(operand) or is_letter(item, LETTERS.imaginary)
    return bool(mark_of(item) or may_be_unit(operand) or may_be_part(operand) or bracket(item, ("<",)))


def _names(items: list[Item]) -> set[Name]:
    return set(filter(None, map(plain_name, items)))


def _defined(equation: Equation) -> list[Item]:
    head = head_of(equation.members[0]) if equation.relations else None
    if head is None:
        return tuple_of(equation.members[0]) or [] if equation.relations else []
    return [head.symbol, *(head.arguments.body if head.arguments else ())]


def _stated_complex(clauses: Clauses, keys: Keys) -> set[Name]:
    subjects = [stated.subject[0] for stated in clauses.declarations if stated.is_complex]
    for signature in (signature for signature in clauses.signatures if any(signature.complexes)):
        own = (_defined(equation) for equation in clauses.equations)
        heads = (items for items in own if items and stem_of(items[0]) == stem_of(signature.subject[0]))
        subjects += [signature.subject[0], *(item for items in heads for item in items)]
    return {
        *filter(None, map(stem_of, subjects)),
        *(name.stem for name in keys.names(keys.examples.complexes)),
    }


def _with_results(letters: set[Name], equations: list[Equation]) -> set[Name]:
    """With the letters that are defined from these, or from the imaginary unit."""
    for equation in (*equations, *reversed(equations)):  # a definition may follow its use
        items = [operand.item for member in equation.members[1:] for operand in operands_in(member)]
        if any(is_imaginary(item) or stem_of(item) in letters for item in items):
            letters = letters.union(filter(None, map(stem_of, _defined(equation)[:1])))
    return letters


def _stated_ranks(clauses: Clauses, keys: Keys) -> dict[Name, int]:
    ranks = {stem_of(declaration.subject[0]): len(declaration.shape) for declaration in clauses.declarations}
    ranks |= {name.stem: len(shape) for text, shape in keys.shapes.items() for name in keys.names([text])}
    return {stem: rank for stem, rank in ranks.items() if stem}


def _sizes(clauses: Clauses) -> set[Name]:
    shapes = (size for declaration in clauses.declarations for size in declaration.shape)
    binders = (operand.item for operand in operands_of(clauses.equations) if is_binder(operand.item))
    return {name for size in shapes for name in size.names}.union(
        *(names_in(scripts_of(b)[1]) for b in binders)
    )
