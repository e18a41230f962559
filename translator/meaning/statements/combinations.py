r"""The binomial coefficient as a C with scripts, or typed as a matrix.

C_n^k p^k (1 - p)^{n - k}   ->   \binom{n}{k} p^k (1 - p)^{n - k}
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.surface import is_letter, only, runs_within, scripts_of, show, spell
from translator.syntax.tree import Binomial, Item, Letter, Run, Scripted, Sign, Table

COEFFICIENT = Topic("the coefficient {}", Effect.TERMS)


def with_combinations(run: Run, choices: Choices) -> Run:
    return tuple([_as_meant(item, run, choices) for item in run])


def _counts_of(item: Item) -> tuple[Run, Run]:
    """The n and the k of `C_n^k`, or of a column of two entries."""
    if type(item) is Table and item.kind == "matrix" and [len(row) for row in item.rows] == [1, 1]:
        return item.rows[0][0], item.rows[1][0]
    return (
        scripts_of(item)
        if type(item) is Scripted and is_letter(item.base, LETTERS.combinations)
        else ((), ())
    )


def _as_meant(item: Item, run: Run, choices: Choices) -> Item:
    total, chosen = _counts_of(item)
    if not total or not is_letter(only(total), LETTERS.length) or type(only(chosen)) is not Letter:
        return item
    rest = spell((*total, Sign(item.span, "-"), *chosen))
    present = features(
        "combinations", base=True, rest=any(spell(inner) == rest for inner in runs_within(run))
    )
    counts = choices.whether(COEFFICIENT.about(show((item,))), item.span, "binomial", "as written", present)
    return Binomial(item.span, total, chosen) if counts else item
