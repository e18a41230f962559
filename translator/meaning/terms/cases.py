"""A value in cases: its rows, their conditions, and what holds otherwise."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from translator.diagnostics import Span, error
from translator.meaning.terms.conditions import read_condition
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import OPERATORS, RELATIONS
from translator.meaning.vocabulary.surface import at, extent, fold_case, has, show, sign, spell, split, word
from translator.meaning.vocabulary.terms import Num, Term, apply
from translator.syntax.tree import Run, Sign, Table, Word

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

_OTHERWISE = ("otherwise", "else", "ow", "o.w.", "o/w", "elsewhere", "others", "otherwise.")
# In other languages, these are only known at the start of a case's condition.
_FOREIGN_IF = ("si", "se", "wenn", "falls", "если", "如果", "若")
_FOREIGN_OTHERWISE = ("sinon", "sonst", "altrimenti", "enotrocaso", "иначе", "否则", "其他")
_LEADS = (",", ".", ";", ":", "if", "for", "where", "forall")
_CONDITIONS = ("if", "for", "otherwise", ",")  # what may part a value from its condition
_OPENS_CONDITION = RELATIONS | set(_CONDITIONS)
_OPPOSITE = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "=": "!=", "!=": "=", "in": "notin", "notin": "in"}


def read_cases(reader: Reader, table: Table) -> Term:
    rows = [_branch(row, table.span) for row in _with_continued_rows(table.rows)]
    if not rows:
        raise error("malformed", "there are no cases", table.span)
    if any(not condition for _, condition in rows[:-1]):
        raise error("not-supported", "only the last case can go without a condition", table.span)
    result: Term = Num(table.span, math.nan)
    if not rows[-1][1] or (len(rows) == 2 and _are_opposite(rows[0][1], rows[1][1])):
        result = _value(reader, rows.pop()[0], table.span)
    else:
        reader.choices.note("where no case applies, the result is NaN")
    for value, condition in reversed(rows):
        test = read_condition(reader, condition, table.span, of_case=True)
        result = apply(table.span, "where", test, _value(reader, value, table.span), result)
    return result


def _value(reader: Reader, run: Run, span: Span) -> Term:
    """Of a chain, the last member."""
    members = split(run, ("=",))
    if len(members) > 1 and all(members) and (len(members[0]) > 1 or not stem_of(members[0][0])):
        reader.choices.note(f"computed as {show(members[-1])}")
        return reader.expression(members[-1], span)
    return reader.expression(run, span)


def _with_continued_rows(rows: tuple[tuple[Run, ...], ...]) -> list[tuple[Run, ...]]:
    """A long value may leave its condition, or its last terms, for the next row."""
    joined: list[tuple[Run, ...]] = []
    for row in rows:
        above = joined[-1] if joined else ()
        is_open = bool(above) and not any(above[1:]) and not has(above[0], _CONDITIONS)
        if is_open and (not row[0] or sign(row[0][0]) in OPERATORS):
            joined[-1] = (above[0] + row[0], *row[1:])
        elif is_open and len(row) == 1 and has(split(row[0], _CONDITIONS)[0] or row[0][:1], _OPENS_CONDITION):
            joined[-1] = (above[0], *row)
        else:
            joined.append(row)
    return joined


def _branch(row: tuple[Run, ...], span: Span) -> tuple[Run, Run]:
    """A case's value and its condition, which is empty for "otherwise"."""
    cells = [cell for cell in row if _trim(cell)] or [()]
    value, condition = cells[0], tuple(item for cell in cells[1:] for item in cell)
    inline = split(value, _CONDITIONS)[0]
    value, condition = inline, value[len(inline) :] + condition
    said = [item.text for item in condition if isinstance(item, Word | Sign)]
    first = word(at(_trim(condition), 0)).replace(" ", "")
    if first in _FOREIGN_OTHERWISE or any(fold_case(text).strip(",") in _OTHERWISE for text in said):
        return _trim(value), ()
    condition = _trim(condition)[1:] if first in _FOREIGN_IF else condition
    if not _trim(condition):
        raise error(
            "not-supported", "this case has no condition", extent(value, span), r"add \text{otherwise}"
        )
    return _trim(value), _trim(condition)


def _trim(run: Run) -> Run:
    while run and (sign(run[0]) in _LEADS or word(run[0]) == "when"):
        run = run[1:]
    while run and sign(run[-1]) in _LEADS:
        run = run[:-1]
    return run


def _are_opposite(first: Run, second: Run) -> bool:
    sides = [[spell(side) for side in split(run, RELATIONS)] for run in (first, second)]
    signs = [[sign(item) for item in run if sign(item) in RELATIONS] for run in (first, second)]
    return sides[0] == sides[1] and len(signs[0]) == 1 and [_OPPOSITE.get(signs[0][0])] == signs[1]
