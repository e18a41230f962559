r"""Whether an index with no written range counts from 0 or from 1, where its value is used.

\sum_k k p_k   ->   from 0;      \sum_k x_k / k   and   \sum_t \gamma^{t-1} r_t   ->   from 1
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.notation import COMPARISONS
from translator.meaning.vocabulary.terms import (
    Add,
    Divide,
    Fold,
    Index,
    Neg,
    Num,
    Power,
    Product,
    Ref,
    Subscript,
    Term,
    Var,
    applies,
    factors_in,
    free_indices,
    number_of,
    parts,
    refs_in,
    unsigned,
)

FIRST_VALUE = Topic("the first value of {}", Effect.NUMBERS)
_LOGARITHMS = ("log", "log2", "log10")


class Use(NamedTuple):
    """`around` are the terms that hold the index, from the inside out."""

    var: Var
    around: tuple[Term, ...]


def uses_as_number(term: Term) -> Iterator[Use]:
    pending: list[tuple[Term, tuple[Term, ...]]] = [(term, ())]
    while pending:
        term, around = pending.pop()
        if type(term) is Var:
            use = Use(term, around)
            if not _only_meets_indices(use):
                yield use
        else:
            pending += [(part, (term, *around[:3])) for part in _values_in(term)]


def _only_meets_indices(use: Use) -> bool:
    """`i < j` and `i - j` are the same from any start, but `i + j - 1` is not."""
    user = next((term for term in use.around if type(term) is not Neg), None)
    if user is None or not (type(user) is Add or applies(user, *COMPARISONS.values())):
        return False
    is_total = type(user) is Add and _constant_in(user) == -1 and Neg not in map(type, user.args[:2])
    return sum(type(unsigned(part)) is Var for part in parts(user)) == 2 and not is_total


def _values_in(term: Term) -> tuple[Term, ...]:
    """Its parts, but for positions and bounds."""
    if type(term) is Fold:
        return (*term.conditions, term.body)
    return term.args[:1] if type(term) is Subscript else parts(term)


def is_lag_index(index: Index, terms: list[Term]) -> bool:
    r"""The k of `\sum_{t=k+1}^T y_t y_{t-k}`: it moves a bound, and only ever shifts another index."""
    bounds = (bound for term in terms if type(term) is Fold for own in term.indices for bound in own.bounds)
    positions = [position for term in terms if type(term) is Subscript for position in term.args[1:]]
    plain = {position.index for position in positions if type(position) is Var} - {index}
    shifted = [position for position in positions if index in free_indices(position)]
    is_shift = all(type(p) is Add and type(p.args[0]) is Var and p.args[0].index in plain for p in shifted)
    return bool(shifted) and is_shift and any(index in free_indices(bound) for bound in bounds)


def follows_first_few(index: Index) -> bool:
    r"""`\sum_{i > k}`, which leaves out k terms."""
    match index.low:
        case Add(args=(Ref(name=name), Num(value=1))):
            return name.is_just(LETTERS.first_few)
    return False


def counts_from_one(index: Index, uses: list[Use], choices: Choices) -> bool:
    sums = [found for found in map(_sum_around, uses) if found]
    tests = (use.around[0] for use in uses if use.around and applies(use.around[0], *COMPARISONS.values()))
    rivals = [other for test in tests for other in parts(test)]
    present = features(
        "first_value",
        base=True,
        undefined=any(map(_fails_at_zero, uses)),
        less_one=any(map(_is_shifted_to_zero, uses)),
        parity=any(use.around and applies(use.around[0], "mod") for use in uses),
        picks_terms=any(_picks_by_remainder(use) for use in uses),
        from_length=any(_is_length_less(total, index) for total in sums),
        rank_from_end=any(_is_length_less(total, index) and _constant_in(total) == 1 for total in sums),
        share=any(map(_is_share, uses)),
        share_less_one=any(_is_share(use) and -1 <= _constant_in(_sum_around(use)) < 0 for use in uses),
        written=any(number_of(other) not in (None, 0) for other in rivals),
        cut_off=follows_first_few(index)
        or any(type(other) is Ref and other.name.is_just(LETTERS.first_few) for other in rivals),
        alternates=any(map(_alternates, uses)),
    )
    return choices.whether(FIRST_VALUE.about(index.name.python), uses[0].var.span, "1", "0", present)


def _picks_by_remainder(use: Use) -> bool:
    """The even terms of a sum."""
    return bool(use.around) and applies(use.around[0], "mod") and Fold in map(type, use.around[:3])


def _is_shifted_to_zero(use: Use) -> bool:
    r"""`\gamma^{t-1}` and `2 i - 1`, but not the factor in `k (k - 1)`."""
    total = _sum_around(use)
    if total is None or _constant_in(total) != -1:
        return False
    is_multiple = type(use.around[0]) is Product or sum(type(part) is Var for part in total.args) == 2
    return is_multiple or any(type(term) is Power and term.args[1] is total for term in use.around)


def _sum_around(use: Use) -> Add | None:
    """That of `i - 1`, `T - i` or `2 i - 1`."""
    total = next((term for term in use.around[:2] if type(term) is Add), None)
    signless = map(unsigned, total.args if total else ())
    multiples = ([f for f in factors_in(part) if number_of(f) is None] for part in signless)
    return total if any(factors == [use.var] for factors in multiples) else None


def _is_share(use: Use) -> bool:
    """`i / n` or `(i - 1) / (n - 1)`."""
    top = _sum_around(use) or use.var
    divisors = (term.args[1] for term in use.around if type(term) is Divide and term.args[0] is top)
    return any(ref.name.is_just(LETTERS.sample_count) for ref in refs_in(*divisors))


def _alternates(use: Use) -> bool:
    """`(-1)^{i + 1}`, which makes the first term positive."""
    total = _sum_around(use)
    powers = (term for term in use.around if type(term) is Power and term.args[1] is total)
    return _constant_in(total) == 1 and any(number_of(power.args[0]) == -1 for power in powers)


def _constant_in(total: Add | None) -> float:
    return sum(filter(None, map(number_of, total.args if total else ())))


def _is_length_less(total: Add, index: Index) -> bool:
    first, *rest = total.args
    is_length = type(first) is Ref and first.name.is_just(LETTERS.length)
    return is_length and any(type(t) is Neg and getattr(t.args[0], "index", None) is index for t in rest)


def _fails_at_zero(use: Use) -> bool:
    r"""`1 / i`, `\log i` and `1 / \log(i + 1)`."""
    if use.around and applies(use.around[0], *_LOGARITHMS):
        return True
    divisors = (term.args[1] for term in use.around if type(term) is Divide)
    return any(_is_zero(factor, use.var) for divisor in divisors for factor in factors_in(divisor))


def _is_zero(term: Term, var: Var) -> bool:
    if type(term) is Power or applies(term, "sqrt"):
        return parts(term)[0] is var
    if applies(term, *_LOGARITHMS) and type(total := parts(term)[0]) is Add:
        return len(total.args) == 2 and var in total.args and _constant_in(total) == 1
    return term is var
