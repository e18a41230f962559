"""A name before a bracket: a call, or a product."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.meaning.statements.derivatives import is_derivative
from translator.meaning.symbols.heads import ARGUMENT_SEPARATORS
from translator.meaning.vocabulary.conventions import (
    CONSTANT_WORDS,
    FUNCTION_LETTERS,
    MODEL_LABELS,
    SMALL_GREEK,
    WEIGHT_LETTERS,
)
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, MULTIPLICATIVE, RELATIONS
from translator.meaning.vocabulary.surface import fold_case, has
from translator.syntax.tree import Fraction, Group, Letter, Number, Run, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.symbols.lexicon import Lexicon

_GREEK_MATRICES = ("Sigma", "Lambda", "Theta", "Omega", "Delta")


def is_function(lexicon: Lexicon, name: Name, group: Group, raised: bool) -> bool:
    """Whether `name(...)` is a call rather than a product. `raised` says that the bracket has a power."""
    body = group.body
    if name in lexicon.evidence.functions or lexicon.function_name(name, group) in lexicon.heads:
        return name not in lexicon.evidence.arrays or name in lexicon.evidence.functions
    if name in lexicon.evidence.arrays or name in lexicon.values or not body:
        return False
    if has(body, (*ARGUMENT_SEPARATORS, *RELATIONS)) or (name.detail == "∂" and name.base.startswith("grad")):
        return True
    only = stem_of(body[0]) if len(body) == 1 else None
    lone = not is_derivative(only) if only else len(body) == 1 and type(body[0]) is Number
    if name in lexicon.operands and name != Name("sigma") and not (lone and name.letter in FUNCTION_LETTERS):
        return False
    if (
        name.base in SMALL_GREEK
        and (name.sub or raised)
        and name.sub not in MODEL_LABELS
        and _is_complement(body)
    ):
        return False
    if name in lexicon.survey.applied and not name.font:
        return True
    if name.letter in FUNCTION_LETTERS or name.font in ("cal", "bb") or name.sub in MODEL_LABELS or lone:
        return True
    if len(name.base) > 1 and name.base not in SMALL_GREEK and not name.base[0].isupper():
        return fold_case(name.base) not in CONSTANT_WORDS and _ask_call(
            lexicon, name, group, 15 + 25 * (not has(body, ADDITIVE))
        )
    if len(name.base) > 1 and name.base not in SMALL_GREEK and name.base not in _GREEK_MATRICES:
        return True
    if name.base in SMALL_GREEK and not name.font:
        weights = stem_of(body[0])
        layer = (
            weights is not None and weights.base == "W" and (name.base == "delta" or not has(body, ADDITIVE))
        )
        needless = not raised and all(stem_of(item) for item in body) and not is_derivative(weights or name)
        return (layer or needless) and len(body) > 1 and _ask_call(lexicon, name, group, 15)
    nested = len(body) == 2 and type(body[1]) is Group and type(body[0]) in (Letter, Word, Scripted)
    needless = not raised and not has(body, ADDITIVE | MULTIPLICATIVE) and type(body[0]) is not Fraction
    if name.base in WEIGHT_LETTERS or name.font == "bold":
        return False
    if nested or (needless and name.base.islower()):
        return _ask_call(lexicon, name, group, 40 if nested else 15)
    return name.base == "h" and _ask_call(lexicon, name, group, 10)


def _ask_call(lexicon: Lexicon, name: Name, group: Group, margin: int) -> bool:
    question = f"the bracket after {name.python}"
    return lexicon.readings.ask(question, {"a call": 0, "a product": margin}, group.span) == "a call"


def _is_complement(run: Run) -> bool:
    """`1 - p`."""
    return type(run[0]) is Number and has(run, ADDITIVE)
