"""What a text raises, and on what: the evidence for the questions about superscripts."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from translator.meaning.choices.weights import LETTERS
from translator.meaning.symbols.mentions import Mention, Piece, Place
from translator.meaning.symbols.occurrences import EquationFacts, Occurrences
from translator.meaning.vocabulary.habits import is_greek
from translator.meaning.vocabulary.names import SQUARED, Name, stem_of
from translator.meaning.vocabulary.surface import at, bracket, has, sign, whole_number
from translator.syntax.tree import Group, Root, Run


class RaisedUse(NamedTuple):
    """One raised piece. `chosen` are the pieces of its mention that are indices."""

    mention: Mention
    position: int
    chosen: set[int]
    eq: EquationFacts

    @property
    def piece(self) -> Piece:
        return self.mention.pieces[self.position]

    @property
    def base(self) -> Name:
        return self.mention.name(self.chosen | {self.position})


class Raising:
    def __init__(self, text: Occurrences) -> None:
        self.text = text

    def is_known(self, name: Name) -> bool:
        """Whether it is a quantity in its own right."""
        return (
            name in self.text.operands or name in self.text.stated.keys or name in self.text.stated.declared
        )

    def is_beside_zero(self, mention: Mention) -> bool:
        return bool(mention.name().sub) and mention.name()._replace(sup="0") in self.text.written

    def is_common(self, letter: Name) -> bool:
        """It is raised on three letters or more, as the number of a layer is."""
        return self._count_bases(letter) > 2

    def _count_bases(self, letter: Name) -> int:
        return len({name.stem for name in self.text.written if name.sup == letter.base})

    def is_numbered(self, mention: Mention) -> bool:
        """`W^2` beside `W^1` is the second of several."""
        first = mention.name()._replace(sup="1")
        has_first = first in self.text.written or first._replace(sub="") in self.text.written
        return has_first or self._numbers_a_layer(mention) or self._is_one_of_a_pyramid(mention.stem)

    def _is_one_of_a_pyramid(self, stem: Name) -> bool:
        r"""`\|F^3 - F^4\|` or `Up(F^4) + F^3`, with no plain F."""
        if stem.base not in LETTERS.feature_map or stem in self.text.written:
            return False
        levels = [mention for mention in self.text.mentions if mention.stem == stem]
        handled = self.text.passed | self.in_distances
        is_handled = any(id(level.item) in handled for level in levels)
        return is_handled and len(_raised_numbers(levels)) > 1

    def _numbers_a_layer(self, mention: Mention) -> bool:
        """The W^3 and the h^2 of `h^3 = f(W^3 h^2)`."""
        return any(
            number == layer or (own, number) == (stem, layer - 1)
            for stem, layer in self._layers
            for own, number in _raised_numbers([mention])
        )

    @cached_property
    def _layers(self) -> set[tuple[Name, int]]:
        """Each left side with a raised number, if its letter has the number before that too."""
        heads = _raised_numbers(self.text.heads)
        anywhere = _raised_numbers(self.text.mentions) if heads else set()
        return {(stem, number) for stem, number in heads if (stem, number - 1) in anywhere}

    @cached_property
    def on_left(self) -> set[Name]:
        return {
            name for mention in self.text.heads for piece in mention.at(Place.RAISED) for name in piece.names
        }

    @cached_property
    def on_arrays(self) -> set[Name]:
        """The letters that are raised on arrays, or on a θ that never stands bare."""
        found: set[Name] = set()
        for mention in self.text.mentions:
            names = {name for piece in mention.at(Place.RAISED) for name in piece.names}
            if looks_like_array(mention.stem):
                found |= names
            elif mention.stem.letter in LETTERS.greek_vector and mention.stem not in self.text.written:
                found |= {n for n in names if n.base not in LETTERS.usual_power and self._count_bases(n) > 1}
        return found

    @cached_property
    def in_distances(self) -> set[int]:
        r"""Both sides of each `\|a - b\|`."""
        bodies = (group.body for item in self.text.items if (group := bracket(item, ("||",))))
        return {id(side) for body in bodies if len(body) == 3 and sign(body[1]) == "-" for side in body[::2]}

    @cached_property
    def called(self) -> set[Name]:
        """The names before a bracket, unless that is a complement such as `(1 - p)`."""
        pairs = self.text.neighbours
        weights = (item for item, after in pairs if (group := bracket(after)) and _is_complement(group.body))
        return self.text.called - {mention.name() for mention in map(self.text.mention, weights) if mention}

    @cached_property
    def on_functions(self) -> set[str]:
        return {name.sup for name in self.called - self.text.values if name.sub}

    @cached_property
    def raised_alone(self) -> set[Name | None]:
        return {piece.variable for mention in self.text.mentions for piece in mention.at(Place.RAISED)}

    @cached_property
    def by_stem(self) -> dict[Name, list[Name]]:
        found = defaultdict(list)
        for name in self.text.written:
            found[name.stem].append(name)
        return found

    @cached_property
    def variances(self) -> set[Name]:
        r"""`\sigma^2` is one symbol if it is named, or only in `\sqrt{\sigma^2 + \epsilon}` or a head."""
        text = self.text
        found = {
            n._replace(sup=n.sup.removesuffix(SQUARED).rstrip("_"))
            for n in text.named
            if n.sup.endswith(SQUARED)
        }
        squares = [m for m in text.mentions if m.stem.letter in LETTERS.deviation and m.name().sup == SQUARED]
        if squares:
            bodies = [
                item.body for item in text.items if isinstance(item, Root | Group) and _is_smoothed(item.body)
            ]
            bodies += [head.arguments.body for eq in text.equations for head in eq.heads if head.arguments]
            inside = {id(item) for body in bodies for item in body}
            roots = {mention.name()._replace(sup="") for mention in squares if id(mention.item) in inside}
            found |= roots - text.written - text.named
        return found


def _is_complement(body: Run) -> bool:
    return whole_number(body[:1]) == 1 and sign(at(body, 1)) == "-"


def _raised_numbers(mentions: list[Mention]) -> set[tuple[Name, int]]:
    pieces = ((mention.stem, piece) for mention in mentions for piece in mention.at(Place.RAISED))
    return {(stem, number) for stem, piece in pieces if (number := whole_number(piece.run))}


def _is_smoothed(run: Run) -> bool:
    stems = filter(None, map(stem_of, run))
    return len(run) == 3 and has(run, ("+",)) and any(stem.letter in LETTERS.smoothing for stem in stems)


def looks_like_array(stem: Name) -> bool:
    return stem.font == "bold" or stem.base in LETTERS.weight or stem.base[:1].isupper()


def looks_like_scalar(stem: Name) -> bool:
    return is_greek(stem) and not stem.font and stem.letter not in LETTERS.greek_vector
