"""Indexing written with brackets, `x[i]` and `I(i + m, j + n)`, brought to the form of a subscript."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from translator.meaning.statements.clauses import Equation
from translator.meaning.vocabulary.conventions import AXIS_SETTINGS, INDEX_LETTERS, SURE_INDICES
from translator.meaning.vocabulary.known import is_known
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import RELATIONS, candidates, is_expectation, reduction_of
from translator.meaning.vocabulary.surface import (
    Phrase,
    at,
    bottom_up,
    core,
    descend,
    has,
    rebuild,
    sign,
    split,
    whole_number,
    word,
)
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Sign, Word

_ARITHMETIC = ("+", "-", "times", "cdot", "*", ",", ":")


def subscript_brackets(equation: Equation, is_array: Callable[[Name], bool | None]) -> None:
    """`is_array` says what the options and declarations know about a name, or None."""
    items = [item for member in equation.members for item in descend(member)]
    if not any(type(item) is Group and item.open in ("(", "[") for item in items):
        return
    bound: set[Name] = set()
    for item in items:
        if type(item) is Scripted and item.sub and reduction_of(item, item) not in ("", "mean", "each"):
            sure, possible = candidates(item.sub)
            bound.update(name for name in sure or possible if not name.font)
    rewriter = _Rewriter(bound, is_array)
    equation.members[:] = [rewriter.square(member) for member in equation.members]
    for member in equation.members:
        bottom_up(member, rewriter.find_arrays)
    if rewriter.arrays:
        equation.members[:] = [bottom_up(member, rewriter.round) for member in equation.members]


class _Rewriter:
    def __init__(self, bound: set[Name], is_array: Callable[[Name], bool | None]) -> None:
        self.bound, self.is_array = bound, is_array
        self.counters = {name for name in bound if name.base in INDEX_LETTERS}
        self.arrays: set[Name] = set()
        self.positions: set[Name] = set()

    def square(self, run: Run) -> Run:
        result: list[Item] = []
        for item in run:
            item = rebuild(item, self.square)
            group = core(item)
            if result and type(group) is Group and group.open == "[" and self._is_indexed(result[-1], group):
                result[-1] = _subscripted(result[-1], item, group.body)
            else:
                result.append(item)
        return tuple(result)

    def _is_indexed(self, symbol: Item, group: Group) -> bool:
        stem = stem_of(symbol)
        if stem is None or is_expectation(symbol, group) or is_known(word(symbol)) or stem.font == "bb":
            return False
        if self.is_array(plain_name(symbol) or stem) is False or not _is_arithmetic(group.body):
            return False
        return all(self._is_position(part) for part in split(group.body, (",",)))

    def _is_position(self, part: Run) -> bool:
        if whole_number(part) is not None or has(part, (":",)):
            return True
        for item in part:
            name = plain_name(item)
            nested = type(item) is Scripted and type(at(item.sub or (), 0)) is Group
            picked = (
                name is not None
                and name.sub in SURE_INDICES
                and name.base in ("t", "y", "c", "a")
                and not name.font
            )
            if (
                nested
                or (picked and len(part) == 1)
                or (name and (name in self.bound or (name.stem == name and name.base in _POSITIONS)))
            ):
                return True
        return False

    def find_arrays(self, run: Run) -> Run:
        for symbol, group in self._calls(run):
            name = plain_name(symbol) or Name("")
            names = {plain_name(item) for item in group.body}
            lone = len(group.body) == 1 or has(group.body, (",",))
            counted = not self.counters.isdisjoint(names) and lone and _only_counters(group.body, self.bound)
            stated = self.is_array(name) and lone and all(n is None or not n.font for n in names)
            if counted or (stated and not self.bound.isdisjoint(names)):
                self.arrays.add(name)
                self.positions.update(n for n in names if n)
        return run

    def _calls(self, run: Run) -> list[tuple[Item, Group]]:
        calls = []
        for symbol, following in itertools.pairwise(run):
            group, name = core(following), plain_name(symbol)
            if (
                name is None
                or type(group) is not Group
                or group.open != "("
                or not _is_arithmetic(group.body)
            ):
                continue
            function = is_known(word(symbol)) or name.font == "cal" or name.letter in ("sigma", "Gamma", "N")
            if not function and self.is_array(name) is not False and not reduction_of(symbol, following):
                calls.append((symbol, group))
        return calls

    def round(self, run: Run) -> Run:
        """Once one call is an array, so are the others that take the same indices."""
        for _ in range(2):
            for symbol, group in self._calls(run):
                names = {name for item in group.body if (name := plain_name(item))}
                simple = (
                    has(group.body, (",",)) or len(group.body) == 1 or not self.counters.isdisjoint(names)
                )
                indices = all(n in self.positions or n.base in INDEX_LETTERS for n in names)
                if names and indices and simple and type(group.body[0]) is not Number:
                    self.arrays.add(plain_name(symbol) or Name(""))
        indexed = {id(group) for symbol, group in self._calls(run) if plain_name(symbol) in self.arrays}
        result: list[Item] = []
        for item in run:
            brackets = core(item)
            if id(brackets) in indexed and isinstance(brackets, Group):
                result[-1] = _subscripted(result[-1], item, tuple(map(_placeholder, brackets.body)))
            else:
                result.append(item)
        return tuple(result)


_POSITIONS = INDEX_LETTERS | {"y", "class", "idx", "index", "target", "label"}


def _only_counters(run: Run, bound: set[Name]) -> bool:
    """No argument is plainly data, as the x of `f(x, k)` is."""
    for part in split(run, (",",)):
        name = plain_name(part[0]) if len(part) == 1 else None
        if name and name not in bound and (name.font or name.base in ("x", "z", "s", "theta")):
            return len(run) > 3 and not name.font and name.base != "theta"
    return True


def _is_arithmetic(run: Run) -> bool:
    return (
        bool(run)
        and not has(run, RELATIONS)
        and all(sign(item) in _ARITHMETIC or type(item) is Number or stem_of(item) for item in run)
    )


def _placeholder(item: Item) -> Item:
    """In `out(N_i, C_j)` each of N_i and C_j is one index."""
    if type(item) is Scripted and type(item.base) is Letter and item.base.text.isupper() and not item.sup:
        return Word(item.span, label((item,)))
    return item


def _subscripted(symbol: Item, brackets: Item, positions: Run) -> Item:
    span = symbol.span.to(brackets.span)
    if word(symbol) in AXIS_SETTINGS and type(symbol) is Word and whole_number(positions) is not None:
        return Phrase(
            span,
            f"{symbol.text}_{label(positions)}",
            (symbol, Group(span, "[", positions)),
            f"entry {symbol.text}",
        )
    sub, sup = (symbol.sub or (), symbol.sup) if type(symbol) is Scripted else ((), None)
    sub = (*sub, Sign(span, ",")) if sub else ()
    indexed = Scripted(span, core(symbol), (*sub, Group(brackets.span, "index", positions)), sup)
    if type(brackets) is Scripted:
        return Scripted(span, Group(span, "", (indexed,)), brackets.sub, brackets.sup)
    return indexed
