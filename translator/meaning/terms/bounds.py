r"""What stands under and over a sum: bounds, sets and conditions.

\sum_{1 \le i < j \le n}   ->   i and j from 1 to n, on the condition i < j
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.statements.declarations import steps_by_one
from translator.meaning.terms.conditions import (
    PARITY,
    read_condition,
    read_membership,
    set_range,
    stride_error,
)
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, label, plain_name, position_of, stem_of
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    RELATIONS,
    SET_OPERATORS,
    densities_in,
    is_described,
    named_before_condition,
    names_in,
    range_parts,
    set_builder,
    tested_index,
    variables_in,
    with_modulus_opened,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    is_letter,
    last_of,
    only,
    scripts_of,
    show,
    sign,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Add, Evaluated, Index, Num, Ref, Term, apply
from translator.syntax.tree import Item, Run, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

STACK = Topic("the values of {}", Effect.NUMBERS)
SETS = Topic("the sets {}", Effect.TERMS)
EPITHET = Topic("the word {}", Effect.NUMBERS)
_WRITE_A_TEST = r"write it with a relation, such as m_i = 1 or i \in S"


@dataclass
class Bounds:
    """An index while its range is being read."""

    span: Span
    name: Name
    low: Term | None = None
    high: Term | None = None
    sampled: tuple[Name, ...] = ()
    group: Name | None = None
    endless: bool = False
    two_sided: bool = False

    def index(self) -> Index:
        return Index(
            self.span, self.name, self.low, self.high, self.sampled, self.group, self.endless, self.two_sided
        )

    def read(self, reader: Reader, low: Run, high: Run) -> None:
        if low:
            self.two_sided = sign(low[-1]) == "infty"
            self.low = None if self.two_sided else reader.expression(low, self.span)
        if high:
            self.endless = sign(high[-1]) == "infty"
            self.high = self.high if self.endless else reader.expression(high, self.span)


def read_ranges(
    reader: Reader, ranges: dict[Name, Bounds], sub: Run, sup: Run, *, is_average: bool = False
) -> list[Term]:
    """Set the bounds and groups, and return what is left as conditions.

    Under an average, a part without a relation names the distribution.
    """
    if named_before_condition(sub) and not sup and not _are_sampled(ranges):
        return [read_condition(reader, sub[2:], extent(sub))]
    conditions: list[Term] = []
    waiting: list[Bounds] = []  # the i of `i, j = 1`
    for part in range_parts(sub):
        named = [ranges[name] for name in variables_in(split(part, RELATIONS)[0]) if name in ranges]
        if whole_number(part) is not None:
            for bounds in ranges.values():
                bounds.read(reader, part, ())
        elif has(part, RELATIONS):
            conditions += _read_part(reader, ranges, part, waiting, named)
            waiting = []
        elif densities_in(part) and _are_sampled(ranges) and part == sub:
            for bounds in ranges.values():
                bounds.group = Name(label(part[:1]) if len(part) == 2 else "independent")
        elif is_average and word(part[-1]) not in PARITY:
            waiting += named
        elif test := _bare_condition(reader, part, is_alone=part == sub):
            conditions.append(read_condition(reader, test, extent(part)))
        else:
            waiting += named
    highs = split(sup, (",",))
    for number, bounds in enumerate(ranges.values() if sup else ()):
        high = highs[number] if len(highs) == len(ranges) else sup
        bounds.read(reader, (), split(high, ("=",))[-1])
    return conditions


def _bare_condition(reader: Reader, part: Run, is_alone: bool) -> Run:
    r"""A part with no relation that does more than name variables: `i \text{ even}` or `\neg c_i`."""
    first, variables = part[0], variables_in(part)
    if not part[1:] and not is_alone and _is_idle_name(reader, first):
        raise error("not-supported", f"cannot test the condition {show(part)}", first.span, _WRITE_A_TEST)
    if type(first) is Word and len(variables) == 1:
        if word(first) in PARITY:
            return part[::-1]
        if word(first) not in LETTERS.counted_thing and not word(first).endswith(tuple(LETTERS.plural)):
            reader.choices.assume(EPITHET.about(first.text), first.span, "what is counted, not a condition")
        return ()
    return part if is_described(part) or not (variables or has(part, ("dots",))) else ()


def _is_idle_name(reader: Reader, item: Item) -> bool:
    """A word or an element that stands nowhere else."""
    is_name = type(item) is Word or bool(stem_of(item) and scripts_of(item)[0])
    stems = (stem_of(other) for other in reader.eq.equation.items() if type(other) is not Scripted)
    return is_name and sum(other == stem_of(item) for other in stems) <= 1


def _read_part(
    reader: Reader, ranges: dict[Name, Bounds], part: Run, waiting: list[Bounds], named: list[Bounds]
) -> list[Term]:
    sides, relations = split(part, RELATIONS), [sign(item) for item in part if sign(item) in RELATIONS]
    counts = bool(named) and not any(bounds.sampled for bounds in named)
    if tested_index(part) in ranges:
        return [read_condition(reader, part, extent(part))]
    built = set_builder(sides[1][0]) if relations == ["in"] and len(sides[1]) == 1 else None
    if built and not counts and len(sampled := variables_in(sides[0])) == 1:
        return [_filter(reader, sampled[0], *built)]
    is_subset = relations == ["in"] and not named and _only_selects(reader, waiting, sides[0])
    if relations == ["in"] and not counts and (is_subset or _is_one_of_several(reader, sides[1])):
        members = waiting + named or list(ranges.values())[:1]  # x in C_k, or x_i in C_k
        positions = [position_of(bounds.sampled[0]) if bounds.sampled else bounds.name for bounds in members]
        return [
            read_membership(reader, [Ref(extent(part), name)], sides[1]) for name in dict.fromkeys(positions)
        ]
    if relations[0] == "sim" or (relations == ["in"] and not counts):
        is_picked = relations == ["in"] and bracket(at(sides[1], 1)) and not _are_sampled(ranges)
        if is_picked or has(unwrap(sides[1]), SET_OPERATORS):
            reader.choices.assume(
                STACK.about(show(sides[0])), extent(part), f"the members of {show(sides[1])}, stacked"
            )
        elif relations == ["in"] and (owner := _owner(reader, sides[1])):
            reader.choices.assume(STACK.about(show(sides[0])), extent(part), f"the same for every {owner}")
        for bounds in waiting + named or ranges.values():
            bounds.group = plain_name(only(sides[1])) or Name(label(sides[1]))
        return []
    if relations == ["in"]:
        return _in_set(reader, waiting + named, sides[1], jointly=len(named) > 1)
    if (
        relations == ["="]
        and has(with_modulus_opened(sides[1]), ("mod",))
        and whole_number(sides[1][:1]) is not None
    ):
        return [read_condition(reader, part, extent(part))]
    if relations == ["="] and named:
        for bounds in waiting + named:
            bounds.read(reader, *_ends(sides[1]))
        return []
    if relations == ["="] and _are_sampled(ranges) and len(sides[1]) > 1:
        help = 'define it after the formula, with "where"'
        raise error("not-supported", "cannot define a variable under an expectation", extent(part), help)
    ordered = all(relation in ("<", "<=") for relation in relations) or relations in ([">"], [">="])
    if ordered and any(_variable(side, ranges) for side in sides):
        return _inequalities(reader, ranges, sides, relations)
    return [read_condition(reader, part, extent(part))]


def _only_selects(reader: Reader, listed: list[Bounds], element: Run) -> bool:
    r"""The y of `\sum_{i : y_i \in S} x_i` stands nowhere else, so S cannot be the whole axis."""
    item, indices = only(element), {bounds.name for bounds in listed}
    if (
        item is None
        or plain_name(only(scripts_of(item)[0])) not in indices
        or is_letter(core(item), LETTERS.node)
    ):
        return False
    return sum(mention.stem == stem_of(item) for mention in reader.eq.mentions) == 1


def _is_one_of_several(reader: Reader, run: Run) -> bool:
    """Whether the set changes with an index or a sample, so that it cannot be a whole axis."""
    if not run or stem_of(run[0]) is None or (len(run) > 1 and not bracket(only(run[1:]))):
        return False
    running = reader.eq.indices | reader.drawn
    passed = (names_in(run[1:]) & running) or plain_name(run[0]) in reader.eq.bound
    return bool(passed or reader.lexicon.resolve(run[0], reader.eq).positions)


def _are_sampled(ranges: dict[Name, Bounds]) -> bool:
    return any(bounds.sampled for bounds in ranges.values())


def _owner(reader: Reader, run: Run) -> str:
    """The sample d that labels the set `W_d`."""
    label_letters = names_in(scripts_of(only(run))[0])
    owners = label_letters & reader.drawn
    return min(owners).python if owners else ""


def _filter(reader: Reader, sample: Name, variable: Name, conditions: Run) -> Term:
    r"""Of `\{C \in S : r(C) < 1\}`, the samples are the members of S."""
    span, (first, *_) = extent(conditions), split(conditions, ("and",))
    tests = conditions[len(first) + 1 :] if sign(at(first, 1)) == "in" else conditions
    test = read_condition(reader, tests, span)
    return test if variable == sample else Evaluated(span, (test, Ref(span, sample)), (variable,))


def _ends(values: Run) -> tuple[Run, Run]:
    """Of `1`, `1, 2, 3` or `1, ..., n`."""
    listed = split(values, (",",))
    numbers = [whole_number(part) for part in listed]
    has_stride = len(split(values, (":",))) > 2
    if has_stride or any(a is not None and b is not None and b != a + 1 for a, b in pairwise(numbers)):
        raise stride_error(extent(values))
    if len(listed) > 1 and None not in numbers:
        return listed[0], listed[-1]
    return (set_range(values) if has(values, ("dots", ":")) else None) or (values, ())


def _in_set(reader: Reader, members: list[Bounds], run: Run, jointly: bool) -> list[Term]:
    span, braces = extent(run, members[0].span), bracket(only(run), ("{",))
    numbers = [whole_number(part) for part in split(braces.body, (",",))] if braces else []
    counted = len(numbers) > 1 and all(a is not None and b == a + 1 for a, b in pairwise(numbers))
    if braces and set_builder(braces):
        return [read_membership(reader, [Ref(span, bounds.name)], run) for bounds in members]
    if braces and not steps_by_one(braces.body):
        raise stride_error(span)
    if ends := _ends(braces.body) if braces and counted else set_range(run):
        for bounds in members:
            bounds.low = Num(span, 1)
            bounds.read(reader, *ends)
        return []
    labels = [plain_name(only(part)) for part in split(braces.body, (",",))] if braces else []
    if len(labels) > 1 and all(name and _is_only_listed(reader, name) for name in labels):
        for bounds in members:  # the coordinates x, y, w and h, in this order
            bounds.low, bounds.high = Num(span, 1), Num(span, len(labels))
        return []
    name = plain_name(only(run))
    if name and not jointly and _is_whole_axis(reader, name, run[0]):
        for bounds in members:
            bounds.group = name
        return []
    groups = [members] if jointly else [[bounds] for bounds in members]
    return [read_membership(reader, [Ref(span, bounds.name) for bounds in group], run) for group in groups]


def _is_only_listed(reader: Reader, name: Name) -> bool:
    return not is_counter(name) and len([m for m in reader.eq.mentions if m.name() == name]) == 1


def _is_whole_axis(reader: Reader, name: Name, item: Item) -> bool:
    """Sets are whole axes, unless one is keyed or two of them turn out to run over one axis."""
    lexicon = reader.lexicon
    if lexicon.resolve(item, reader.eq).positions or name in lexicon.stated.keys:
        return False
    if name in reader.eq.bound or name in lexicon.text.complemented:
        return False
    question = SETS.about(", ".join(sorted(other.python for other in lexicon.text.sets | {name})))
    present = features("sets", base=True, alone=lexicon.text.sets <= {name})
    return reader.choices.whether(question, item.span, "whole axes", "boolean masks", present)


def _variable(side: Run, ranges: dict[Name, Bounds]) -> Bounds | None:
    names = variables_in(side) if len(side) == 1 else []
    return next((ranges[name] for name in names if name in ranges and not ranges[name].sampled), None)


def _inequalities(
    reader: Reader, ranges: dict[Name, Bounds], sides: list[Run], relations: list[str]
) -> list[Term]:
    """The ends bound every index, and the rest are conditions."""
    if relations[0] in (">", ">="):
        sides, relations = sides[::-1], [relations[0].replace(">", "<")]
    span = extent(sides[0] + sides[-1])
    inside = [bounds for side in sides if (bounds := _variable(side, ranges))]
    conditions: list[Term] = []
    for bounds in inside:
        bounds.endless = sign(last_of(sides[-1])) == "infty" or (
            len(sides) == 2 and whole_number(sides[0]) is not None
        )
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        below, above = _variable(left, ranges), _variable(right, ranges)
        gap = 1 if relation == "<" else 0
        if above and not below and left is sides[0] and above.low is None:
            for bounds in inside:
                bounds.low = _shifted(reader.expression(left, span), gap)
        elif below and not above and right is sides[-1] and below.high is None:
            for bounds in inside if sign(last_of(right)) != "infty" else ():
                bounds.high = _shifted(reader.expression(right, span), -gap)
        else:
            conditions.append(apply(span, COMPARISONS[relation], *reader.each((left, right), span)))
    return conditions


def _shifted(term: Term, by: int) -> Term:
    return Add(term.span, (term, Num(term.span, by))) if by else term
