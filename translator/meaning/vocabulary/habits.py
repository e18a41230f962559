"""What a name alone suggests. These are habits of authors, and the letters are in the weights file."""

from __future__ import annotations

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import Kind, fold_case


def is_greek(name: Name) -> bool:
    """A small Greek letter."""
    return name.base in LETTERS.small_greek


def is_capital(name: Name) -> bool:
    return (len(name.base) == 1 and name.base.isupper()) or name.base in LETTERS.capital_greek


def is_divergence(name: Name) -> bool:
    """`KL`, or `D_{KL}`."""
    return name.base in LETTERS.divergence or name.sub in LETTERS.divergence


def is_word(name: Name) -> bool:
    return len(name.base) > 1 and name.base not in LETTERS.named


def is_counter(name: Name) -> bool:
    return name.base in LETTERS.index


def is_constant(name: Name) -> bool:
    """Whether a scalar of this name is a setting rather than data."""
    if name.font or name.kind is Kind.DERIVATIVE:
        return False
    if is_word(name):
        return fold_case(name.base) in LETTERS.constant_word
    labelled = bool(name.sub or name.accents) and name.base in LETTERS.data_if_labelled
    return name.letter in LETTERS.constant and not labelled


def is_parameter(name: Name) -> bool:
    return name.letter in LETTERS.parameter or fold_case(name.base) in LETTERS.parameter_word


def is_model(name: Name) -> bool:
    r"""`p_\theta`."""
    return name.sub in LETTERS.model_label


def this_step(name: Name) -> Name:
    """One name for `h_t`, `h_{t-1}` and `h_{t+1}`."""
    sub, sup = (text[:1] if text in LETTERS.time_label else text for text in (name.sub, name.sup))
    detail = name.detail if name.kind is Kind.DERIVATIVE else ""
    return name._replace(sub=sub, sup=sup, version=0, detail=detail)


def earlier_step(name: Name) -> list[Name]:
    """The names that `name` is the next step of."""
    name = name.original
    return [
        *(name._replace(sub=sub) for sub in _label_before(name.sub)),
        *(name._replace(sup=sup) for sup in _label_before(name.sup)),
    ]


def _label_before(text: str) -> list[str]:
    if text.endswith("p1"):
        return [text.removesuffix("p1")]
    last = text.rsplit("_", 1)[-1]
    if len(last) == 1 or last in LETTERS.index:
        return [f"{text}m1"]
    return [text.removesuffix("new") + "old"] if text.endswith("new") else []
