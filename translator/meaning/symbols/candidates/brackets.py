"""A bracket after a name that holds positions, brought to the form of a subscript.

x[i] + I(i + m, j)   ->   x_{i} + I_{i + m, j}
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from translator.diagnostics import Span
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, Features, features
from translator.meaning.operators import is_known
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.mentions import POSITION_BRACKET
from translator.meaning.vocabulary.habits import is_counter, is_greek
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import binder_variables, is_expectation, reduction_of
from translator.meaning.vocabulary.surface import (
    Kind,
    Phrase,
    at,
    bottom_up,
    bracket,
    core,
    has,
    only,
    runs_within,
    scripts_of,
    sign,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Folding
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Sign, Word

CONTENTS = Topic("what {} has in brackets", Effect.TERMS)
POSITIONS, VALUES = "positions", "values"
_ARITHMETIC = ("+", "-", "times", "cdot", "*", ",", ":")


def subscript_brackets(
    equation: Equation, arrays: Container[Name], functions: Container[Name], choices: Choices
) -> None:
    """`arrays` and `functions` are what the options and declarations say."""
    items = list(equation.items())
    if equation.relations == ["sim"] and bracket(at(equation.members[1], 1), ("[",)):
        return  # the interval of U[a, b]
    opened = {item.open for item in items if type(item) is Group}
    if opened.isdisjoint(("(", "[")):
        return
    bound: set[Name] = set()
    fields: set[Name] = set()
    for item in items:
        if type(item) is Scripted and reduction_of(item, item) not in (None, Folding.MEAN, Folding.EACH):
            sure, possible = binder_variables(item.sub or ())
            bound.update(name for name in sure or possible if not name.font)
            is_record = len(sure) > 2 and bracket(at(item.sub or (), 0)) and sum(map(is_counter, sure)) < 2
            fields.update(sure if is_record else ())
    brackets = _Brackets(bound, fields, arrays, functions, choices)
    if "[" in opened:
        equation.rewrite(brackets.square)
        equation.ranges = [bottom_up(run, brackets.square) for run in equation.ranges]
    if indexed := brackets.round_ones(equation.members):
        equation.members[:] = [_with_subscripts(member, indexed) for member in equation.members]


def subscript_starts(equations: list[Equation]) -> None:
    r"""Once the bracket of `\alpha_t(j)` on a left side holds positions, so does that of `\alpha_1(j)`."""
    lefts = [(only(equation.members[0]), equation.members[0]) for equation in equations]
    subs = ((stem_of(item), scripts_of(item)[0]) for item, _ in lefts)
    arrays = {stem for stem, sub in subs if sub[1:] and bracket(sub[-1], (POSITION_BRACKET,))}
    for equation, (_, left) in zip(equations, lefts, strict=True):
        group = bracket(left[1]) if len(left) == 2 and scripts_of(left[0])[0] else None
        if group and stem_of(left[0]) in arrays and _is_arithmetic(group.body):
            equation.members[0] = _with_subscripts(left, {group.span})


def _is_uniform(item: Item) -> bool:
    return type(item) is Letter and item.text in LETTERS.uniform and item.font == "cal"


class _Call(NamedTuple):
    name: Name
    group: Group
    names: set[Name]  # those in the bracket


@dataclass
class _Brackets:
    bound: set[Name]
    fields: set[Name]  # of a record, such as (h, r, t)
    arrays: Container[Name]
    functions: Container[Name]
    choices: Choices

    def _ask(self, name: Name, group: Group, present: Features) -> bool:
        return self.choices.whether(CONTENTS.about(name.python), group.span, POSITIONS, VALUES, present)

    def square(self, run: Run) -> Run:
        result: list[Item] = []
        for item in run:
            group = bracket(item, ("[",))
            if result and group and not _is_uniform(result[-1]) and self._is_indexed(result[-1], group):
                result[-1] = subscripted(result[-1], item, group.body)
            else:
                result.append(item)
        return tuple(result)

    def _is_indexed(self, symbol: Item, group: Group) -> bool:
        name = plain_name(symbol)
        if name is None or name in self.functions or name.font == "bb":
            return False
        if not all(_is_arithmetic(unwrap(side)) for side in split(group.body, ("mod",))) or (
            bracket(only(group.body))
        ):
            return False
        if is_expectation(symbol, group) or is_known(word(symbol)):
            return False
        counted = all(map(self._is_position, split(group.body, (",",))))
        return self._ask(name, group, features("square_bracket", base=True, positions=counted))

    def _is_position(self, part: Run) -> bool:
        digits = part[1:] if sign(at(part, 0)) == "-" else part
        if whole_number(digits) is not None or has(part, (":",)):
            return True
        picked = plain_name(only(part))
        if (
            picked
            and picked.sub in LETTERS.sure_index
            and picked.base in LETTERS.picked_position
            and not picked.font
        ):
            return True
        names = filter(None, map(plain_name, unwrap(split(part, ("mod",))[0])))
        nested = any(type(at(scripts_of(item)[0], 0)) is Group for item in part)
        return nested or any(name in self.bound or name.is_just(LETTERS.bracket_position) for name in names)

    def round_ones(self, members: list[Run]) -> set[Span]:
        """The round brackets that hold positions. Once one does, so may others that take the same indices."""
        calls = [call for member in members for run in runs_within(member) for call in self._calls(run)]
        if not calls:
            return set()
        counted = [call for call in calls if self._is_counted(call)]
        stated = [call for call in calls if self._is_stated(call)]
        positions = {name for call in counted + stated for name in call.names}
        lettered = [call for call in calls if self._takes_indices(call, positions)]
        counted_names, stated_names, lettered_names = (
            {c.name for c in found} for found in (counted, stated, lettered)
        )
        indexed = set()
        pairs = (pair for member in members for run in runs_within(member) for pair in pairwise(run))
        conditional = {plain_name(a) for a, b in pairs if (group := bracket(b)) and has(group.body, ("mid",))}
        for call in (call for call in calls if call.name in counted_names | stated_names | lettered_names):
            present = features(
                "round_bracket",
                base=True,
                summed=call.name in counted_names,
                given=call.name in stated_names,
                conditional=call.name in conditional,
                of_record=not self.fields.isdisjoint(call.names) and call.name not in stated_names,
                beside_another=positions and call.name in lettered_names,
            )
            if self._ask(call.name, call.group, present):
                indexed.add(call.group.span)
        return indexed

    def _calls(self, run: Run) -> Iterator[_Call]:
        for symbol, following in pairwise(run):
            group = bracket(following)
            name = plain_name(symbol) if group and _is_arithmetic(group.body) else None
            if group is None or name is None or name in self.functions or reduction_of(symbol, following):
                continue
            if not (is_known(word(symbol)) or name.font == "cal" or name.letter in LETTERS.no_array):
                yield _Call(name, group, set(filter(None, map(plain_name, group.body))))

    def _is_counted(self, call: _Call) -> bool:
        """It holds a summed index, and nothing that is plainly data, as the x of `f(x, k)` is."""
        if not _is_list(call.group) or not any(map(is_counter, call.names & self.bound)):
            return False
        lone = (plain_name(only(part)) for part in split(call.group.body, (",",)))
        data = [n for n in lone if n and n not in self.bound and (n.font or n.base in LETTERS.data_argument)]
        # Among three or more positions, x may be a coordinate.
        return not data or (len(call.group.body) > 3 and not data[0].font and not is_greek(data[0]))

    def _is_stated(self, call: _Call) -> bool:
        plain = _is_list(call.group) and not any(name.font for name in call.names)
        return call.name in self.arrays and plain and not self.bound.isdisjoint(call.names)

    def _takes_indices(self, call: _Call, positions: set[Name]) -> bool:
        simple = _is_list(call.group) or any(map(is_counter, call.names & self.bound))
        indices = bool(call.names) and all(name in positions or is_counter(name) for name in call.names)
        return indices and simple and type(call.group.body[0]) is not Number


def _is_list(group: Group) -> bool:
    return len(group.body) == 1 or has(group.body, (",",))


def _is_arithmetic(run: Run) -> bool:
    return bool(run) and all(
        sign(item) in _ARITHMETIC or type(item) is Number or stem_of(item) for item in run
    )


def _with_subscripts(member: Run, indexed: set[Span]) -> Run:
    def change(run: Run) -> Run:
        result: list[Item] = []
        for item in run:
            group = bracket(item)
            if group and group.span in indexed and result and stem_of(result[-1]):
                result[-1] = subscripted(result[-1], item, tuple(map(_placeholder, group.body)))
            else:
                result.append(item)
        return tuple(result)

    return bottom_up(member, change)


def _placeholder(item: Item) -> Item:
    """In `out(N_i, C_j)` each of N_i and C_j is one index."""
    if type(item) is Scripted and type(item.base) is Letter and item.base.text.isupper() and not item.sup:
        return Word(item.span, label((item,)))
    return item


def subscripted(symbol: Item, brackets: Item, positions: Run) -> Item:
    span = symbol.span.to(brackets.span)
    if word(symbol) in LETTERS.axis_setting and type(symbol) is Word and whole_number(positions) is not None:
        return Phrase(
            span,
            f"{symbol.text}_{label(positions)}",
            (symbol, Group(span, "[", positions)),
            Kind.ENTRY,
            symbol.text,
        )
    sub, sup = scripts_of(symbol)
    sub = (*sub, Sign(span, ",")) if sub else ()
    indexed = Scripted(
        span, core(symbol), (*sub, Group(brackets.span, POSITION_BRACKET, positions)), sup or None
    )
    if type(brackets) is Scripted:
        return Scripted(span, Group(span, "", (indexed,)), brackets.sub, brackets.sup)
    return indexed
