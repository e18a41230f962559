"""Where written positions start: at 1, unless the formula starts at 0 or gives no range and no hint."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from translator.meaning.choices.questions import Choices
from translator.meaning.shapes.counting import (
    FIRST_VALUE,
    Use,
    counts_from_one,
    follows_first_few,
    is_lag_index,
    uses_as_number,
)
from translator.meaning.shapes.linear import Linear, is_negative, undelayed
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment, all_body_terms
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.notation import COMPARISONS
from translator.meaning.vocabulary.polynomials import ONE, ZERO, Poly
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Elementwise,
    Fold,
    Index,
    Indexing,
    Op,
    Ref,
    Slice,
    Subscript,
    Term,
    Var,
    applies,
    free_indices,
    is_sample,
    number_of,
    parts,
    walk,
)

_BRACKETS = "brackets"  # the one slot of all brackets that are read at a number


def each_bound(bound: Term | None, function: str) -> tuple[Term, ...]:
    """`min(n, i + k)` is two upper bounds."""
    if bound is None:
        return ()
    return parts(bound) if applies(bound, function) else (bound,)


def slot_of(array: Term, axis: int) -> Hashable:
    return (array.name if type(array) is Ref else array, axis)


def _from_one(low: Term, high: Term) -> Term | None:
    r"""The first half of the test `k \in \{1, \dots, n\}`, which is not meant to leave out a k of 0."""
    ends = parts(low) if applies(low, "ge") else parts(low)[::-1] if applies(low, "le") else ()
    is_whole = applies(high, "le") and type(parts(high)[1]) is Ref
    return low if ends and is_whole and type(ends[0]) is Var and number_of(ends[1]) == 1 else None


def _is_kept_from_one(position: Term) -> bool:
    r"""`\lceil i / 2 \rceil`, `i \bmod n + 1`, `\max(i - 1, 1)` and `\min(i + 1, n)`."""
    if not free_indices(position):
        return False
    inner = parts(position)
    has_one = 1 in map(number_of, inner)
    if type(position) is Add:
        return has_one and any(applies(part, "mod") for part in inner)
    is_capped = applies(position, "minimum") and any(type(part) is Ref for part in inner)
    return is_capped or applies(position, "ceil") or (applies(position, "maximum") and has_one)


class Origins:
    """An axis starts at the lowest position read from it. Indices and axes that meet share a default."""

    def __init__(
        self,
        assignments: list[Assignment],
        linear: Callable[[Term], Linear | None],
        runs_in_order: bool,
        choices: Choices,
    ) -> None:
        self._linear, self._runs_in_order = linear, runs_in_order
        self._parent: dict[Hashable, Hashable] = {}
        self._lowest: dict[Hashable, Poly] = {}
        self._always_ahead: dict[Hashable, bool] = {}  # read only as R_{t+k+1} is, so that there is no R_0
        self._of_brackets: set[Hashable] = set()  # read at a number, as in (A x)_0 beside (A x)_1
        self._starts: list[tuple[Hashable, int]] = []
        bodies = ((assignment.name, body) for assignment in assignments for body in assignment.bodies)
        self._in_place = {
            name.stem for name, body in bodies if type(body) is Builtin and body.function == "put"
        }
        definitions = [assignment.definition for assignment in assignments]
        self._in_place |= {d.name.stem for d in definitions if d.duty is Duty.COLLECT and d.regions[1:]}
        for assignment in assignments:
            for index in (*assignment.definition.counters, *assignment.indices):
                self._note_bounds(index)
            for positions, body in assignment.parts:
                self._note_reads(Ref(body.span, assignment.name), positions, zero_based=False)
                for term in walk(body):
                    if isinstance(term, (Fold, Subscript, Elementwise)):
                        self._note(term)
        self._defaults: dict[Hashable, int] = {}
        for key, start in self._starts:
            root = self._root(key)
            self._defaults[root] = min(start, self._defaults.get(root, 1))
        if self._parent and not runs_in_order:
            self._ask_where_nothing_tells(assignments, choices)
        for assignment in assignments:
            for index in assignment.indices:
                if (
                    not index.bounds
                    and self.default(index) == ONE
                    and is_lag_index(index, assignment.body_terms)
                ):
                    answer = "1, so that there is no lag 0"
                    choices.assume(FIRST_VALUE.about(index.name.python), index.span, answer)

    def _ask_where_nothing_tells(self, assignments: list[Assignment], choices: Choices) -> None:
        open_uses: dict[Hashable, list[Use]] = {}
        for use in (use for a in assignments for body in a.bodies for use in uses_as_number(body)):
            root = self._root(use.var.index)
            low = use.var.index.low
            if root not in self._defaults and (not low or free_indices(low)):
                open_uses.setdefault(root, []).append(use)
        folds = (term for term in all_body_terms(assignments) if type(term) is Fold)
        for index in (index for fold in folds for index in fold.indices if follows_first_few(index)):
            if (root := self._root(index)) not in self._defaults:
                open_uses.setdefault(root, []).append(Use(Var(index.span, index), ()))
        for root, uses in open_uses.items():
            self._defaults[root] = counts_from_one(uses[0].var.index, uses, choices)

    def _shared(self, slot: Hashable) -> Hashable:
        """An array that is changed in place, or by an outer loop, starts at one position throughout."""
        if type(slot) is tuple and type(name := slot[0]) is Name and name.stem in self._in_place:
            return name.original, slot[1]
        if slot in self._of_brackets:
            return _BRACKETS
        return slot

    def _root(self, key: Hashable) -> Hashable:
        while (parent := self._parent.get(key, key)) != key:
            self._parent[key] = self._parent.get(parent, parent)
            key = parent
        return key

    def _link(self, key: Hashable, *terms: Term) -> None:
        pending = list(terms)
        while pending:
            term = pending.pop()
            if type(term) is Var:
                self._parent[self._root(term.index)] = self._root(key)
            elif isinstance(term, Op) and type(term) is not Subscript:
                pending += term.args

    def _note(self, term: Term) -> None:
        if type(term) is Fold:
            for index in term.indices:
                self._note_bounds(index)
        elif type(term) is Subscript and term.style is Indexing.PADDED:
            for axis, position in enumerate(term.args[1:]):
                self._link(slot_of(term.args[0], axis), position)
                if form := self._linear(position):
                    self._note_read(slot_of(term.args[0], axis), undelayed(form))
        elif type(term) is Subscript and not is_sample(term):
            self._starts += [(slot_of(term.args[0], 0), 1)] if term.style is Indexing.RANKED else []
            self._note_reads(term.args[0], term.args[1:], zero_based=term.style is Indexing.FROM_ZERO)
        elif applies(term, *COMPARISONS.values()):
            self._link(term, *parts(term))
        elif applies(term, "and") and (test := _from_one(*parts(term)[:2])):
            self._starts.append((test, 1))

    def _note_bounds(self, index: Index) -> None:
        self._link(index, *index.bounds)
        high = index.high and self._linear(index.high)
        if high and not high.factors and high.rest.name:
            # A last position n suits a first of 1, unless something starts at 0.
            self._starts.append((index, 1))
        low = index.low and self._linear(index.low)
        if (
            low
            and high
            and not (low.factors or high.factors)
            and low.rest.names
            and (low.rest + high.rest - 1).name
        ):
            self._starts.append((index, 1))  # from k + 1 to n - k
        for term in each_bound(index.low, "maximum"):
            form = self._linear(term)
            if form and not form.factors and (form.rest.constant is not None or is_negative(form.rest)):
                self._starts.append((index, 0 if is_negative(form.rest - 1) else 1))

    def _note_reads(self, array: Term, positions: tuple[Term, ...], zero_based: bool) -> None:
        for axis, position in enumerate(positions):
            if type(array) is not Ref and number_of(position) is not None and not zero_based:
                self._of_brackets.add(slot_of(array, axis))
            slot = self._shared(slot_of(array, axis))
            self._link(slot, position)
            form = self._linear(position.args[0] if type(position) is Slice else position)
            if form and (form.factors or not zero_based):
                self._note_read(slot, form)
            elif not form and not zero_based and _is_kept_from_one(position):
                self._starts.append((slot, 1))

    def _note_read(self, slot: Hashable, form: Linear) -> None:
        if self._runs_in_order and not form.factors and form.rest.name:
            self._starts.append((slot, 1))  # as for a bound
        steps = [factor.constant for factor in form.factors.values()]
        strided = bool(set(steps) - {1, -1})
        if is_negative(form.rest) and (strided or (form.rest.constant and steps.count(1) > 1)):
            self._starts.append((slot, 1))  # x_{2i-1} and x_{i+m-1} suit positions from 1
        ahead = len(steps) > 1 and set(steps) == {1} and form.rest == ONE
        self._always_ahead[slot] = ahead and self._always_ahead.get(slot, True)
        lowest = self._lowest_read(form)
        if lowest is None:
            return
        if lowest.constant is not None:
            self._starts.append((slot, 1 if lowest.constant >= 1 else 0))
            earlier = self._lowest.setdefault(slot, ONE).constant
            if earlier is not None and lowest.constant < earlier:
                self._lowest[slot] = lowest
        elif len(form.factors) == 1 and is_negative(lowest) and not form.rest.terms:
            self._lowest[slot] = lowest  # w_m, where m runs from -k

    def _lowest_read(self, form: Linear) -> Poly | None:
        lowest = form.rest
        for index, factor in form.factors.items():
            low = self._linear(index.low) if index.low else None
            if (
                low is None
                or low.factors
                or is_negative(factor)
                or (index.low and number_of(index.low) is None and form.rest.terms)
            ):
                return None
            lowest += factor * low.rest
        return lowest

    def default(self, key: Hashable) -> Poly:
        return ONE if self._defaults.get(self._root(key)) else ZERO

    def of(self, slot: Hashable) -> Poly:
        slot = self._shared(slot)
        return self._lowest.get(slot) or (ONE if self._always_ahead.get(slot) else self.default(slot))

    def fix(self, slot: Hashable, origin: Poly) -> None:
        """A defined array starts where its index does."""
        self._lowest[self._shared(slot)] = origin
