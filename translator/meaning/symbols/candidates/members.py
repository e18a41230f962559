"""Which member of a chain is computed. They are equal, so another changes the inputs but not the value.

h = W x + \\Delta W x = W x + B A x   ->   the last, unless only the other's symbols are declared
"""

from __future__ import annotations

from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import Features, features
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import is_expectation
from translator.meaning.vocabulary.surface import Kind, descend, has, scripts_of, show
from translator.meaning.vocabulary.terms import (
    Derivative,
    Evaluated,
    FunctionCall,
    Integral,
    Join,
    Neg,
    Num,
    Power,
    Product,
    Ref,
    Term,
    Transpose,
    refs_in,
    symbol_of,
    walk,
)
from translator.syntax.tree import Run

CHAIN = Topic("the chain of {}", Effect.INPUTS)


def choose_member(lexicon: Lexicon, eq: EquationFacts, members: dict[int, Term]) -> int:
    equation = eq.equation
    numbers = {f"member {number + 1}": number for number in sorted(members, reverse=True)}
    answers = {answer: _flaws(lexicon, eq, members[number], number) for answer, number in numbers.items()}
    return numbers[lexicon.choices.ask(CHAIN.about(show(equation.members[0])), equation.span, answers)]


def _flaws(lexicon: Lexicon, eq: EquationFacts, member: Term, number: int) -> Features:
    stated, terms = lexicon.stated, list(walk(member))
    names = {term.name for term in terms if isinstance(term, Ref | FunctionCall)} - eq.indices - eq.in_bounds
    unknown = {name for name in names if not lexicon.is_given(name) and name not in stated.arrays}
    others = (other for place, other in enumerate(eq.equation.members) if place != number)
    elsewhere = {stem_of(item) for other in others for item in descend(other)}
    product = all(isinstance(term, Ref | Num | Product | Transpose | Power | Neg) for term in terms)
    new_names = product and unknown and not any(name.stem in elsewhere for name in names)
    renamed = symbol_of(member) is not None and lexicon.values.isdisjoint(ref.name for ref in refs_in(member))
    called = {term.name for term in terms if type(term) is FunctionCall} - stated.keys
    foreign = any(
        definer is None or definer[1].equation.origin or definer[1] is eq
        for definer in map(lexicon.functions.get, called)
    )
    return features(
        "member",
        fresh=new_names
        or renamed
        or not (names or lexicon.text.arguments & {r.name for r in refs_in(member)}),
        unknown=unknown and (stated.keys or stated.arrays),
        supplied=foreign or any(name.kind is Kind.DERIVATIVE for name in unknown),
        numerical=any(map(_is_numerical, terms)),
        circular=type(member) is Join and any(plain_name(head.symbol) in names for head in eq.heads),
        objective=number in eq.equation.goals,
        estimate=_averages_over_a_law(eq.equation.members[number]),
        inexact="approx" in eq.equation.relations[1:number],
    )


def _averages_over_a_law(member: Run) -> bool:
    """A mean over samples only estimates what a closed form gives exactly."""
    return any(is_expectation(item, item) and has(scripts_of(item)[0], ("sim",)) for item in member)


def _is_numerical(term: Term) -> bool:
    return isinstance(term, Derivative | Integral | Evaluated)
