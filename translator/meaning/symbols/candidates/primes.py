r"""A prime: a label, or a transpose as statistics writes it.

(X'X)^{-1} X'y   ->   (X^\top X)^{-1} X^\top y
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import features
from translator.meaning.symbols.mentions import is_transpose
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.surface import bottom_up, bracket, descend, only, runs_within, sign
from translator.syntax.tree import Item, Run, Scripted, Sign

PRIME = Topic("the prime", Effect.TERMS)


def primes_as_transposes(run: Run, choices: Choices) -> Run:
    """One answer holds for every prime in the text."""
    pairs = [pair for inner in runs_within(run) for pair in pairwise(inner) if any(map(_is_primed, pair))]
    factors = [(a, b) for a, b in pairs if not sign(a) and not sign(b) and not bracket(b)]
    if not factors:
        return run
    gram = next((a for a, b in factors if _is_gram(a, b)), None)
    present = features("prime", base=True, gram=gram, other_transposes=any(map(is_transpose, descend(run))))
    span = (gram or factors[0][0]).span
    if not choices.whether(PRIME.about(), span, "a transpose", "a label", present):
        return run

    def change(items: Run) -> Run:
        top = (Sign(span, "top"),)
        return tuple(
            replace(item, sup=top) if type(item) is Scripted and _is_primed(item) else item for item in items
        )

    return bottom_up(run, change)


def _is_gram(first: Item, second: Item) -> bool:
    """`X'X`: a primed capital touches its own letter."""
    stem = stem_of(first)
    return bool(
        stem and stem.base.isupper() and stem == stem_of(second) and _is_primed(first) != _is_primed(second)
    )


def _is_primed(item: Item) -> bool:
    return type(item) is Scripted and sign(only(item.sup or ())) == "prime"
