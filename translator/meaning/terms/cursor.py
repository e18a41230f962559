"""A position in a flat run."""

from __future__ import annotations

from translator.diagnostics import Span
from translator.meaning.vocabulary.notation import OPERATORS, reduction_of
from translator.meaning.vocabulary.surface import at, core, extent, sign, split
from translator.syntax.tree import Item, Run

_MAX_AHEAD = 40
_FACTOR_SIGNS = ("infty", "int", "nabla", "partial")


class Cursor:
    """`span` stands in for the run's own if that is empty."""

    __slots__ = ("position", "run", "span")

    def __init__(self, run: Run, span: Span) -> None:
        self.run, self.span, self.position = run, span, 0

    @property
    def item(self) -> Item | None:
        return self.run[self.position] if self.position < len(self.run) else None

    @property
    def following(self) -> Item | None:
        return at(self.run, self.position + 1)

    @property
    def last_span(self) -> Span:
        return extent(self.run[self.position - 1 : self.position], self.span)

    def take(self) -> Item:
        self.position += 1
        return self.run[self.position - 1]

    def since(self, start: int) -> Span:
        return self.run[start].span.to(self.run[self.position - 1].span)

    def starts_factor(self) -> bool:
        item = self.item
        if item is None:
            return False
        text = sign(core(item))
        return not text or text in _FACTOR_SIGNS or bool(reduction_of(item, self.following))

    def factors(self) -> Run:
        """The items up to the next operator, or a few of them."""
        ahead = self.run[self.position : self.position + _MAX_AHEAD]
        return split(ahead, OPERATORS)[0]
