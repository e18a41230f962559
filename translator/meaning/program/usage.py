"""How the inputs are used, once the ranks are known, and so whether their shapes matter at all."""

from __future__ import annotations

from collections import defaultdict
from enum import IntEnum, auto
from functools import cached_property

from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators.calls import passed_symbol
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.verdict import Ranked
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.kinds import SCALAR, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Add,
    Fold,
    FunctionCall,
    Noise,
    Ref,
    Subscript,
    Term,
    Total,
    free_indices,
    is_sample,
    listing_in,
    parts,
    symbol_of,
    walk,
)


class Handing(IntEnum):
    """How a stack reaches a supplied function. Each needs more than the one before."""

    AS_IT_COMES = auto()
    LINED_UP = auto()  # with another argument, by an axis that the code finds at the call
    BY_ITS_RANK = auto()


def _handing(call: FunctionCall, argument: Term, name: Name) -> Handing:
    listing, own = listing_in(argument), free_indices(argument)
    if listing and listing.conditions:
        return Handing.BY_ITS_RANK
    tests = (test for part in filter(None, map(listing_in, call.args)) for test in part.conditions)
    looped = {index for test in tests for index in free_indices(test)}
    order = [index for index in free_indices(call) if index not in looped]
    if not own or own == order[-len(own) :]:
        return Handing.AS_IT_COMES
    is_plain_stack = not (name.font or listing) and looped.isdisjoint(own)
    return Handing.LINED_UP if is_plain_stack else Handing.BY_ITS_RANK


class Usage:
    """`tight` terms feed something that does not work element by element."""

    def __init__(self, assignments: list[Assignment], ranked: Ranked, problem: RankProblem) -> None:
        self.ranked, self.givens, self.choices, self._opaque = (
            ranked,
            problem.givens,
            problem.choices,
            problem.opaque,
        )
        self.defined = {assignment.name for assignment in assignments}
        self.arguments = {
            name for a in assignments if a.definition.is_function for name in a.definition.leading
        }
        carried = (a.bodies[0] for a in assignments if a.definition.duty is Duty.CARRY)
        self.starts = {start.name for start in carried if type(start) is Ref}
        regions = (region for a in assignments for region in a.definition.regions)
        self.forward_counters = {r.control.index for r in regions if not r.control.backwards}
        self._results = {body: assignment.name for assignment in assignments for body in assignment.bodies}
        self.terms = list(walk(*self._results))
        self._users = {part: term for term in self.terms for part in parts(term)}
        self.uses: dict[Name, list[Ref]] = defaultdict(list)
        for ref in (term for term in self.terms if type(term) is Ref):
            self.uses[ref.name].append(ref)
        self.has_arrays = any(ranked.terms.values())
        stacks = (symbol_of(term) for term in self.terms if is_sample(term))
        self.sampled = self.givens.sampled | {symbol.name for symbol in stacks if symbol}
        noises = (a.name for a in assignments if type(a.bodies[0]) is Noise)
        self._draws_a_number = any(noise.sub in LETTERS.drawn_scalar for noise in noises)
        self.tight: set[Term] = set()
        self._folded: set[Name] = set()  # indexed where it matters which axis the index takes
        for assignment in reversed(assignments):
            tight = bool(assignment.indices or assignment.definition.regions) or self._is_tight(
                assignment.name
            )
            for body in assignment.bodies:
                self._mark(body, tight, crossed=len(assignment.indices) != 1)

    def rank(self, name: Name) -> int:
        return rank_of(self.ranked.symbols.get(name, SCALAR))

    def _is_tight(self, name: Name) -> bool:
        return not self.tight.isdisjoint(self.uses.get(name, ()))

    def _mark(self, body: Term, tight: bool, crossed: bool) -> None:
        pending = [(body, tight, crossed)]
        while pending:
            term, tight, crossed = pending.pop()
            if tight:
                self.tight.add(term)
            if (
                type(term) is Subscript
                and type(array := term.args[0]) is Ref
                and (crossed or self._meets_array(term))
            ):
                self._folded.add(array.name)
            inner = tight or not self.ranked.is_pointwise(term)
            pending += [(part, inner, crossed or type(term) is Fold) for part in parts(term)]

    def _meets_array(self, element: Term) -> bool:
        user = self._users.get(element)
        return type(user) is Add and not self.ranked.terms[element] and self.ranked.terms[user] != SCALAR

    def spreads(self, scalar: Term) -> bool:
        """Whether a scalar reaches an array through work that is all element by element."""
        pending, seen = [scalar], set()
        while pending:
            term = pending.pop()
            user = self._users.get(term)
            if user is None and term in self._results and term not in seen:
                seen.add(term)
                pending += self.uses.get(self._results[term], ())
            elif user is not None and self.ranked.is_pointwise(user):
                if self.ranked.terms[user]:
                    return True
                pending.append(user)
        return False

    def goes_straight_on(self, call: Term) -> bool:
        """Whether only a supplied function sees this result, with no other argument to line it up with."""
        user = self._users.get(call)
        return (
            type(user) is FunctionCall
            and user not in self.ranked.pointwise_calls
            and (len(user.args) == 1 or not free_indices(user))
        )

    def user_of(self, name: Name) -> Term | None:
        """The operation around a symbol's first use, beyond its indices and transposes."""
        term: Term | None = next(iter(self.uses.get(name, ())), None)
        while term in self._users and term is not None and symbol_of(term):
            term = self._users[term]
        return term

    @cached_property
    def _handed(self) -> dict[Name, Handing]:
        found: dict[Name, Handing] = defaultdict(lambda: Handing.AS_IT_COMES)
        for call in (term for term in self.terms if type(term) is FunctionCall):
            for argument in call.args:
                if symbol := passed_symbol(argument):
                    found[symbol.name] = max(found[symbol.name], _handing(call, argument, symbol.name))
        return found

    def is_handed_on(self, name: Name) -> bool:
        """Whether only supplied functions see it, so that members of any shape will do."""
        is_unstated = name in self._opaque and not self.givens.shapes_of(name)
        return is_unstated and self._handed[name] is not Handing.BY_ITS_RANK

    def is_anything(self, name: Name, role: str) -> bool:
        """Handed on whole and untouched, with no typeface that says what it is."""
        if role != "data" or name.font or not self.is_handed_on(name):
            return False
        calls = [self._users.get(ref) for ref in self.uses[name]]
        return all(type(call) is FunctionCall and not free_indices(call) for call in calls)

    def is_loose(self, name: Name, role: str) -> bool:
        if self.givens.shapes_of(name) or role in ("size", "index", "function"):
            return False
        if self.is_handed_on(name):
            return True
        if self.rank(name) or self._is_tight(name):
            return False
        stepwise = name.sub[:1] in LETTERS.time  # such a scalar may well come one for each sample
        return not self.has_arrays or (role == "constant" and not stepwise)

    def rank_matters(self, name: Name, role: str) -> bool:
        """Whether an array of another rank would pass the checks, as a batch, and give other numbers."""
        if role == "data" and self._draws_a_number and not self.rank(name):
            return True  # each element of a vector would get a draw of its own
        if role != "data" or (self.is_loose(name, role) and self._handed[name] is Handing.AS_IT_COMES):
            return False
        totalled = (term.args[0] for term in self.terms if type(term) is Total)
        if is_capital(name) and any(type(array) is Ref and array.name == name for array in totalled):
            return True  # the max(X) of a matrix is not that of each row
        return name in self._folded or (not self.rank(name) and self.has_arrays)
