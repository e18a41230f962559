r"""An expectation over positions whose probabilities the body itself reads.

\mathbb{E}_{a \sim p}[q_a - \log p_a]   ->   \sum_a p_a [q_a - \log p_a]
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import pairwise

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import is_expectation
from translator.meaning.vocabulary.surface import bracket, runs_within, scripts_of, show, sign, spell
from translator.syntax.tree import Group, Item, Run, Scripted, Sign

WEIGHTED = Topic("the average over {}", Effect.NUMBERS)


def write_out_weights(equations: list[Equation], choices: Choices) -> None:
    for equation in equations:
        if any(_drawn_from(item) for item in equation.items()):
            equation.rewrite(partial(_with_weights, choices))


def _drawn_from(item: Item) -> Run:
    r"""The `a \sim p` of an expectation."""
    sub = scripts_of(item)[0]
    return sub if len(sub) == 3 and sign(sub[1]) == "sim" and is_expectation(item, item) else ()


def _with_weights(choices: Choices, run: Run) -> Run:
    for position, (item, body) in enumerate(pairwise(run)):
        drawn = _drawn_from(item)
        if not drawn or type(body) is not Group or not (weight := _probability(drawn, body.body)):
            continue
        question, present = WEIGHTED.about(show(drawn)), features("weighted", base=True)
        if choices.whether(question, item.span, "weighted by its probabilities", "over samples", present):
            total = Scripted(item.span, Sign(item.span, "sum"), drawn[:1], None)
            term = Group(item.span.to(body.span), "(", (total, weight, Sign(body.span, "*"), body))
            return (*run[:position], term, *_with_weights(choices, run[position + 2 :]))
    return run


def _probability(drawn: Run, body: Run) -> Item | None:
    """The p_a that the body reads."""
    index, _, law = drawn
    pairs = (pair for run in runs_within(body) for pair in pairwise((*run, None)))
    elements = (
        item for item, after in pairs if type(item) is Scripted and not item.sup and not bracket(after)
    )
    own = (
        item for item in elements if stem_of(item) == plain_name(law) and spell(item.sub) == spell((index,))
    )
    return next((replace(item) for item in own), None)
