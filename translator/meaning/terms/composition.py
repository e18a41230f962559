"""A function that is called keeps the reading that it has alone.

LN(x) is of a vector, and MultiHead(Q, K, V) of matrices   ->   in LN(X + MultiHead(X, X, X)), LN takes rows
"""

from __future__ import annotations

from collections.abc import Callable

from translator.meaning.ranks.verdict import Ranked
from translator.meaning.terms.expansion import Expander
from translator.meaning.vocabulary.definitions import Assignment, Definition
from translator.meaning.vocabulary.kinds import SCALAR, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import walk


def ranks_to_keep(
    expander: Expander, assignments: list[Assignment], rank: Callable[[list[Assignment]], Ranked | None]
) -> dict[Definition, dict[Name, int]]:
    """The ranks of the called functions' parameters; none if the calls have those ranks anyway."""
    alone: dict[Definition, dict[Name, int]] = {}
    for callee in dict.fromkeys(callee for callee, _, _ in expander.arguments):
        own = Expander(expander.schedule).assignments([callee])
        ranked = rank(own)
        pointwise = ranked is None or all(map(ranked.is_pointwise, walk(*own[-1].bodies))) or own[-1].indices
        if ranked and not pointwise:
            alone[callee] = {name: rank_of(ranked.symbols.get(name, SCALAR)) for name in callee.arguments}
    arrays = [
        (alone[callee][name], term)
        for callee, name, term in expander.arguments
        if alone.get(callee, {}).get(name)
    ]
    together = rank(assignments) if arrays else None
    if not arrays or (
        together and all(rank_of(together.terms.get(term, wanted)) == wanted for wanted, term in arrays)
    ):
        return {}
    return alone
