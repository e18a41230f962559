"""What the rank solver settles."""

from __future__ import annotations

from dataclasses import dataclass

from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Term


@dataclass
class Ranked:
    """The answers of the rank solver."""

    terms: dict[Term, int]
    symbols: dict[Name, int]
    readings: dict[Term, str]
    pointwise_calls: set[Term]
