r"""One letter for two tables: that of the users, and that of the items.

\mu + b_u + b_i + q_i^\top p_u   ->   the arrays b_u and b_i
"""

from __future__ import annotations

from collections import defaultdict

from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.symbols.candidates.indices import Indices
from translator.meaning.symbols.mentions import Mention
from translator.meaning.vocabulary.names import Name

PARTIES = Topic("{} of a user and of an item", Effect.TERMS)


def _has_party(names: set[Name]) -> bool:
    return any(name.base in LETTERS.user | LETTERS.item for name in names)


def parties_of(indices: Indices) -> dict[Mention, str]:
    """The mentions whose index also tells which array is meant, with its letter."""
    equations = indices.text.equations
    if not {name.base for eq in equations for name in eq.indices} >= LETTERS.user | LETTERS.item:
        return {}
    sides: dict[Name, dict[Mention, str]] = defaultdict(dict)
    is_joint = False
    for eq in equations:
        for mention in (mention for mention in eq.right if mention.stem.font != "cal"):
            variables = (
                mention.pieces[place].variable for place in sorted(indices.index_pieces(mention, eq))
            )
            match [variable.base if variable else "" for variable in variables]:
                case [letter] if letter in LETTERS.user | LETTERS.item:
                    sides[mention.stem][mention] = letter
                case [first, second]:
                    is_joint |= first in LETTERS.user and second in LETTERS.item
    shared = {
        stem: uses
        for stem, uses in sides.items()
        if len(set(uses.values())) > 1 and stem.base in LETTERS.party_array
    }
    present = features(
        "twin",
        party=True,
        two_sides=is_joint or len(sides) > len(shared),
        neighbours=any(_has_party(eq.in_bounds) and _has_party(eq.bound - eq.in_bounds) for eq in equations),
    )
    parties: dict[Mention, str] = {}
    for stem, uses in shared.items():
        span = next(iter(uses)).item.span
        if indices.choices.whether(PARTIES.about(stem.python), span, "two arrays", "one array", present):
            parties |= uses
    return parties
