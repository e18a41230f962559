"""Which member of `a = b = c` is computed, and which equations are no computation at all."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from translator.diagnostics import TranslationError, error
from translator.meaning.operators import is_known
from translator.meaning.statements.calculus import has_calculus
from translator.meaning.statements.clauses import NO_LINE, Equation, not_a_computation
from translator.meaning.symbols.candidates.members import choose_member
from translator.meaning.symbols.candidates.positions import is_end_of_sequence
from translator.meaning.symbols.heads import Head, argument_items, head_of
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.terms.groups import read_list
from translator.meaning.terms.reader import Reader
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, RELATIONS, is_expectation, reduction_of
from translator.meaning.vocabulary.surface import (
    Kind,
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    show,
    sign,
    word,
)
from translator.meaning.vocabulary.terms import FunctionCall, Identity, Ref, Term, number_of, parts
from translator.syntax.tree import Run


class Chain(NamedTuple):
    """The member that is computed, and those that are only more names for it.

    `goal` is set for an objective.
    """

    body: Term
    aliases: list[Head]
    goal: str = ""


def read_chain(reader: Reader) -> Chain:
    eq, equation, choices = reader.eq, reader.eq.equation, reader.choices
    described = eq.target is not None and not eq.heads
    members, aliases, failures = _read_members(reader, described)
    if described and failures and not members and _stands_alone(equation.members[0], failures[-1]):
        choices.note("computed from the left side, since the right cannot be read")
        return Chain(reader.expression(equation.members[0], equation.span), aliases)
    if not members.keys() - {eq.target}:
        raise failures[-1] if failures else not_a_computation("a list of names", equation.span)
    _check_split(reader.lexicon, eq)
    if described:
        _check_identity(equation, members, failures)
    _check_property(reader.lexicon, eq, members)
    chosen = min(members)
    if len(members) > 1:
        chosen = choose_member(reader.lexicon, eq, members)
        choices.note(f"computed as {show(equation.members[chosen])}")
    for number, member in enumerate(equation.members):
        if number not in (chosen, eq.target):
            choices.forget(extent(member))
    if "approx" in equation.relations[:chosen]:
        choices.note("the approximation is computed as written")
    if chosen in equation.goals and _is_only_named(reader.lexicon, members[chosen]):
        raise not_a_computation("an optimisation problem", equation.span)
    return Chain(members[chosen], aliases, equation.goals.get(chosen, ""))


def _is_only_named(lexicon: Lexicon, objective: Term) -> bool:
    r"""`\arg\min_\theta L(\theta)`, where nothing defines L."""
    if (
        not isinstance(objective, Ref | FunctionCall)
        or objective.name in lexicon.values | lexicon.functions.keys()
    ):
        return False
    return all(type(argument) is Ref for argument in parts(objective))


def _read_members(
    reader: Reader, described: bool
) -> tuple[dict[int, Term], list[Head], list[TranslationError]]:
    """A member that cannot be read is passed over, since another may serve."""
    eq, span = reader.eq, reader.eq.equation.span
    members: dict[int, Term] = {}
    aliases: list[Head] = []
    failures: list[TranslationError] = []
    last, free = len(eq.equation.members) - 1, list(reader.bound)
    for number, member in enumerate(eq.equation.members):
        head = head_of(member) if last > 1 and eq.heads and number != eq.target else None
        if head and _is_alias(reader.lexicon, eq, head) and (members or failures or number < last):
            aliases.append(head)
            continue
        lists_parts = number == 0 and eq.target == 1 and last > 1
        if lists_parts or (number == eq.target and not (described and _may_compute(member))):
            continue
        try:
            listed = len(eq.heads) > 1 and has(member, (",",))
            members[number] = read_list(reader, member, span) if listed else reader.expression(member, span)
        except TranslationError as failure:
            if (
                failure.diagnostic.code in ("malformed", "limit")
                and number != eq.target
                and not has_calculus(member)
            ):
                raise
            failures.append(failure)
            reader.bound[:] = free
    return members, aliases, failures


def _is_alias(lexicon: Lexicon, eq: EquationFacts, head: Head) -> bool:
    """In `y = f(x) = ...` and `y = ... = z`, a member that is only one more name."""
    found = lexicon.resolve(head.symbol, eq)
    if head.arguments:
        return (
            all(argument_items(head.arguments)) and found.name not in lexicon.functions and not head.subscript
        )
    if found.positions and eq.equation.counters and eq.equation.line == NO_LINE:  # h_0 = c_0 = 0
        return found.name in lexicon.values and all(
            is_end_of_sequence(p, lexicon.text) for p in found.positions
        )
    return not found.positions and found.name not in lexicon.values and found.name not in lexicon.stated.keys


def _stands_alone(left: Run, failure: TranslationError) -> bool:
    """`A ⊗ B = [a matrix full of dots]`."""
    operation = (
        all(sign(item) in ("otimes", "odot", "circ") or stem_of(item) for item in left) and len(left) == 3
    )
    return operation and bool(sign(left[1])) and failure.diagnostic.code == "not-supported"


def _may_compute(left: Run) -> bool:
    """Whether a left side is an expression in its own right, not just a description of the right."""
    return any(reduction_of(item, at(left, 1)) and not is_expectation(item, at(left, 1)) for item in left[:2])


def _check_identity(equation: Equation, members: dict[int, Term], failures: list[TranslationError]) -> None:
    """An equation between two expressions is to be solved, unless its left side describes a result."""
    left = equation.members[0]
    if (
        failures
        and failures[0].diagnostic.code == "not-a-computation"
        and 0 not in members
        and _may_compute(left)
    ):
        raise failures[0]
    if any(number_of(term) is not None or type(term) is Identity for term in members.values()):
        raise not_a_computation("an equation to solve or a constraint", equation.span)
    if has(left[1:], ADDITIVE) and len(equation.members) == 2:
        on_left = {stem_of(item) for item in descend(left)} - {None}
        if not on_left <= {stem_of(item) for item in descend(equation.members[1])} or len(on_left) < 2:
            raise not_a_computation("an equation to solve", equation.span)


def _check_split(lexicon: Lexicon, eq: EquationFacts) -> None:
    """`[k_1; ...; k_h] = W x` would define the parts, which are of no stated size."""
    first = list(descend(eq.equation.members[0])) if eq.equation.relations else []
    stems = {stem_of(item) for item in first} if any(sign(core(item)) == "each" for item in first) else set()
    others = (mention for other in lexicon.text.equations if other is not eq for mention in other.right)
    if stems and any(mention.stem in stems and mention.stem.font for mention in others):
        help = "define each part, as in k_i = W_i x"
        raise error(
            "not-supported",
            "cannot define the parts of a list with dots",
            extent(eq.equation.members[0]),
            help,
        )


def _check_property(lexicon: Lexicon, eq: EquationFacts, members: dict[int, Term]) -> None:
    """Refuse what states a fact about unknown functions, such as `f(a x) = f(x)`, or only names a thing."""
    equation = eq.equation
    terms = [term for number, term in members.items() if number != eq.target]
    if all(
        type(term) is Ref and term.name.kind is Kind.DERIVATIVE and term.name not in lexicon.values
        for term in terms
    ) and (not eq.heads or len(lexicon.text.equations) == 1):
        raise not_a_computation("a derivative of an unknown function", equation.span)
    if eq.target != 0:
        return
    left, head = equation.members[0], next(iter(eq.heads), None)
    calls = [
        name
        for item, after in pairwise(left)
        if bracket(after) and not is_known(word(item)) and (name := plain_name(item))
    ]
    if (
        head
        and head.arguments
        and not all(argument_items(head.arguments))
        and not has(head.arguments.body, RELATIONS | ADDITIVE)
    ) and all(type(term) is FunctionCall and term.name.stem == stem_of(head.symbol) for term in terms):
        raise not_a_computation("a property of an unknown function", equation.span)
    if (
        not head
        and len(calls) > 1
        and all(type(term) is FunctionCall or has(left[1:], ADDITIVE) for term in terms)
    ):
        raise not_a_computation("a relation between unknown functions", equation.span)
