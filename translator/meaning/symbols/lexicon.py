"""What each written symbol is: its name, its indices, its power, and whether it is a function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from translator.meaning.symbols.heads import Head, argument_items, overload
from translator.meaning.symbols.mentions import Mention, Piece
from translator.meaning.symbols.namesakes import find_namesakes
from translator.meaning.symbols.scopes import Scope, is_class_label
from translator.meaning.symbols.superscripts import find_variances, is_numbered, is_weight, raised_reading
from translator.meaning.symbols.survey import Survey
from translator.meaning.vocabulary.conventions import (
    SMALL_GREEK,
)
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import uses
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import descend, has, sign, whole_number
from translator.syntax.tree import Group, Item, Run, Scripted


class Resolved(NamedTuple):
    """`look` is the name as written, where that is another spelling of the array `name`."""

    name: Name
    look: Name
    positions: list[Piece]
    exponent: Run
    transposed: bool


@dataclass
class Evidence:
    """What the options and declarations say, by name with every script as a label."""

    arrays: set[Name]
    functions: set[Name]
    sizes: set[Name]


class Lexicon:
    def __init__(self, survey: Survey, evidence: Evidence, readings: Readings) -> None:
        self.survey, self.evidence, self.readings = survey, evidence, readings
        self.conditions_used: list[Run] = []  # those after an equation that a sum took up
        # Other names for an array: a set of samples, or its elements' letter.
        self.stacks: dict[Name, Name] = {}
        self.spellings: dict[Name, tuple[Mention, set[int]]] = {}
        self._resolved: dict[tuple[int, int], tuple[Item, Resolved]] = {}
        groups = [head.arguments for scope in survey.scopes for head in scope.heads if head.arguments]
        self._arguments = {
            name for group in groups for item in argument_items(group) if (name := plain_name(item))
        }
        self.named = survey.keys | survey.defined | evidence.arrays | evidence.sizes
        self._whole = survey.bare | evidence.arrays | survey.keys
        self._sizes = evidence.sizes | {name for scope in survey.scopes for name in scope.in_bounds}
        self.operands = {name for scope in survey.scopes for name in scope.values | scope.in_bounds}
        self.raised_on_left = {
            name for scope in survey.scopes for head in scope.heads for name in self._raised(head)
        }
        self.carriers: Counter[Name] = Counter(
            name
            for _, name in {
                (mention.stem, name)
                for mention in survey.mentions.values()
                for piece in mention.pieces
                if piece.place == "raised" and is_weight(mention.stem)
                for name in piece.names
            }
        )
        self.variances = find_variances(self)
        self._bold_indices = {
            mention.name(chosen): len(chosen)
            for scope in survey.scopes
            for mention in (*scope.left, *scope.right)
            if mention.stem.font == "bold" and (chosen := survey.index_pieces(mention, scope))
        }
        self._namesakes = find_namesakes(survey, self._sizes)
        self.heads: dict[Name, Head] = {}
        self.head_scopes: dict[Name, Scope] = {}
        self.values: set[Name] = set()
        for scope in survey.scopes:
            for head in scope.heads:
                name = self.resolve(head.symbol, scope, defining=True).name
                if head.arguments:
                    self.heads[self.function_name(name, head.arguments)] = head
                    self.head_scopes[self.function_name(name, head.arguments)] = scope
                else:
                    self.values.add(name)

    def _raised(self, head: Head) -> list[Name]:
        mention = self.survey.mention(head.symbol)
        pieces = mention.pieces if mention else []
        return [name for piece in pieces if piece.place == "raised" for name in piece.names]

    def averaged(self, name: Name, scope: Scope) -> Resolved | None:
        r"""The x of an undefined `\bar{x}` that stands beside it."""
        if name.accents[-1:] != ("bar",) or name in self.named or name.base in SMALL_GREEK:
            return None
        wanted = name._replace(accents=name.accents[:-1])
        for mention in scope.right:
            if mention.stem == wanted.stem:
                found = self.resolve(mention.item, scope)
                if found.look == wanted and (found.positions or (wanted.base.islower() and not wanted.sub)):
                    return found
        return None

    def function_name(self, name: Name, arguments: Group) -> Name:
        return name if name in self.evidence.functions else overload(name, arguments)

    def resolve(self, item: Item, scope: Scope, defining: bool = False) -> Resolved:
        cached = self._resolved.get((id(item), id(scope)))
        if cached:
            return cached[1]
        mention = self.survey.mention(item)
        assert mention is not None
        chosen = self.survey.index_pieces(mention, scope)
        dropped: set[int] = set()
        exponent, transposed = mention.exponent, mention.transposed
        for position, piece in enumerate(mention.pieces):
            undecided = position not in chosen and piece.place in ("sub", "paren")
            if undecided and self._is_fixed_position(mention, position, chosen, defining):
                chosen.add(position)
        for position, piece in enumerate(mention.pieces):
            if piece.place == "raised":
                reading = raised_reading(self, mention, position, chosen, scope, defining)
                transposed |= reading == "a transpose"
                if reading == "an index":
                    chosen.add(position)
                elif reading != "a label":
                    dropped.add(position)
                    exponent = piece.run if reading == "a power" else exponent
        look = mention.name(chosen | dropped)
        look = look._replace(sup="2") if look.sup == "sq" and is_numbered(self, mention) else look
        positions = [mention.pieces[position] for position in sorted(chosen)]
        name = self._array(look, len(positions)) if positions else self._in_bold(look, item)
        resolved = Resolved(
            name,
            look if positions and (look, len(positions)) not in self._namesakes else name,
            positions,
            exponent,
            transposed,
        )
        self.spellings.setdefault(resolved.name, (mention, chosen | dropped))
        if resolved.look != name:
            self.stacks.setdefault(resolved.look, name)
        self._resolved[id(item), id(scope)] = (item, resolved)
        return resolved

    def _in_bold(self, name: Name, item: Item) -> Name:
        r"""Authors drop the bold here and there: `|\Sigma|` beside `\boldsymbol{\Sigma}^{-1}`."""
        bold = name._replace(font="bold")
        if name.font or bold not in self.survey.bare or name in self.named or name in self.survey.called:
            return name
        if name in self._sizes or (len(name.base) == 1 and name.base not in "ABSUVWXxw"):
            return name
        costs = {"the bold one": 0, "another symbol": 15}
        return (
            bold
            if self.readings.ask(f"the plain {name.python}", costs, item.span) == "the bold one"
            else name
        )

    def family_axes(self, name: Name) -> int:
        """How many indices a symbol has, if it keeps its bold face and is never whole."""
        mentions = [found for _, found in self._resolved.values() if found.name == name]
        sample = any(piece.place != "sub" for found in mentions for piece in found.positions)
        kept = all(found.look == name for found in mentions) and (
            sample or (name.font == "bold" and name.base.islower())
        )
        return min((len(found.positions) for found in mentions), default=0) if kept else 0

    def free_on_left(self, scope: Scope, taken: Container[Name]) -> list[Name]:
        """The free indices of a left side, beyond those that its name has `taken`."""
        right = [member for number, member in enumerate(scope.equation.members) if number != scope.target]
        free = [name for name in scope.free if name in scope.indices and name not in taken]
        return [
            name
            for name in free
            if any(uses(member, {name}) for member in right) and self._is_axis(name, scope)
        ]

    def _is_axis(self, index: Name, scope: Scope) -> bool:
        """The c of `p(w_c) = u_c / Z` more likely picks one word than lists them all."""
        carriers = {m.stem.base for m in scope.left if any(index in piece.names for piece in m.pieces)}
        if index.base in "ijkn" or not scope.heads or carriers != {"w"}:
            return True
        costs = {"an argument": 0, "an axis of the result": 10}
        return self.readings.ask(f"the index {index.python}", costs, scope.equation.span) != "an argument"

    def is_indexed(self, name: Name) -> bool:
        return any(found.name == name and found.positions for _, found in self._resolved.values())

    def _array(self, name: Name, indices: int) -> Name:
        r"""`x_i` is an element of `\mathbf{x}`, and `w_{ij}` one of `\mathbf{W}`."""
        if (name, indices) in self._namesakes:
            return self._namesakes[name, indices]
        if name.font or name in self._whole:
            return name
        twins = [name._replace(font="bold")]
        if 0 < self._bold_indices.get(twins[0], 0) < indices:
            return twins[0]  # x_{ij} is an element of a bold x_i
        if len(name.base) == 1 or name.base in SMALL_GREEK:
            capital = name._replace(base=name.base.capitalize())
            twins += [capital._replace(font="bold"), capital] if indices > 1 else []
        return next((twin for twin in twins if twin in self._whole and twin not in self._sizes), name)

    def _is_fixed_position(self, mention: Mention, position: int, chosen: set[int], defining: bool) -> bool:
        """`x_1`, `x_N` or `X_{i,:}`, where the slot is an axis."""
        piece = mention.pieces[position]
        if has(piece.run, (":",)) or (len(piece.run) == 1 and sign(piece.run[0]) in ("cdot", "*")):
            others = [p for p in mention.pieces if p is not piece and p.place == "sub"]
            array = mention.name({position}) in self._whole or mention.slot(position) in self.survey.slots
            array = array and has(piece.run, (":",))
            return (
                (len(piece.run) == 1 and bool(others))
                or bool(chosen)
                or (array and mention.name() not in self.named)
            )
        if defining or mention.name(chosen) in self.named or mention.name() in self._arguments:
            return False
        if is_class_label(piece.variable):
            return True
        number = whole_number(piece.run)
        sampled = piece.variable is not None and any(piece.variable in s.samples for s in self.survey.scopes)
        if sampled and piece.variable and piece.variable.base in ("t", "k", "i"):
            drawn = any(mention.name() in scope.samples for scope in self.survey.scopes)
            return not drawn and (mention.stem.base in SMALL_GREEK or mention.name({position}) in self.named)
        stripped = mention.name(chosen | {position})
        if mention.slot(position) not in self.survey.slots:
            return number is not None and number < 10 and self._picks_element(mention, position, chosen)
        if number == 0:
            return stripped in self.survey.keys or self._starts_at_zero()
        return number is not None or (bool(piece.names) and piece.names <= self._sizes)

    def _picks_element(self, mention: Mention, position: int, chosen: set[int]) -> bool:
        """Whether a digit is a position, where no index ever takes its place."""
        survey, array = self.survey, mention.name(chosen | {position})
        if array in survey.keys and array not in survey.bare:
            return True
        if mention.pieces[position].place != "sub":
            return False
        bold = array._replace(font="bold")
        digits = [whole_number(piece.run) is not None for piece in mention.pieces if piece.place == "sub"]
        signs = (
            not array.font and bold in self._whole and bold not in survey.defined,  # x_1 of a bold x
            len(digits) > 1 and all(digits) and mention.stem in self._whole - survey.defined,  # A_{12} of A
            bool(chosen) and (array in self._whole or position > min(chosen)),  # x_{i,1}
        )
        return any(signs)

    def _starts_at_zero(self) -> bool:
        for scope in self.survey.scopes:
            for run in scope.equation.members:
                for item in descend(run):
                    sub = item.sub or () if type(item) is Scripted else ()
                    if len(sub) == 3 and sign(sub[1]) == "=" and whole_number(sub[2:]) == 0:
                        return True
        return False
