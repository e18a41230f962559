"""What a name means at a place where definitions are written out."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Index, Term


class Passed(NamedTuple):
    term: Term
    seen: Environment
    user: Definition
    callee: Definition | None = None  # unless it is only a position
    site: int = 0


class Sample(NamedTuple):
    over: Index


Environment: TypeAlias = dict[Name, "Index | Passed | Sample"]
