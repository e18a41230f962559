"""A subscript in brackets: a place in the sorted array, or a plain position.

x_{(1)}   ->   the smallest element of x;      x_{[1]}   ->   the largest
"""

from __future__ import annotations

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.symbols.occurrences import Occurrences
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.surface import has, only, scripts_of, show
from translator.syntax.tree import Group, Item

ORDER = Topic("the brackets in {}", Effect.TERMS)
ASCENDING, DESCENDING, PLAIN = "a place from the smallest", "a place from the largest", "a plain position"


def ranking_bracket(item: Item) -> str:
    """The bracket that is a symbol's whole subscript, if there is one."""
    group = only(scripts_of(item)[0])
    return (
        group.open
        if type(group) is Group and group.open in ("(", "[") and not has(group.body, (",",))
        else ""
    )


def order_of(text: Occurrences, choices: Choices, item: Item) -> str:
    """For a symbol that has one position."""
    opening, stem = ranking_bracket(item), stem_of(item)
    if (
        not opening
        or stem is None
        or any(head.stem == stem and ranking_bracket(head.item) for head in text.heads)
    ):
        return PLAIN
    array = bool(stem.font) or stem.base in LETTERS.weight
    answers = {
        PLAIN: features("order", array=array),
        ASCENDING: features("order", round=opening == "("),
        DESCENDING: features("order", square=opening == "["),
    }
    return choices.ask(ORDER.about(show((item,))), item.span, answers)
