r"""How far the argument of a function without brackets reaches.

\cos\theta \, \mathbf{u}   ->   \cos(\theta) \mathbf{u};      \sin (2k + 1) x   ->   \sin((2k + 1) x)
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators import is_known
from translator.meaning.ranks.rows import cost
from translator.meaning.symbols.candidates.reach import AFTER, FACTOR
from translator.meaning.vocabulary.habits import is_capital, is_counter, is_greek, is_word
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, is_binder, names_in
from translator.meaning.vocabulary.surface import (
    bracket,
    descend,
    has,
    is_letter,
    show,
    sign,
    spell,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Number, Run, Scripted, Word


def ends_argument(function: str, taken: Run, following: Item, choices: Choices) -> bool:
    r"""Whether a function without brackets ends before a factor, as in `\cos\theta \, \mathbf{u}`."""
    angle, stem = stem_of(taken[-1]), stem_of(following)
    turns = (
        function in LETTERS.trigonometric
        and angle is not None
        and not angle.font
        and angle.letter not in LETTERS.circle
    )
    whole = turns and angle is not None and angle.letter in LETTERS.whole_angle
    is_rate = is_letter(taken[-1], LETTERS.angle_or_rate) and taken[-1].span.end + 1 >= following.span.start
    array = stem is not None and (stem.font == "bold" or is_capital(stem))
    in_angle = stem is not None and (is_counter(stem) or is_greek(stem))
    present = features(
        "argument",
        base=True,
        after_whole_angle=whole and not is_rate and not in_angle,
        after_rate=whole and is_rate and not (array or in_angle),
        array_after_angle=array and (whole or (turns and stem is not None and stem.font)),
    )
    question = AFTER.about(f"{show((following,))} after {function} {show(taken[-2:])}")
    return choices.whether(question, following.span, FACTOR, "in its argument", present)


def multiplies_angle(function: str, first: Item, following: Item | None, choices: Choices) -> bool:
    r"""In `\sin (2k + 1) x` and `\cos \frac{\pi}{N} k`, the first item is not the whole angle."""
    if function not in LETTERS.trigonometric or following is None or not _is_part_of_angle(first, following):
        return False
    question = AFTER.about(f"{show((following,))} after {function} {show((first,))}")
    return choices.whether(
        question, following.span, "in its argument", FACTOR, cost("argument.after_multiple")
    )


def _is_part_of_angle(first: Item, following: Item) -> bool:
    letters = [name for item in descend((first,)) if (name := stem_of(item))]
    has_pi = any(name.letter in LETTERS.circle for name in letters)
    if type(first) is Fraction and has_pi:
        is_counted = is_letter(following, LETTERS.index) or bracket(following) is not None
        return is_counted and any(map(stem_of, first.denominator))
    if type(first) is Fraction:
        return is_letter(following, LETTERS.circle)
    stem = stem_of(following)
    if type(first) is not Group or first.open != "(" or not has(first.body, ADDITIVE):
        return False
    if stem is None or stem.font or is_word(stem) or Scripted in map(type, first.body):
        return False
    is_share = whole_number(first.body[:1]) == 1 and stem.letter in LETTERS.shared_angle  # (1 - t) θ
    return is_share or (bool(letters) and all(name.is_just(LETTERS.harmonic) for name in letters))


def adds_to_one(function: str, following: Item | None, choices: Choices) -> bool:
    r"""`\log 1 - p`: nobody takes the logarithm of 1."""
    if function not in ("log", "ln") or following is None or sign(following) not in ADDITIVE:
        return False
    question = AFTER.about(f"the term after {function} 1")
    return choices.whether(
        question, following.span, "in its argument", "a term of its own", cost("argument.after_one")
    )


def are_densities(above: Run, below: Item | None) -> bool:
    """`p(x) / q(x)`."""
    stems = stem_of(above[0]), stem_of(below)
    return bracket(above[-1]) is not None and all(
        stem and stem.letter in LETTERS.density | LETTERS.circle for stem in stems
    )


def divides_argument(function: str, before: Run, taken: Run, below: Item, choices: Choices) -> bool:
    r"""`\exp -x/2`, against `\sin x / x`."""
    present = features(
        "divisor",
        base=True,
        negative=sign(taken[0]) == "-",
        of_densities=are_densities(taken, below),
        of_mean=is_binder(taken[0]) and is_letter(below, LETTERS.sample_count),
        of_sums=is_binder(taken[0]) and is_binder(below),
        temperature=function == "exp" and is_letter(below, LETTERS.temperature),
        of_fractions=type(taken[0]) is type(below) is Fraction,
        of_one=whole_number(taken) == 1,
        own_weight=spell(before[-len(taken) :]) == spell(taken),
        of_its_own=is_known(word(below)) or is_binder(below) or plain_name(below) in names_in(taken),
    )
    question = AFTER.about(f"/ {show((below,))} after {function} {show(taken[-2:])}")
    return choices.whether(question, below.span, "in its argument", "a divisor of its value", present)


def is_base_of_logarithm(
    function: Item, number: Item | None, following: Item | None, choices: Choices
) -> bool:
    r"""`\log2(x)`, as it is typed in code."""
    if (
        type(function) is not Word
        or type(number) is not Number
        or number.text not in ("2", "10")
        or not bracket(following)
    ):
        return False
    present = features("logarithm", base=True, touching=function.span.end == number.span.start)
    return choices.whether(AFTER.about(f"{number.text} after log"), number.span, "its base", FACTOR, present)
