"""Arrays that share their letter with something else, and so keep their subscript in their name."""

from __future__ import annotations

from translator.meaning.symbols.survey import Survey
from translator.meaning.vocabulary.conventions import SIZE_LETTERS
from translator.meaning.vocabulary.names import Name


def find_namesakes(survey: Survey, sizes: set[Name]) -> dict[tuple[Name, int], Name]:
    r"""By name and number of indices: N_k beside a size N, or L_i beside `L = \sum_i L_i`."""
    found: dict[tuple[Name, int], Name] = {}
    defined: dict[tuple[Name, int], Name] = {}
    conflicts: list[list[tuple[Name, int]]] = []
    for scope in survey.scopes:
        heads = {id(head.symbol) for head in scope.heads}
        own, read = [], set()
        for mention in (*scope.left, *scope.right):
            chosen = survey.index_pieces(mention, scope)
            name, count = key = (mention.name(chosen), len(chosen))
            sized = name in sizes and name not in survey.keys | scope.indices and name.base in SIZE_LETTERS
            if count and sized and not name.font:
                found.setdefault(key, mention.name())
            if id(mention.item) in heads:
                own.append(key)
                defined.setdefault(key, mention.name())
            elif not any(mention is left for left in scope.left):
                read.add(key)
        # A definition that reads its own letter, but never with as many indices, is no update.
        conflicts += [
            [key, *(other for other in read if other[0] == key[0])] for key in own if key not in read
        ]
    for alike in (alike for alike in conflicts if len(alike) > 1):
        indexed = [key for key in alike if key[1] and key in defined]
        found.update((key, defined[key]) for key in indexed[:1])
    return found
