r"""Random draws, as functions of standard noise.

z \sim \mathcal{N}(\mu, \sigma^2 I)   ->   noise_z = Noise(normal),  z = μ + σ noise_z
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from translator.diagnostics import error
from translator.meaning.choices.weights import LETTERS
from translator.meaning.terms.densities import as_variance
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import ARGUMENT_SEPARATORS
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    extent,
    fold_case,
    show,
    sign,
    split,
    unwrap,
)
from translator.meaning.vocabulary.terms import (
    Add,
    Builtin,
    Folding,
    FunctionCall,
    Identity,
    Neg,
    Noise,
    Ones,
    Power,
    Product,
    Ref,
    Term,
    Times,
    Total,
    apply,
    factors_in,
    number_of,
    parts,
)
from translator.syntax.tree import Group, Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader


NOISE = "noise"


class Law(NamedTuple):
    """`build` gives the value from the standard noise and the parameters."""

    noise: str
    counts: tuple[int, ...]
    build: Callable[..., Term]


def _sum(*terms: Term) -> Term:
    kept = tuple(term for term in terms if number_of(term) != 0)
    return Add(terms[0].span, kept) if len(kept) > 1 else kept[0]


def _shared(parameter: Term) -> Term:
    """One number may serve every element."""
    return parameter if number_of(parameter) is not None else Builtin(parameter.span, (parameter,), "shared")


def _times(factor: Term, term: Term) -> Term:
    return term if number_of(factor) == 1 else Product(term.span, (factor, term), Times.POINTWISE)


def _is_identity(term: Term) -> bool:
    return type(term) is Identity or (type(term) is Ref and term.name.base in LETTERS.identity)


def _normal(noise: Term, *parameters: Term) -> Term:
    """The point may stand before the mean and the variance."""
    *_, mean, spread = parameters
    variances = []
    for factor in factors_in(spread):
        inner = factor.args[0] if type(factor) is Builtin and factor.function == "diag" else factor
        if _is_identity(factor):
            noise = reduce(lambda term, size: _times(Ones(size.span, (size,)), term), parts(factor), noise)
        elif type(inner) is Power and number_of(inner.args[1]) == 2:
            noise = _times(inner.args[0], noise)
        elif inner is not factor:
            noise = _times(apply(inner.span, "sqrt", inner), noise)
        elif number_of(factor) != 1:
            variances.append(factor)
    if variances:
        variance = reduce(lambda left, right: Product(spread.span, (left, right)), variances)
        return Builtin(spread.span, (mean, variance, noise), "correlated")
    return _sum(_shared(mean), noise)


def _uniform(noise: Term, low: Term | None = None, high: Term | None = None) -> Term:
    if not low or not high:
        return noise
    return _located(noise, low, high if number_of(low) == 0 else _sum(high, Neg(low.span, (low,))))


def _located(noise: Term, place: Term | None = None, scale: Term | None = None) -> Term:
    return _sum(_shared(place), _times(scale, noise)) if place and scale else noise


def _bernoulli(noise: Term, chance: Term) -> Term:
    return apply(noise.span, "indicator", apply(noise.span, "lt", noise, _shared(chance)))


def _categorical(noise: Term, chances: Term) -> Term:
    scores = Builtin(noise.span, (apply(noise.span, "log", chances), noise), "drawn")
    return Total(noise.span, (_sum(scores, noise),), Folding.ARGMAX)


_LAWS = {
    **dict.fromkeys(LETTERS.normal_law, Law("normal", (2, 3), _normal)),
    **dict.fromkeys(LETTERS.uniform_law, Law("uniform", (0, 2), _uniform)),
    **dict.fromkeys(("bernoulli", "bern", "ber"), Law("uniform", (1,), _bernoulli)),
    **dict.fromkeys(("categorical", "cat", "multinomial", "discrete"), Law("gumbel", (1,), _categorical)),
    "gumbel": Law("gumbel", (0, 2), _located),
    "beta": Law("beta", (2,), lambda noise, *_: noise),
}


def law_of(run: Run) -> Law | None:
    """The distribution that a run names, if we can draw from it."""
    stem, group = stem_of(at(run, 0)), bracket(at(run, 1), ("(", "[", "{"))
    law = _LAWS.get(fold_case(stem.base)) if stem and len(run) == 1 + bool(group) else None
    listed = group is not None and any(sign(core(item)) in ("dots", "each") for item in descend(group.body))
    return law if law and not listed and len(_parameters(group)) in law.counts else None


def _parameters(group: Group | None) -> list[Run]:
    return split(unwrap(group.body, ("[", "(")), (",", ";", "mid")) if group else []


def read_draw(reader: Reader, run: Run, law: Law, noise: Term) -> tuple[Term, Term]:
    """The noise's own definition, and the value drawn."""
    span = extent(run)
    parameters = reader.each(_parameters(bracket(at(run, 1), ("(", "[", "{"))), span)
    if law.build is _normal:
        parameters = (*parameters[:-1], as_variance(reader, parameters[-1]))
    value = law.build(noise, *parameters)
    if type(value) is Total:
        reader.choices.note("a category is drawn as a position counted from 0")
    source = Noise(span, parameters if law.noise == "beta" else (), law.noise)
    return source, value if value is noise or type(value) is Total else Builtin(span, (value, noise), "drawn")


def read_sampler(reader: Reader, run: Run) -> Term:
    r"""`a \sim \pi(\cdot \mid s)` calls `sample_pi(s)`, which the caller supplies."""
    name, group = plain_name(at(run, 0)), bracket(at(run, 1))
    given = split(group.body, ("mid",))[1:] if group and len(run) == 2 else []
    arguments = split(given[0], ARGUMENT_SEPARATORS) if given else []
    if name is None or not arguments:
        help = "we draw from normal, uniform, Bernoulli, categorical, Gumbel and beta distributions"
        raise error("not-supported", f"cannot draw from {show(run)}", extent(run), help)
    return FunctionCall(extent(run), reader.each(arguments, extent(run)), Name(f"sample_{name.python}"))
