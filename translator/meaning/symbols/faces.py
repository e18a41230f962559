"""What a symbol's typeface and letter suggest about its rank, as costs."""

from __future__ import annotations

from typing import NamedTuple

from translator.meaning.statements.derivatives import is_derivative
from translator.meaning.vocabulary.conventions import (
    CAPITAL_GREEK,
    CONSTANT_LETTERS,
    CONSTANT_WORDS,
    PARAMETER_LETTERS,
    PARAMETER_WORDS,
    SMALL_GREEK,
)
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import fold_case

Costs = tuple[int, int, int, int]  # of a scalar, a vector, a matrix and three axes


class Face(NamedTuple):
    """`whole` prices the symbol itself; `once` and `twice`, what one index or more leaves of it."""

    reason: str
    look: str
    whole: Costs
    once: Costs
    twice: Costs = (0, 26, 40, 70)


FACES = {
    "bold lowercase": Face("bold lowercase", "vector", (60, 0, 50, 70), (28, 0, 45, 70), (22, 0, 40, 70)),
    "bold capital": Face("bold capital", "capital", (70, 40, 0, 40), (30, 6, 0, 50), (0, 12, 12, 60)),
    "bold weight": Face("bold capital", "weight", (70, 40, 0, 40), (30, 14, 0, 50), (6, 22, 0, 60)),
    "tensor": Face(
        "calligraphic or sans-serif capital", "capital", (30, 40, 22, 0), (22, 22, 0, 30), (0, 8, 22, 50)
    ),
    "loss": Face("a loss", "other", (0, 40, 60, 70), (0, 40, 60, 70)),
    "state": Face("capital", "capital", (18, 16, 0, 45), (3, 6, 8, 50), (0, 26, 30, 60)),
    "weight": Face("capital", "weight", (36, 38, 0, 45), (14, 10, 0, 50), (0, 26, 24, 60)),
    "capital": Face("capital", "capital", (22, 30, 0, 45), (3, 6, 8, 50), (0, 26, 30, 60)),
    "covariance": Face("capital", "weight", (36, 38, 0, 45), (30, 20, 0, 50), (0, 26, 24, 60)),
    "data capital": Face("capital", "capital", (28, 36, 0, 45), (6, 0, 5, 50), (0, 26, 30, 60)),
    "size capital": Face("a letter for sizes", "constant", (0, 30, 15, 60), (0, 12, 12, 60)),
    "size": Face("a letter for sizes and counts", "constant", (0, 24, 45, 70), (0, 12, 45, 70)),
    "vector letter": Face("lowercase", "lower vector", (0, 4, 40, 65), (0, 8, 45, 70)),
    "lowercase": Face("lowercase", "lower", (0, 8, 40, 65), (0, 12, 45, 70)),
    "greek": Face("Greek letter", "constant", (0, 22, 45, 70), (0, 24, 45, 70)),
    "greek vector": Face("Greek letter", "lower", (0, 6, 40, 65), (0, 10, 45, 70)),
    "word": Face("a word", "word", (0, 18, 26, 60), (0, 22, 26, 60)),
    "constant word": Face("a word for a constant", "constant", (0, 30, 45, 70), (0, 30, 45, 70)),
    "derivative": Face("a derivative", "other", (0, 2, 6, 40), (0, 8, 14, 50)),
}
_BY_LETTER = {
    **dict.fromkeys("xhvuwzqb", "vector letter"),
    **dict.fromkeys("dnmt", "size"),
    **dict.fromkeys("NT", "size capital"),
    **dict.fromkeys(("W", "U", "Theta"), "weight"),
    "Sigma": "covariance",
    **dict.fromkeys("XQKVHE", "data capital"),
    **dict.fromkeys(("theta", "phi", "mu"), "greek vector"),
    **dict.fromkeys(("Delta", "Gamma"), "greek"),
}
_LOSSES = ("L", "J", "R", "ell")


def face_of(name: Name) -> Face:
    return FACES[_classify(name)]


def _classify(name: Name) -> str:
    letter = name.letter
    capital = (len(letter) == 1 and letter.isupper()) or letter in CAPITAL_GREEK
    if is_derivative(name):
        return "derivative"
    if name.detail == "count":
        return "size"
    if len(letter) > 1 and not capital and letter not in SMALL_GREEK and letter != "ell":
        return "constant word" if fold_case(letter) in CONSTANT_WORDS else "word"
    if name.font == "bold" or "overrightarrow" in name.accents or "overleftarrow" in name.accents:
        return (
            "bold lowercase"
            if not capital
            else "bold weight"
            if _BY_LETTER.get(letter) in ("weight", "covariance")
            else "bold capital"
        )
    if name.font in ("cal", "sans") and capital:
        return "loss" if letter in _LOSSES and name.font == "cal" else "tensor"
    if letter in ("m", "s") and name.sub in ("x", "y"):  # a mean or a deviation
        return "greek"
    if letter in _BY_LETTER:
        moment = letter == "m" and (name.sub or name.accents)  # m_t is a moment, not a count
        return "lowercase" if moment else _BY_LETTER[letter]
    if letter == "delta" and (name.sub or name.sup):
        return "greek vector"
    if capital and name.sub in ("t", "tm1", "tp1"):
        return "state"
    return "capital" if capital else "greek" if letter in SMALL_GREEK else "lowercase"


def is_constant(name: Name) -> bool:
    """Whether a scalar of this name is a setting rather than data."""
    if name.font or is_derivative(name):
        return False
    if len(name.base) > 1 and name.base != "ell":
        greek = name.base in SMALL_GREEK or name.base in ("Delta", "Gamma")
        return (greek and name.letter not in ("theta", "phi")) or fold_case(
            name.base
        ) in CONSTANT_WORDS - SMALL_GREEK
    labelled = bool(name.sub or name.accents) and name.base in ("m", "c", "k", "C", "K")
    return name.base in CONSTANT_LETTERS and not labelled


def is_parameter(name: Name) -> bool:
    return name.letter in PARAMETER_LETTERS or fold_case(name.base) in PARAMETER_WORDS
