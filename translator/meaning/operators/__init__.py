"""One entry for each operator: its spellings, its rank rows and its elaboration."""

from __future__ import annotations

from translator.ir.functions import BY_SPELLING
from translator.meaning.operators import (
    arithmetic,
    calculus,
    calls,
    folds,
    indexing,
    joins,
    lifting,
    matrices,
    order,
    powers,
    products,
    reductions,
    sequences,
    windows,
)
from translator.meaning.operators.entry import Operator, TermKey
from translator.meaning.vocabulary.terms import Builtin, Term

_FILES = (
    arithmetic,
    products,
    powers,
    matrices,
    reductions,
    joins,
    indexing,
    folds,
    calls,
    windows,
    lifting,
    sequences,
    calculus,
    order,
)
ENTRIES: dict[TermKey, Operator] = {key: entry for file in _FILES for key, entry in file.ENTRIES.items()}
SPELLINGS = {
    name: spelling
    for entry in ENTRIES.values()
    for names, spelling in entry.spellings.items()
    for name in names.split()
}


def entry_of(term: Term) -> Operator:
    return ENTRIES[term.function if type(term) is Builtin else type(term)]


def is_known(spelling: str) -> bool:
    """Whether a word names a function, of whole arrays or of their elements."""
    return spelling in SPELLINGS or spelling in BY_SPELLING
