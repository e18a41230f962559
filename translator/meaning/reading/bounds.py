"""What stands under and over a sum: bounds, sets and conditions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.meaning.reading.conditions import read_condition, read_membership, set_range
from translator.meaning.vocabulary.names import Name, label, plain_name
from translator.meaning.vocabulary.notation import (
    RELATIONS,
    range_parts,
    variables_in,
)
from translator.meaning.vocabulary.surface import (
    at,
    extent,
    has,
    sign,
    split,
    whole_number,
)
from translator.meaning.vocabulary.terms import Index, Num, Op, Ref, Term
from translator.syntax.tree import Run

if TYPE_CHECKING:
    from translator.meaning.reading.reader import Reader


def read_ranges(reader: Reader, indices: dict[Name, Index], sub: Run, sup: Run) -> list[Term]:
    """Set the indices' bounds and groups, and return what is left as conditions."""
    conditions: list[Term] = []
    waiting: list[Name] = []
    for part in range_parts(sub):
        sides = split(part, RELATIONS)
        relations = [sign(item) for item in part if sign(item) in RELATIONS]
        named = [name for name in variables_in(sides[0]) if name in indices]
        if whole_number(part) is not None:
            for index in indices.values():
                _set_bounds(reader, index, part, ())
        elif not relations:
            waiting += named
        elif relations[0] == "sim" or (relations == ["in"] and not _counts(named, indices)):
            _over_set(indices, waiting + named or list(indices), sides[1])
        elif relations == ["in"]:
            conditions += _in_set(
                reader, [indices[name] for name in waiting + named], sides[1], bool(named[1:])
            )
            waiting = []
        elif relations == ["="] and named:
            ends = set_range(sides[1]) if has(sides[1], ("dots", ":")) else (sides[1], ())
            _check_steps(sides[1])
            for name in waiting + named:
                _set_bounds(reader, indices[name], *(ends or (sides[1], ())))
            waiting = []
        elif relations == ["="] and any(index.sampled for index in indices.values()) and len(sides[1]) > 1:
            help = 'define it after the formula, with "where"'
            raise error("not-supported", "cannot define a variable under an expectation", extent(part), help)
        elif _are_bounds(indices, sides, relations):
            conditions += _inequalities(reader, indices, sides, relations)
        else:
            conditions.append(read_condition(reader, part, extent(part)))
    highs = split(sup, (",",))
    for number, index in enumerate(indices.values() if sup else ()):
        high = highs[number] if len(highs) == len(indices) else sup
        _set_bounds(reader, index, (), split(high, ("=",))[-1])
    return conditions


def _counts(names: list[Name], indices: dict[Name, Index]) -> bool:
    return bool(names) and not any(indices[name].sampled for name in names)


def _over_set(indices: dict[Name, Index], names: list[Name], members: Run) -> None:
    for name in names:
        if name in indices:
            indices[name].group = plain_name(members[0]) if len(members) == 1 else Name(label(members))


def _check_steps(run: Run) -> None:
    numbers = [whole_number(part) for part in split(run, (",", "dots"))[:2]]
    first, second = [*numbers, None][:2]
    if first is not None and second not in (None, first + 1) and sign(at(run, 1)) == ",":
        raise error("not-supported", "this range does not count in steps of 1", extent(run))


def _set_bounds(reader: Reader, index: Index, low: Run, high: Run) -> None:
    if low:
        unbounded = sign(low[-1]) == "infty"
        index.low = None if unbounded else reader.expression(low, index.span)
    if high and sign(high[-1]) != "infty":
        index.high = reader.expression(high, index.span)


def _in_set(reader: Reader, indices: list[Index], members: Run, jointly: bool) -> list[Term]:
    span = extent(members, indices[0].span)
    if ends := set_range(members):
        for index in indices:
            index.low = Num(span, 1)
            _set_bounds(reader, index, *ends)
        return []
    name = plain_name(members[0]) if len(members) == 1 else None
    if name and not jointly and not reader.lexicon.resolve(members[0], reader.scope).positions:
        lexicon = reader.lexicon
        rivals = {other for other in lexicon.survey.sets if other != name}
        if name not in lexicon.survey.keys and not (rivals and _is_subset(reader, members)):
            for index in indices:
                index.group = name
            return []
    groups = [indices] if jointly else [[index] for index in indices]
    return [read_membership(reader, [Ref(span, index.name) for index in group], members) for group in groups]


def _is_subset(reader: Reader, members: Run) -> bool:
    """Several sets are whole axes, unless two of them turn out to run over one."""
    question = f"the sets {', '.join(sorted(name.python for name in reader.lexicon.survey.sets))}"
    costs = {"whole axes": 0, "boolean masks": 25}
    return reader.readings.ask(question, costs, extent(members), retry=True) == "boolean masks"


def _variable(side: Run, indices: dict[Name, Index]) -> list[Index]:
    names = variables_in(side) if len(side) == 1 else []
    return [indices[name] for name in names if name in indices]


def _are_bounds(indices: dict[Name, Index], sides: list[Run], relations: list[str]) -> bool:
    ordered = all(relation in ("<", "<=") for relation in relations) or relations in ([">"], [">="])
    return ordered and any(_variable(side, indices) for side in sides)


def _inequalities(
    reader: Reader, indices: dict[Name, Index], sides: list[Run], relations: list[str]
) -> list[Term]:
    r"""`1 \le i < j \le n`: the ends bound every index, and the rest are conditions."""
    if relations[0] in (">", ">="):
        sides, relations = sides[::-1], [relations[0].replace(">", "<")]
    span = extent(sides[0] + sides[-1])
    inside = [index for side in sides for index in _variable(side, indices)]
    conditions: list[Term] = []
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        below, above = _variable(left, indices), _variable(right, indices)
        strict = relation == "<"
        if above and not below and left is sides[0] and above[0].low is None:
            for index in inside:
                index.low = _shifted(reader.expression(left, span), strict)
        elif below and not above and right is sides[-1] and below[0].high is None:
            for index in inside if sign(right[-1] if right else None) != "infty" else ():
                index.high = _shifted(reader.expression(right, span), -strict)
        else:
            operands = (reader.expression(left, span), reader.expression(right, span))
            conditions.append(Op(span, "apply", operands, "lt" if strict else "le"))
    return conditions


def _shifted(term: Term, by: int) -> Term:
    return Op(term.span, "add", (term, Num(term.span, by))) if by else term
