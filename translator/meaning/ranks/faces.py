"""What a symbol's typeface and letter suggest about its rank."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from translator.meaning.choices.weights import FREE, LETTERS, WEIGHTS, features, weigh
from translator.meaning.ranks.looks import Look
from translator.meaning.ranks.rows import Line, Rule, rule_of
from translator.meaning.vocabulary.habits import is_capital, is_greek, is_word
from translator.meaning.vocabulary.kinds import MAX_RANK, ROW, kinds_of
from translator.meaning.vocabulary.names import HESSIAN, Name
from translator.meaning.vocabulary.surface import Kind, fold_case

_LISTED_RANKS = 4  # a line of the weights file prices a scalar, a vector, a matrix and three axes


class Face(NamedTuple):
    """`key` names its lines in the weights file."""

    key: str
    reason: str
    look: Look

    def line(self, indices: int) -> str:
        """The line that prices what so many indices leave of the symbol."""
        if indices > 2:
            return "face.element"
        own = f"face.{self.key}{('', '_once', '_twice')[indices]}"
        return own if f"{own}.0" in WEIGHTS else "face.twice"


BOLD_LOWERCASE = Face("bold_lowercase", "bold lowercase", Look.VECTOR)
DIRECTION = Face("bold_lowercase", "dotted with another direction", Look.VECTOR)
SCORED = Face("bold_capital", "a query, a key or a value under a softmax", Look.CAPITAL)
BOLD_CAPITAL = Face("bold_capital", "bold capital", Look.CAPITAL)
BOLD_WEIGHT = Face("bold_weight", "bold capital", Look.WEIGHT)
TENSOR = Face("tensor", "calligraphic or sans-serif capital", Look.CAPITAL)
SANS = Face("sans", TENSOR.reason, Look.CAPITAL)
LOSS = Face("loss", "a loss", Look.OTHER)
STATE = Face("state", "capital", Look.CAPITAL)
WEIGHT = Face("weight", "capital", Look.WEIGHT)
CAPITAL = Face("capital", "capital", Look.CAPITAL)
COVARIANCE = Face("covariance", "capital", Look.WEIGHT)
DATA_CAPITAL = Face("data_capital", "capital", Look.CAPITAL)
SIZE_CAPITAL = Face("size_capital", "a letter for sizes", Look.CONSTANT)
SIZE = Face("size", "a letter for sizes and counts", Look.CONSTANT)
VECTOR_LETTER = Face("vector_letter", "lowercase", Look.LOWER_VECTOR)
SMALL_LETTER = Face("lowercase", "lowercase", Look.LOWER)
GREEK = Face("greek", "Greek letter", Look.CONSTANT)
GREEK_VECTOR = Face("greek_vector", "Greek letter", Look.LOWER)
WORD = Face("word", "a word", Look.WORD)
CONSTANT_WORD = Face("constant_word", "a word for a constant", Look.CONSTANT)
DERIVATIVE = Face("derivative", "a derivative", Look.OTHER)
SECOND_DERIVATIVE = Face("capital", "a Hessian", Look.CAPITAL)

BOLD_CAPITALS = (BOLD_CAPITAL, BOLD_WEIGHT)

_BY_LETTER = {
    letter: face
    for letters, face in (
        (LETTERS.vector, VECTOR_LETTER),
        (LETTERS.count, SIZE),
        (LETTERS.count_capital, SIZE_CAPITAL),
        (LETTERS.layer_weight, WEIGHT),
        (LETTERS.covariance, COVARIANCE),
        (LETTERS.data_capital, DATA_CAPITAL),
        (LETTERS.greek_vector, GREEK_VECTOR),
        (LETTERS.greek_scalar, GREEK),
    )
    for letter in letters
}


@lru_cache
def face_of(name: Name) -> Face:
    if name.kind is Kind.DERIVATIVE:
        is_hessian = name.base.startswith(HESSIAN) and name.base.rpartition("_")[2] not in LETTERS.field
        return SECOND_DERIVATIVE if is_hessian else DERIVATIVE
    if name.kind is Kind.COUNT:
        return SIZE
    if is_word(name):
        return CONSTANT_WORD if fold_case(name.base) in LETTERS.constant_word else WORD
    if name.font == "bold" or "overrightarrow" in name.accents or "overleftarrow" in name.accents:
        return _bold_face(name)
    if name.font == "sans" and is_capital(name):
        return SANS
    if name.font == "cal" and is_capital(name):
        return LOSS if name.base in LETTERS.loss else TENSOR
    return _labelled_face(name) or _BY_LETTER.get(name.letter) or _plain_face(name)


def _bold_face(name: Name) -> Face:
    if not is_capital(name):
        return BOLD_LOWERCASE
    return BOLD_WEIGHT if _BY_LETTER.get(name.base) in (WEIGHT, COVARIANCE) else BOLD_CAPITAL


def _labelled_face(name: Name) -> Face | None:
    """Letters that a label turns into something else: m counts, but m_t is a moment and m_x a mean."""
    if name.base in LETTERS.statistic and name.sub in LETTERS.statistic_of:
        return GREEK
    if name.base in LETTERS.moment and (name.sub or name.accents):
        return SMALL_LETTER
    entry = len(name.sub.replace("_", "")) == 2 and LETTERS.sure_index.issuperset(name.sub.replace("_", ""))
    if entry and is_capital(name) and name.base not in LETTERS.layer_weight:
        return SMALL_LETTER
    return GREEK_VECTOR if name.base in LETTERS.error_term and (name.sub or name.sup) else None


def _plain_face(name: Name) -> Face:
    if is_capital(name):
        return STATE if name.sub in LETTERS.time_label else CAPITAL
    return GREEK if is_greek(name) else SMALL_LETTER


@cache
def prior(line: str, indices: int, halved: bool = False) -> Rule:
    """The price of each kind of array, by what is left of it after so many indices."""
    lines: list[Line] = []
    for left in range(MAX_RANK - 1 if halved else _LISTED_RANKS):
        for kind in kinds_of(left + indices):
            turned = features("rank", row=not indices, stacked_row=indices) if kind == ROW else FREE
            lines.append(((kind,), "", (f"{line}.{min(left, _LISTED_RANKS - 1)}", *turned)))
    full = rule_of(lines)
    if not halved:
        return full
    # Half a weight is no feature, so these are not fitted.
    costs = {row: weigh(present[:1]) // 2 + weigh(present[1:]) for row, present in full.features.items()}
    return Rule(costs, {}, full.readings)
