"""What is known of the letters in one equation."""

from __future__ import annotations

from dataclasses import dataclass, field

from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.heads import (
    Head,
)
from translator.meaning.symbols.mentions import Mention, Piece
from translator.meaning.vocabulary.conventions import (
    INDEX_LETTERS,
    SURE_INDICES,
)
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.surface import sign, unwrap
from translator.syntax.tree import Fraction, Group, Item, Scripted


@dataclass(eq=False)
class Scope:
    """One equation's facts. `indices` are the letters that count as indices in it."""

    equation: Equation
    target: int | None
    heads: list[Head] = field(default_factory=list)
    left: list[Mention] = field(default_factory=list)
    right: list[Mention] = field(default_factory=list)
    bound: set[Name] = field(default_factory=set)
    samples: set[Name] = field(default_factory=set)
    in_bounds: set[Name] = field(default_factory=set)
    values: set[Name] = field(default_factory=set)
    indices: set[Name] = field(default_factory=set)
    free: list[Name] = field(default_factory=list)  # the names in the left side's scripts, in order


def is_class_label(name: Name | None) -> bool:
    return name is not None and name.base == "y" and not name.font and name.sub in SURE_INDICES


def letters_in(piece: Piece) -> list[Name]:
    """The names in a piece that stand at its top level."""
    inner = [item for item in unwrap(piece.run) for item in (item.body if type(item) is Group else (item,))]
    names = [plain_name(item) for item in inner if not is_compound(item)]
    return [
        name for name in names if name and not name.font and (len(name.base) == 1 or _is_long(name, piece))
    ]


def _is_long(name: Name, piece: Piece) -> bool:
    return name.base in ("ell", "tau") or piece.place == "bracket"


def is_compound(item: Item) -> bool:
    if type(item) is Scripted:
        return bool(item.sub) or not all(sign(mark) == "prime" for mark in item.sup or ())
    return isinstance(item, Group | Fraction)


def may_count(name: Name, scope: Scope, on_left: bool = True) -> bool:
    return name.base in INDEX_LETTERS or name in scope.indices or (on_left and name in scope.free)
