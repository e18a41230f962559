r"""A capital sigma with an index under it: a sum, or a covariance.

\Sigma_t r_t   ->   a sum;      \Sigma_k^{-1} (x - \mu_k)   ->   a matrix
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.habits import is_capital, is_counter
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import RELATIONS, SEPARATORS, is_expectation, uses
from translator.meaning.vocabulary.surface import at, bottom_up, descend, only, scripts_of, show, split
from translator.syntax.tree import Item, Letter, Run, Scripted, Sign

TYPED_SUM = Topic("the letter {}", Effect.TERMS)


def typed_sums(text: Run, choices: Choices) -> Run:
    if not any(map(_index_under, descend(text))):
        return text

    def change(run: Run) -> Run:
        return tuple(
            replace(item, base=Sign(item.base.span, "sum"))
            if type(item) is Scripted and _is_sum(text, run, position, choices)
            else item
            for position, item in enumerate(run)
        )

    return bottom_up(text, change)


def _index_under(item: Item) -> Name | None:
    if type(item) is not Scripted or type(item.base) is not Letter or item.base.font or item.sup:
        return None
    index = plain_name(only(item.sub or ())) if item.base.text in LETTERS.typed_sum else None
    return index if index and is_counter(index) else None


def _is_sum(text: Run, run: Run, position: int, choices: Choices) -> bool:
    item, index = run[position], _index_under(run[position])
    body = split(run[position + 1 :], RELATIONS | SEPARATORS)[0]
    if index is None or not uses(body[:2], {index}):
        return False
    drawn = {id(part) for e in descend(text) if is_expectation(e, e) for part in descend(scripts_of(e)[0])}
    earlier = (o for o in descend(text) if o.span.end <= item.span.start and id(o) not in drawn)
    following = stem_of(at(body, 0))
    present = features(
        "typed_sum",
        base=True,
        index_in_use=any(plain_name(other) == index for other in earlier),
        before_array=following and (following.font or is_capital(following)),
    )
    return choices.whether(TYPED_SUM.about(show((item,))), item.span, "a sum", "a matrix", present)
