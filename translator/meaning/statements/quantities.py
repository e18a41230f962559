r"""Quantities that are written as words or as a bold 1, made names.

4 \cdot \text{number of heads}   ->   4 \cdot number_of_heads;      \mathbb{1}_{ij}   ->   indicator_{ij}
"""

from __future__ import annotations

import re
from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.rows import is_prose
from translator.meaning.vocabulary.notation import MULTIPLICATIVE, RELATIONS
from translator.meaning.vocabulary.surface import Phrase, at, has, sign
from translator.syntax.tree import Fraction, Item, Letter, Number, Run, Scripted, Word

_PLAIN_WORDS = re.compile(r"#?[A-Za-z \-]+")
INDICATOR = "indicator"


def name_quantities(run: Run) -> Run:
    named: list[Item] = []
    for position, item in enumerate(run):
        if type(item) is Word and named and sign(named[-1]) == "#":
            named[-1] = _named(Word(named[-1].span.to(item.span), "#" + item.text))
        elif not MULTIPLICATIVE.isdisjoint({sign(at(run, position - 1)), sign(at(run, position + 1))}):
            named.append(_as_indicator(_named(item)))
        elif type(item) is Fraction:
            above, below = (_alone(part) for part in (item.numerator, item.denominator))
            named.append(Fraction(item.span, above, below))
        else:
            named.append(_as_indicator(item))
    return tuple(named)


def _alone(run: Run) -> Run:
    return (_named(run[0]),) if len(run) == 1 else run


def _named(item: Item) -> Item:
    if type(item) is not Word or not is_prose(item) or not _PLAIN_WORDS.fullmatch(item.text):
        return item
    return Word(item.span, "_".join(item.text.replace("#", "num ").replace("-", " ").split()))


def _as_indicator(item: Item) -> Item:
    """A 1 whose scripts are neither a condition nor a length."""
    if type(item) is not Scripted or type(item.base) is not Number or item.base.text != "1":
        return item
    sub = item.sub or ()
    letters = [part.text for part in sub if type(part) is Letter]
    plain = all(type(part) is Letter or sign(part) in (",", "mid") for part in sub) and not has(
        sub, RELATIONS
    )
    indexed = plain and letters and (LETTERS.paired_index | LETTERS.node).issuperset(letters)
    if not indexed or not (item.base.font == "bb" or (item.base.font and len(letters) > 1)):
        return item
    return replace(item, base=Phrase(item.base.span, INDICATOR, (item.base,)))
