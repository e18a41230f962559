r"""Liberties that writers take in quotients.

\frac{A \cap B}{A \cup B}   ->   \frac{|A \cap B|}{|A \cup B|}
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.vocabulary.habits import is_capital
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import may_be_transpose
from translator.meaning.vocabulary.surface import (
    bracket,
    core,
    extent,
    has,
    is_letter,
    only,
    runs_in,
    scripts_of,
    show,
    sign,
    spell,
    split,
    unwrap,
)
from translator.syntax.tree import Fraction, Group, Item, Run, Scripted, Word

COSINES = Topic("the norms in {}", Effect.NUMBERS)
OVERLAP = Topic("the sets in {}", Effect.NUMBERS)
_TURNS = ("180", "360")
_TIMES = ("cdot", "times", "*")


def fraction_as_meant(item: Fraction, choices: Choices) -> Item:
    sides = runs_in(item)
    if all(has(side, ("cap", "cup")) for side in sides):
        choices.assume(OVERLAP.about(show((item,))), item.span, "their sizes")
        above, below = ((Group(extent(side), "|", unwrap(side)),) for side in sides)
        return Fraction(item.span, above, below)
    if _is_cosine(item):
        lengths = (replace(bars, open="||") if type(bars) is Group else bars for bars in item.denominator)
        return replace(item, denominator=tuple(lengths))
    if matrices := _normalised_matrices(item):
        question, present = COSINES.about(show((item,))), features("axis", rows_of_norm=True)
        if choices.whether(question, item.span, "those of each row", "those of the matrices", present):
            return _cosines_of_rows(item, *matrices)
    if any(is_letter(part, LETTERS.circle) for side in sides for part in side):
        return Fraction(item.span, *map(_without_degrees, sides))
    return item


def with_half_turn_counted(run: Run) -> Run:
    r"""`180^\circ / \pi` converts an angle, so its degrees are not converted first."""
    is_quotient = has(run, ("/",)) and any(is_letter(item, LETTERS.circle) for item in run)
    return _without_degrees(run) if is_quotient else run


def _without_degrees(run: Run) -> Run:
    turns = (spell((core(item),)) in _TURNS and sign(only(scripts_of(item)[1])) == "circ" for item in run)
    return tuple(core(item) if is_turn else item for item, is_turn in zip(run, turns, strict=True))


def _normalised_matrices(fraction: Fraction) -> tuple[Item, Item] | None:
    r"""The A and the B of `\frac{A B^\top}{\|A\| \|B\|}`."""
    above, below = (
        [i for i in run if sign(i) not in _TIMES] for run in (fraction.numerator, fraction.denominator)
    )
    norms = [bracket(item, ("||",)) for item in below if spell(scripts_of(item)[0]) in ("", "2")]
    if len(above) != 2 or len(below) != 2 or any(scripts_of(item)[1] for item in below):
        return None
    inner = [only(norm.body) for norm in norms if norm]
    is_turned = may_be_transpose(only(scripts_of(above[1])[1]))
    names = [(stem_of(item), spell(scripts_of(item)[0])) for item in (*above, *inner)]
    if not is_turned or names[:2] != names[2:] or not all(stem and is_capital(stem) for stem, _ in names):
        return None
    return (inner[0], inner[1]) if inner[0] and inner[1] else None


def _cosines_of_rows(fraction: Fraction, left: Item, right: Item) -> Item:
    span, turned = fraction.span, scripts_of(fraction.numerator[-1])[1]
    first, second = ((Word(span, "normalize"), Group(item.span, "(", (item,))) for item in (left, right))
    return Group(span, "(", (*first, Scripted(span, Group(right.span, "(", second), None, turned)))


def _is_cosine(fraction: Fraction) -> bool:
    r"""Of numbers, `\frac{a \cdot b}{|a| |b|}` would only be a sign."""
    bars = [item for item in fraction.denominator if sign(item) not in _TIMES]
    if len(bars) != 2 or not all(type(item) is Group and item.open == "|" for item in bars):
        return False
    above = split(unwrap(fraction.numerator, ("", "(", "<")), ("cdot", ","))
    return sorted(map(spell, above)) == sorted(spell(runs_in(item)[0]) for item in bars)
