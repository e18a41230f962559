"""Which member of `a = b = c` is computed, and which equations are no computation at all."""

from __future__ import annotations

from itertools import pairwise

from translator.diagnostics import TranslationError, error
from translator.meaning.reading.groups import read_list
from translator.meaning.reading.reader import Reader
from translator.meaning.statements.clauses import Equation, not_a_computation
from translator.meaning.statements.derivatives import is_derivative
from translator.meaning.symbols.heads import Head, argument_items, head_of
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.scopes import Scope
from translator.meaning.vocabulary.known import is_known
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    RELATIONS,
    is_expectation,
    reduction_of,
)
from translator.meaning.vocabulary.readings import CLOSE
from translator.meaning.vocabulary.surface import (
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
from translator.meaning.vocabulary.terms import (
    Call,
    Num,
    Ref,
    Term,
    is_op,
    number_of,
    symbol_of,
    walk,
)
from translator.syntax.tree import Run


def choose_member(reader: Reader, scope: Scope) -> tuple[Term, list[Head]]:
    equation, lexicon = scope.equation, reader.lexicon
    described = scope.target is not None and not scope.heads
    aliases: list[Head] = []
    members: dict[int, Term] = {}
    failures: list[TranslationError] = []
    last = len(equation.members) - 1
    for number, member in enumerate(equation.members):
        head = head_of(member) if last > 1 and scope.heads and number != scope.target else None
        if head and _is_alias(lexicon, scope, head) and (members or failures or number < last):
            aliases.append(head)
        elif number == 0 and scope.target == 1 and last > 1:
            continue
        elif number != scope.target or (described and _may_compute(member)):
            try:
                listed = len(scope.heads) > 1 and has(member, (",",))
                members[number] = (
                    read_list(reader, member, equation.span)
                    if listed
                    else reader.expression(member, equation.span)
                )
            except TranslationError as failure:
                if failure.diagnostic.code in ("malformed", "bad-option", "limit") and number != scope.target:
                    raise
                failures.append(failure)
                reader.bound[:] = [name for name in scope.free if name in scope.indices]
    if described and failures and not members and _stands_alone(equation.members[0], failures[-1]):
        lexicon.readings.note("computed from the left side, since the right cannot be read")
        return reader.expression(equation.members[0], equation.span), aliases
    if not members.keys() - {scope.target}:
        raise failures[-1] if failures else not_a_computation("a list of names", equation.span)
    _check_split(lexicon, scope)
    if described:
        _check_identity(equation, members, failures)
    _check_property(lexicon, scope, members)
    costs = {number: _cost(lexicon, scope, term, number) for number, term in members.items()}
    chosen = min(costs, key=costs.__getitem__)
    if len(members) > 1:
        # The members are equal, so a rival changes the inputs but not the numbers: it is no close doubt.
        ranking = sorted(costs, key=costs.__getitem__)
        answers = {f"member {n + 1}": place and CLOSE + 5 + place for place, n in enumerate(ranking)}
        question = f"the chain of {show(equation.members[0])}"
        answer = lexicon.readings.ask(question, answers, equation.span, retry=True)
        chosen = int(answer.split()[-1]) - 1
        lexicon.readings.note(f"computed as {show(equation.members[chosen])}")
    for number, member in enumerate(equation.members):
        if number not in (chosen, scope.target):
            lexicon.readings.forget(extent(member))
    if "approx" in equation.relations[:chosen]:
        lexicon.readings.note("the approximation is computed as written")
    return members[chosen], aliases


def _is_alias(lexicon: Lexicon, scope: Scope, head: Head) -> bool:
    """In `y = f(x) = ...` and `y = ... = z`, a member that is only one more name."""
    found = lexicon.resolve(head.symbol, scope)
    if head.arguments:
        return all(argument_items(head.arguments)) and found.name not in lexicon.heads and not head.subscript
    return not found.positions and found.name not in lexicon.values and found.name not in lexicon.survey.keys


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
    if any(number_of(term) is not None or is_op(term, "identity") for term in members.values()):
        raise not_a_computation("an equation to solve or a constraint", equation.span)
    if has(left[1:], ADDITIVE) and len(equation.members) == 2:
        on_left = {stem_of(item) for item in descend(left)} - {None}
        if not on_left <= {stem_of(item) for item in descend(equation.members[1])} or len(on_left) < 2:
            raise not_a_computation("an equation to solve", equation.span)


def _check_split(lexicon: Lexicon, scope: Scope) -> None:
    """`[k_1; ...; k_h] = W x` would define the parts, which are of no stated size."""
    first = list(descend(scope.equation.members[0])) if scope.equation.relations else []
    stems = {stem_of(item) for item in first} if any(sign(core(item)) == "each" for item in first) else set()
    others = (mention for other in lexicon.survey.scopes if other is not scope for mention in other.right)
    if stems and any(mention.stem in stems and mention.stem.font for mention in others):
        help = "define each part, as in k_i = W_i x"
        raise error(
            "not-supported",
            "cannot define the parts of a list with dots",
            extent(scope.equation.members[0]),
            help,
        )


def _check_property(lexicon: Lexicon, scope: Scope, members: dict[int, Term]) -> None:
    """Refuse what states a fact about unknown functions, such as `f(a x) = f(x)`, or only names a thing."""
    equation = scope.equation
    terms = [term for number, term in members.items() if number != scope.target]
    if all(
        type(term) is Ref and is_derivative(term.name) and term.name not in lexicon.values for term in terms
    ) and (not scope.heads or len(lexicon.survey.scopes) == 1):
        raise not_a_computation("a derivative of an unknown function", equation.span)
    if scope.target != 0:
        return
    left, head = equation.members[0], next(iter(scope.heads), None)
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
    ) and all(type(term) is Call and term.name.stem == stem_of(head.symbol) for term in terms):
        raise not_a_computation("a property of an unknown function", equation.span)
    if not head and len(calls) > 1 and all(type(term) is Call or has(left[1:], ADDITIVE) for term in terms):
        raise not_a_computation("a relation between unknown functions", equation.span)


def _cost(lexicon: Lexicon, scope: Scope, term: Term, number: int) -> int:
    """Lower for a member whose symbols are all known, then for a later one."""
    terms = list(walk(term))
    names = {t.name for t in terms if isinstance(t, Ref | Call)} - scope.indices - scope.in_bounds
    known = lexicon.survey.keys | lexicon.values | lexicon.evidence.arrays | lexicon.heads.keys()
    unknown = names - known
    own = {name for name, where in lexicon.head_scopes.items() if not where.equation.origin}
    others = [m for n, m in enumerate(scope.equation.members) if n != number]
    elsewhere = {stem_of(item) for member in others for item in descend(member)}
    product = all(
        isinstance(t, Ref | Num) or any(is_op(t, op) for op in ("product", "transpose", "pow", "neg"))
        for t in terms
    )
    fresh = product and not any(name.stem in elsewhere for name in names) and bool(unknown)
    calls = any(type(t) is Call and t.name not in lexicon.survey.keys and t.name not in own for t in terms)
    keyed = bool(lexicon.survey.keys or lexicon.evidence.arrays)
    renamed = symbol_of(term) is not None and not any(
        type(t) is Ref and t.name in lexicon.values for t in terms
    )
    flaws = (
        4 * bool(fresh or renamed or not names)
        + 2 * bool(unknown and keyed)
        + (any(map(is_derivative, unknown)) or calls)
    )
    inexact = "approx" in scope.equation.relations[1:number]
    return len(scope.equation.members) * (2 * flaws + inexact) - number
