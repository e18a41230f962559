"""The surface tree from the grammar's rules: one method for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from translator.diagnostics import Span, error
from translator.syntax.spacing import without_spacing
from translator.syntax.tree import (
    Accent,
    Binomial,
    Brace,
    Fraction,
    Group,
    Item,
    Root,
    Run,
    Scripted,
    Sign,
    Table,
)

_Part = TypeVar("_Part")


class _Argument(NamedTuple):
    span: Span
    items: Run


class _Script(NamedTuple):
    span: Span
    items: Run
    raised: bool


class Builder:
    def __init__(self) -> None:
        self._arrays: list[Table] = []  # tables that take their brackets from around them

    def start(self, body: list[Item]) -> list[Item]:
        return body

    def empty_run(self) -> list[Item]:
        return []

    def first(self, part: _Part) -> list[_Part]:
        return [part]

    def longer_run(self, items: list[Item], item: Item) -> list[Item]:
        items.append(item)
        return items

    def following(self, parts: list[_Part], _: Sign, part: _Part) -> list[_Part]:
        parts.append(part)
        return parts

    def argument(self, begin: Sign, body: list[Item], end: Sign) -> _Argument:
        return _Argument(begin.span.to(end.span), _unwrapped(without_spacing(body)))

    def subscript(self, _: Sign, argument: _Argument) -> _Script:
        return _Script(*argument, raised=False)

    def superscript(self, _: Sign, argument: _Argument) -> _Script:
        return _Script(*argument, raised=True)

    def scripted(self, base: Item, *scripts: _Script | Sign) -> Item:
        sub: Run = ()
        sup: Run = ()
        for script in scripts:
            if isinstance(script, Sign):
                sup += (Sign(script.span, "prime"),) * len(script.text)
            elif script.raised:
                sup += script.items
            else:
                sub = script.items
        return _with_scripts(base.span.to(scripts[-1].span), base, sub, sup)

    def rescripted(self, item: Item, _: Sign) -> Item:
        return item

    def stack(self, mark: Sign, script: _Argument, base: _Argument) -> Item:
        span = mark.span.to(base.span)
        item = self.braces(mark, list(_filled(base, mark)), mark)
        sub, sup = (script.items, ()) if mark.text == "_" else ((), script.items)
        if isinstance(item, Scripted) and not (item.sub and sub) and not (item.sup and sup):
            return Scripted(span, item.base, item.sub or sub or None, item.sup or sup or None)
        return _with_scripts(span, item, sub, sup)

    def braces(self, begin: Sign, body: list[Item], end: Sign) -> Item:
        items = without_spacing(body)
        return items[0] if len(items) == 1 else Group(begin.span.to(end.span), "", items)

    def group(self, opener: Sign, body: list[Item], closer: Sign) -> Item:
        span = opener.span.to(closer.span)
        items = _unwrapped(without_spacing(body, listing=opener.text == "["))
        if opener.text in ("(", "[") and len(items) == 1 and self._arrays and items[0] is self._arrays[-1]:
            return Table(span, "matrix", self._arrays[-1].rows)
        return Group(span, opener.text, items)

    def fraction(self, mark: Sign, top: _Argument, bottom: _Argument) -> Fraction:
        return Fraction(mark.span.to(bottom.span), _filled(top, mark), _filled(bottom, mark))

    def binomial(self, mark: Sign, top: _Argument, bottom: _Argument) -> Binomial:
        return Binomial(mark.span.to(bottom.span), _filled(top, mark), _filled(bottom, mark))

    def infix_fraction(self, top: list[Item], mark: Sign, bottom: list[Item]) -> list[Item]:
        return [Fraction(*_sides(top, mark, bottom))]

    def infix_binomial(self, top: list[Item], mark: Sign, bottom: list[Item]) -> list[Item]:
        return [Binomial(*_sides(top, mark, bottom))]

    def square_root(self, mark: Sign, body: _Argument) -> Root:
        return Root(mark.span.to(body.span), _filled(body, mark), None)

    def root(self, mark: Sign, degree: _Argument, body: _Argument) -> Root:
        return Root(mark.span.to(body.span), _filled(body, mark), degree.items or None)

    def accent(self, mark: Sign, body: _Argument) -> Accent:
        return Accent(mark.span.to(body.span), mark.text, _filled(body, mark))

    def brace(self, mark: Sign, body: _Argument, label: _Argument) -> Brace:
        span = mark.span.to(body.span)
        return Brace(span.to(label.items[-1].span) if label.items else span, _filled(body, mark), label.items)

    def table(self, begin: Sign, cells: list[list[list[Item]]], end: Sign) -> Table:
        span = begin.span.to(end.span)
        rows = tuple(tuple(map(without_spacing, row)) for row in cells)
        if not any(map(any, rows)):
            raise error("malformed", "this environment has no rows", span)
        if begin.text == "cases":
            return Table(span, "cases", rows)
        _check_widths(rows)
        table = Table(span, "matrix", rows)
        if begin.text == "array":
            self._arrays.append(table)
        return table


def _with_scripts(span: Span, base: Item, sub: Run, sup: Run) -> Item:
    if not sub and not sup:
        return base
    if isinstance(base, Scripted):
        base = Group(base.span, "", (base,))
    return Scripted(span, base, sub or None, sup or None)


def _unwrapped(items: Run) -> Run:
    """Invisible braces around all of an argument or a bracket's contents add nothing."""
    only = items[0] if len(items) == 1 else None
    return only.body if isinstance(only, Group) and not only.open else items


def _filled(argument: _Argument, mark: Sign) -> Run:
    if not argument.items:
        raise error("malformed", "an argument is empty", mark.span.to(argument.span))
    return argument.items


def _sides(top: list[Item], mark: Sign, bottom: list[Item]) -> tuple[Span, Run, Run]:
    above, below = (
        _filled(_Argument(mark.span, _unwrapped(without_spacing(side))), mark) for side in (top, bottom)
    )
    return above[0].span.to(below[-1].span), above, below


def _check_widths(rows: Sequence[Sequence[Run]]) -> None:
    """A row with an ellipsis may stand for any number of entries."""
    full = [row for row in rows if any(row) and not any(_is_ellipsis(cell) for cell in row)]
    for row in full:
        if len(row) != len(full[0]):
            items = [item for cell in row for item in cell]
            message = f"the rows of this matrix differ in length: {len(full[0])} and {len(row)}"
            raise error("malformed", message, items[0].span.to(items[-1].span), "give each row as many &")


def _is_ellipsis(cell: Run) -> bool:
    return len(cell) == 1 and isinstance(cell[0], Sign) and cell[0].text == "dots"
