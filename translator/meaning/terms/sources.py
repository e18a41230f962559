r"""Which input holds a letter's samples. Those from two distributions are two inputs.

\mathbb{E}_p[f(x)] - \mathbb{E}_q[f(x)]   ->   x and x_q
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from translator.meaning.terms.binders import EVERY_INPUT
from translator.meaning.vocabulary.definitions import Definition
from translator.meaning.vocabulary.names import Name, join_labels
from translator.meaning.vocabulary.terms import Fold, Folding, FunctionCall, Index, Ref, Term, parts


class Sources:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._first: dict[tuple[Name, bool], Name] = {}
        self._also_free = {name for definition in definitions for name in _drawn_and_free(definition)}

    def stack(self, name: Name, over: Index) -> Name:
        source = over.group
        if source is None:
            return name
        first = self._first.setdefault((name, over.sampled == (EVERY_INPUT,)), source)
        if first == source and name not in self._also_free:
            return name
        return name._replace(sub=join_labels((name.sub, source.python)))


def _drawn_and_free(definition: Definition) -> set[Name]:
    r"""The a of `Q(s, a) - \mathbb{E}_{a \sim \pi}[Q(s, a)]`."""
    means = (term for term in definition.terms if type(term) is Fold and term.reduction is Folding.MEAN)
    drawn = {name for fold in means for index in fold.indices for name in index.sampled}
    return drawn and drawn.intersection(_passed_outside_folds(definition.body))


def _passed_outside_folds(term: Term) -> Iterator[Name]:
    pending = [term]
    while pending:
        term = pending.pop()
        if type(term) is FunctionCall:
            yield from (arg.name for arg in term.args if type(arg) is Ref)
        if type(term) is not Fold:
            pending += parts(term)
