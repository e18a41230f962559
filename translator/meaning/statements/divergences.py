r"""A divergence between densities, estimated on the samples that the formula draws from the first.

E_{y \sim p}[r(y)] - KL(p(y) \| q(y))   ->   E_{y \sim p}[r(y)] - E_{y \sim p}[\log p(y) - \log q(y)]
"""

from __future__ import annotations

from functools import partial

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.habits import is_divergence
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import (
    ARGUMENT_SEPARATORS,
    binder_variables,
    is_expectation,
    names_in,
)
from translator.meaning.vocabulary.surface import at, bracket, extent, only, rebuild, scripts_of, show, split
from translator.syntax.tree import Group, Item, Run, Sign, Word

ESTIMATE = Topic("the divergence {}", Effect.NUMBERS)


def estimate_divergences(equations: list[Equation], choices: Choices) -> None:
    for equation in (equation for equation in equations if any(map(_names_divergence, equation.items()))):
        means = [item for item in equation.items() if scripts_of(item)[0] and is_expectation(item, item)]
        equation.members[:] = [_estimated(member, means, (), choices) for member in equation.members]


def _names_divergence(item: Item | None) -> bool:
    name = plain_name(item) if scripts_of(item)[0] or type(item) is Word else None
    return name is not None and is_divergence(name)


def _estimated(run: Run, means: list[Item], around: Run, choices: Choices) -> Run:
    """`around` are the expectations whose brackets hold the run."""
    items: list[Item] = []
    for position, item in enumerate(run):
        before = at(run, position - 1)
        densities = _densities(item) if _names_divergence(before) else []
        mean = next((mean for mean in means if densities and _draws_from(mean, densities[0])), None)
        if mean is None or before is None:
            inner = (*around, before) if before and before in means else around
            items.append(rebuild(item, partial(_estimated, means=means, around=inner, choices=choices)))
            continue
        span = before.span.to(item.span)
        answer = "the mean of the logarithm of the densities' ratio, over the samples"
        choices.assume(ESTIMATE.about(show((before, item))), span, answer)
        first, second = ((Word(extent(density), "log"), *density) for density in densities)
        ratio = Group(item.span, "[", (*first, Sign(span, "-"), *second))
        items[-1] = Group(span, "", (ratio,) if mean in around else (mean, ratio))
    return tuple(items)


def _densities(brackets: Item) -> list[Run]:
    """The two calls in them, if both are of one variable."""
    sides = split(brackets.body, ("parallel",)) if type(brackets) is Group else []
    variables = {_variable(side) for side in sides}
    return sides if len(sides) == 2 and len(variables) == 1 and None not in variables else []


def _variable(density: Run) -> Name | None:
    call = bracket(density[1]) if len(density) == 2 and plain_name(density[0]) else None
    return plain_name(only(split(call.body, ARGUMENT_SEPARATORS)[0])) if call else None


def _draws_from(mean: Item, density: Run) -> bool:
    sub = scripts_of(mean)[0]
    return _variable(density) in binder_variables(sub)[0] and plain_name(density[0]) in names_in(sub)
