"""The rewrites that spell out what an equation abbreviates, before any symbol is known."""

from __future__ import annotations

from translator.meaning.choices.questions import Choices
from translator.meaning.statements.chained import write_out_chains
from translator.meaning.statements.clauses import Equation
from translator.meaning.statements.divergences import estimate_divergences
from translator.meaning.statements.listings import write_out_listings
from translator.meaning.statements.neighbours import write_out_neighbours
from translator.meaning.statements.quantifiers import quantifier_of, write_out_quantifiers
from translator.meaning.statements.sets import write_out_sets
from translator.meaning.symbols.shorthands import write_out_shorthands
from translator.meaning.symbols.tensors import write_out_contractions
from translator.meaning.symbols.weighted import write_out_weights
from translator.meaning.vocabulary.surface import whole_number
from translator.syntax.tree import Item, Scripted


def write_out(equations: list[Equation], choices: Choices, in_box: bool) -> None:
    if not in_box:
        write_out_sets(equations)
    if not any(_may_have_index(item) for equation in equations for item in equation.items()):
        return
    write_out_quantifiers(equations)
    write_out_neighbours(equations)
    write_out_listings(equations)
    estimate_divergences(equations, choices)
    write_out_chains(equations)
    if not in_box:
        write_out_weights(equations, choices)
        write_out_contractions(equations, choices)
        write_out_shorthands(equations)


def _may_have_index(item: Item) -> bool:
    """A quantifier, or a script other than a whole power."""
    if type(item) is Scripted:
        return bool(item.sub) or whole_number(item.sup or ()) is None
    return bool(quantifier_of(item))
