r"""`\ldots` between like terms: find the pattern, and write it as a sum, a product or a list over an index."""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.notation import RELATIONS, SEPARATORS
from translator.meaning.surface import (
    LEAVES,
    at,
    bottom_up,
    extent,
    has,
    rebuild,
    runs_in,
    sign,
    spell,
    whole_number,
)
from translator.meaning.surface import split as split_at
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Sign, Table

# The operator on both sides of the dots, what it becomes, and the signs that end its operands.
_OUTER = RELATIONS | SEPARATORS | {"parallel", "mid"}
_FORMS = {
    "+": ("sum", _OUTER | {"-"}),
    **dict.fromkeys(("cdot", "times", "*"), ("prod", _OUTER | {"+", "-"})),
    "odot": ("bigodot", _OUTER | {"+", "-"}),
    **dict.fromkeys((",", ";", "parallel", "oplus"), ("each", _OUTER)),
}
_PLACEHOLDER = "k#"  # no typed letter can clash with it
_MAX_FACTORS = 6


def continue_patterns(run: Run) -> Run:
    return bottom_up(run, _rewrite)


def _rewrite(run: Run) -> Run:
    run = tuple(_in_table(item) if type(item) is Table and item.kind == "matrix" else item for item in run)
    position = 0
    while position < len(run):
        if sign(run[position]) == "dots" and (found := _around(run, position)):
            start, end, items = found
            run = (*run[:start], *items, *run[end:])
            position = start
        position += 1
    return run


def _in_table(table: Table) -> Item:
    """A single row or column with dots is a list."""
    cells = runs_in(table)
    if not any(has(cell, ("dots",)) for cell in cells) or (len(table.rows) > 1 and len(table.rows[0]) > 1):
        return table
    listed = _rewrite(tuple(item for cell in cells for item in (*cell, Sign(table.span, ",")))[:-1])
    entries = tuple(split_at(listed, (",",)))
    return replace(table, rows=(entries,) if len(table.rows) == 1 else tuple((entry,) for entry in entries))


def _around(run: Run, dots: int) -> tuple[int, int, Run] | None:
    before, after = sign(at(run, dots - 1)).strip("!"), sign(at(run, dots + 1))
    if not before and not after:
        return _juxtaposed(run, dots)
    operator = before or after
    if operator not in _FORMS or (before and after and before != after):
        return None
    reduction, stops = _FORMS[operator]
    stops = stops | {operator, "dots"}
    first_end, last_start = dots - bool(before), dots + 1 + bool(after)
    start, end = _reach(run, first_end, -1, stops), _reach(run, last_start, 1, stops)
    first, last = run[start:first_end], run[last_start:end]
    pattern = _Pattern.between(first, last)
    if pattern is None or (operator == "+" and sign(at(run, start - 1)) == "-"):
        return None
    while sign(at(run, start - 1)) == operator:
        earlier = _reach(run, start - 1, -1, stops)
        if (operator == "+" and sign(at(run, earlier - 1)) == "-") or not pattern.absorb(
            run[earlier : start - 1]
        ):
            break
        start = earlier
    while sign(at(run, end)) == operator:
        later = _reach(run, end + 1, 1, stops)
        if not pattern.extend(run[end + 1 : later]):
            break
        end = later
    return start, end, pattern.written(reduction, extent(run[start:end]))


def _reach(run: Run, position: int, step: int, stops: frozenset[str]) -> int:
    while (item := at(run, position + min(step, 0))) is not None and sign(item) not in stops:
        position += step
    return position


def _juxtaposed(run: Run, dots: int) -> tuple[int, int, Run] | None:
    for width in range(1, min(_MAX_FACTORS, dots) + 1):
        start, end = dots - width, dots + 1 + width
        if pattern := _Pattern.between(run[start:dots], run[dots + 1 : end]):
            while start >= width and pattern.absorb(run[start - width : start]):
                start -= width
            while pattern.extend(run[end : end + width]):
                end += width
            return start, end, pattern.written("prod", extent(run[start:end]))
    return None


class _Pattern:
    """A term with a placeholder, and the values that it takes in the first and last terms."""

    def __init__(self, body: Run, low: Run, high: Run) -> None:
        self.body, self.low, self.high = body, low, high

    @staticmethod
    def between(first: Run, last: Run) -> _Pattern | None:
        differences: list[tuple[Run, Run]] = []
        body = _generalise(first, last, differences, script=False) if first and last else None
        if body is None or len({(spell(a), spell(b)) for a, b in differences}) != 1:
            return None
        return _Pattern(body, *differences[0])

    def absorb(self, earlier: Run) -> bool:
        value = self._value_in(earlier)
        if value is not None:
            self._check_step(value, self.low, earlier)
            self.low = value
        return value is not None

    def extend(self, later: Run) -> bool:
        value = self._value_in(later)
        if value is None or _split_offset(value)[0] != _split_offset(self.high)[0]:
            return False
        self._check_step(self.high, value, later)
        self.high = value
        return True

    def _value_in(self, term: Run) -> Run | None:
        other = _Pattern.between(term, self.body)
        return other.low if other and spell(other.high) == _PLACEHOLDER else None

    def _check_step(self, before: Run, after: Run, term: Run) -> None:
        (base, offset), (next_base, next_offset) = _split_offset(before), _split_offset(after)
        if base != next_base or abs(next_offset - offset) != 1:
            raise _unclear(extent(term))

    def written(self, reduction: str, span: Span) -> Run:
        (base, offset), (last_base, last_offset) = _split_offset(self.low), _split_offset(self.high)
        descends = offset > last_offset if base == last_base else bool(base) and not last_base
        low, high = (self.high, self.low) if descends else (self.low, self.high)
        if descends and reduction != "sum":
            reduction += "_reversed"
        lower = (Letter(span, _PLACEHOLDER), Sign(span, "="), *low)
        items = (Scripted(span, Sign(span, reduction), lower, high), Group(span, "", self.body))
        return items if reduction.startswith("each") else (Group(span, "", items),)


def _unclear(span: Span) -> TranslationError:
    return error(
        "not-supported", "the terms around the dots do not count in steps of 1", span, r"write it with \sum"
    )


def _split_offset(run: Run) -> tuple[str, int]:
    """`n - 1` as ("n", -1)."""
    number = whole_number(run[-1:])
    if number is not None and (len(run) == 1 or sign(run[-2]) in ("+", "-")):
        return spell(run[:-2]), -number if sign(at(run, len(run) - 2)) == "-" else number
    return spell(run), 0


def _generalise(first: Run, last: Run, differences: list[tuple[Run, Run]], script: bool) -> Run | None:
    if spell(first) == spell(last):
        return first
    if script and has(first, (",",)):
        lefts, rights = split_at(first, (",",)), split_at(last, (",",))
        if len(lefts) != len(rights):
            return None
        pieces = [_generalise(a, b, differences, True) for a, b in zip(lefts, rights, strict=True)]
        comma = Sign(extent(first), ",")
        return None if None in pieces else tuple(item for p in pieces for item in (*(p or ()), comma))[:-1]
    if len(first) == len(last) and (items := _pairwise(first, last, differences, script)) is not None:
        return items
    if not script or not first or not last:
        return None
    # In `x_{i1}` and `x_{in}` only the end differs.
    shared = len(first) == 2 and type(first[0]) is Letter and type(first[1]) is Number and len(last) > 1
    keep = int(shared and spell(first[:1]) == spell(last[:1]))
    differences.append((first[keep:], last[keep:]))
    return (*first[:keep], Letter(extent(first), _PLACEHOLDER))


def _pairwise(first: Run, last: Run, differences: list[tuple[Run, Run]], script: bool) -> Run | None:
    found: list[tuple[Run, Run]] = []
    items = []
    for left, right in zip(first, last, strict=True):
        if spell((left,)) == spell((right,)):
            items.append(left)
            continue
        if (
            type(left) is not type(right)
            or isinstance(left, LEAVES)
            or len(runs_in(left)) != len(runs_in(right))
        ):
            return None
        scripts = [False, True, True] if type(left) is Scripted else [script] * len(runs_in(left))
        pairs = list(zip(runs_in(left), runs_in(right), scripts, strict=True))
        inner = [_generalise(a, b, found, is_script) for a, b, is_script in pairs]
        if None in inner:
            return None
        items.append(_refill(left, [run for run in inner if run]))
    differences += found
    return tuple(items)


def _refill(item: Item, runs: list[Run]) -> Item:
    remaining = iter(runs)
    return rebuild(item, lambda old: next(remaining) if old else old)
