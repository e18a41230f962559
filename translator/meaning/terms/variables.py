r"""Writing out the terms that give a name another meaning: derivatives, evaluations, integrals and series.

    \nabla_x g(x) |_{x = 2a}   ->   delta = 0;  Derivative(g(2a + delta), delta)

The IR differentiates by a whole input or statement. Any other variable is moved by a zero that is one.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.meaning.terms.environments import Environment, Passed
from translator.meaning.vocabulary.definitions import Assignment, Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Derivative,
    Evaluated,
    Fold,
    Folding,
    FunctionCall,
    Index,
    Integral,
    Neg,
    Num,
    Power,
    Product,
    Ref,
    Running,
    Subscript,
    Term,
    Times,
    apply,
    free_indices,
    parts,
    refs_in,
    walk,
)

if TYPE_CHECKING:
    from translator.meaning.terms.expansion import Expander


def variables_of(term: Term) -> tuple[Name, ...]:
    if type(term) is Derivative:
        return tuple(ref.name for ref in refs_in(term.args[1])[:1])
    if type(term) is Evaluated:
        return term.names
    return (term.variable,) if type(term) is Integral else ()


def is_series(fold: Fold) -> bool:
    """A sum or a product without end, whose index picks from no array that could end it."""
    (index, *others), inside = fold.indices, list(walk(fold.body))
    if (
        others
        or fold.conditions
        or fold.reduction not in (Folding.SUM, Folding.PRODUCT)
        or not index.endless
        or not (index.low or index.two_sided)
    ):
        return False
    positions = [position for term in inside if type(term) is Subscript for position in term.args[1:]]
    bounds = [
        bound for term in inside if type(term) is Fold for inner in term.indices for bound in inner.bounds
    ]
    return index in free_indices(fold.body) and all(
        index not in free_indices(term) for term in positions + bounds
    )


def as_series(fold: Fold) -> Term:
    span, (index,) = fold.span, fold.indices
    if fold.reduction is Folding.PRODUCT:
        logarithm = apply(span, "log", apply(span, "abs", fold.body))
        is_negative = apply(span, "indicator", apply(span, "lt", fold.body, Num(span, 0)))
        size, flips = (
            as_series(replace(fold, reduction=Folding.SUM, body=b)) for b in (logarithm, is_negative)
        )
        sign = Power(span, (Num(span, -1), flips), pointwise=True)
        return Product(span, (sign, apply(span, "exp", size)), Times.POINTWISE)
    if index.low:
        return Integral(span, (fold.body, index.low), index.name)
    mirrored = Evaluated(span, (fold.body, Neg(span, (Ref(span, index.name),))), (index.name,))
    return Add(
        span,
        (
            Integral(span, (fold.body, Num(span, 0)), index.name),
            Integral(span, (mirrored, Num(span, 1)), index.name),
        ),
    )


class Variables:
    """`perturbations` are the statements that hold the zeros."""

    def __init__(self, expander: Expander) -> None:
        self._expander, self._sites = expander, count(1)
        self.perturbations: list[Assignment] = []

    def expand(self, term: Term, seen: Environment, user: Definition) -> Term:
        for name in variables_of(term):
            self._check_dependence(term, name, user)
        match term:
            case Evaluated():
                values = (Passed(value, seen, user) for value in term.args[1:])
                return self._expander.term(
                    term.args[0], seen | dict(zip(term.names, values, strict=True)), user
                )
            case Integral():
                site = next(self._sites)
                inner = seen | {term.variable: Passed(Running(term.span, (), site), {}, user)}
                bounds = (self._expander.term(bound, seen, user) for bound in term.args[1:])
                operand = self._expander.term(term.args[0], inner, user)
                _refuse_as_position(term, operand, site)
                return replace(term, args=(operand, *bounds), site=site)
            case Derivative():
                return self._derivative(term, seen, user)
        return self._expander.term(term, seen, user)

    def _derivative(self, term: Derivative, seen: Environment, user: Definition) -> Term:
        (operand, variable), expand = term.args, self._expander.term
        whole = refs_in(variable)[0]
        if isinstance(seen.get(whole.name), Index):
            raise error("not-supported", "cannot differentiate by an index", variable.span)
        if whole.name not in seen and type(expand(whole, seen, user)) is Ref:
            return replace(term, args=(expand(operand, seen, user), expand(variable, seen, user)))
        span = variable.span
        delta = Name(f"delta_{whole.name.python}", kind=Kind.RESULT, detail=str(next(self._sites)))
        zero = Definition(span, delta, Builtin(span, (), "zero"))
        self.perturbations.append(Assignment(delta, zero, (), [((), zero.body)]))
        moved = Builtin(span, (whole, Ref(span, delta)), "moved")
        inner = expand(operand, seen | {whole.name: Passed(moved, seen, user)}, user)
        by = expand(variable, seen | {whole.name: Passed(Ref(span, delta), {}, user)}, user)
        return replace(term, args=(inner, by))

    def _check_dependence(self, term: Term, variable: Name, user: Definition) -> None:
        """What depends on the variable only in the author's mind would be taken for a constant."""
        schedule, body = self._expander.schedule, parts(term)[0]
        used = [found for name in _names_in(body) for found in schedule.resolve(name, user)]
        definitions = schedule.reached_from(used)
        names = _names_in(body, *(definition.body for definition in definitions))
        if names and variable not in names and schedule.variance(variable) not in names:
            message = f"nothing here is written in terms of {variable.python}"
            raise error("not-supported", message, term.span, "define what depends on it")
        fixed = (d for d in definitions if d.regions and d is not user and type(term) is not Derivative)
        if stuck := next((d for d in fixed if self._expander.needs(d, variable)), None):
            message = f"{stuck.name.python} is computed from {variable.python} in a loop or a branch"
            raise error("not-supported", message, term.span, f"write it as a function of {variable.python}")
        defined = {definition.name for definition in definitions}
        for name in sorted(names - defined - {variable}):
            labels = {*name.sub.split("_"), *name.sup.split("_")}
            if not labels.isdisjoint({variable.python, variable.letter}) or (
                name.kind is Kind.DERIVATIVE and type(term) is not Evaluated
            ):
                message = f"{name.python} may depend on {variable.python}, but nothing says how"
                raise error(
                    "not-supported", message, term.span, f"write it as a function of {variable.python}"
                )


def _refuse_as_position(term: Integral, operand: Term, site: int) -> None:
    positions = [part for inner in walk(operand) if type(inner) is Subscript for part in inner.args[1:]]
    for part in walk(*positions):
        if type(part) is Running and part.site == site:
            message = f"{term.variable.python} is integrated over, so it cannot be a position in an array"
            raise error("not-supported", message, term.span, "write the array as a function")


def _names_in(*terms: Term) -> set[Name]:
    """With the distributions that samples are drawn from."""
    inside = list(walk(*terms))
    laws = {index.group for term in inside if type(term) is Fold for index in term.indices if index.group}
    return laws | {term.name for term in inside if isinstance(term, Ref | FunctionCall)}
