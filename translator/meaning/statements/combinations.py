r"""The binomial coefficient as French, Russian and Chinese texts write it.

C_n^k p^k (1 - p)^{n - k}   ->   \binom{n}{k} p^k (1 - p)^{n - k}
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.surface import is_letter, only, runs_within, scripts_of, show, spell
from translator.syntax.tree import Binomial, Item, Letter, Run, Scripted, Sign

COEFFICIENT = Topic("the coefficient {}", Effect.TERMS)


def with_combinations(run: Run, choices: Choices) -> Run:
    return tuple([_as_binomial(item, run, choices) if _may_count(item) else item for item in run])


def _may_count(item: Item) -> bool:
    if type(item) is not Scripted or not is_letter(item.base, LETTERS.combinations):
        return False
    return is_letter(only(item.sub or ()), LETTERS.length) and type(only(item.sup or ())) is Letter


def _as_binomial(item: Item, run: Run, choices: Choices) -> Item:
    total, chosen = scripts_of(item)
    rest = spell((*total, Sign(item.span, "-"), *chosen))
    present = features(
        "combinations", base=True, rest=any(spell(inner) == rest for inner in runs_within(run))
    )
    counts = choices.whether(COEFFICIENT.about(show((item,))), item.span, "binomial", "a symbol", present)
    return Binomial(item.span, total, chosen) if counts else item
