"""An algorithm box as a flat list of formulas, each with what the box does with it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from translator.diagnostics import Span
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import extent
from translator.syntax.tree import Item, Run, Sign


class Cue(Enum):
    STEP = auto()
    RECEIVE = auto()  # names that take a new value from the caller at each step
    FOR = auto()  # a sum sign with the range
    FOR_DOWN = auto()
    LOOP = auto()  # its end is in words, or is a break
    WHILE = auto()
    UNTIL = auto()  # the last line of a loop
    IF = auto()
    ELSE = auto()
    PROCEDURE = auto()  # its name, then its parameters
    END = auto()
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()


OPENING = (Cue.FOR, Cue.FOR_DOWN, Cue.LOOP, Cue.WHILE, Cue.IF, Cue.PROCEDURE)


class Line(NamedTuple):
    cue: Cue
    span: Span
    runs: tuple[Run, ...] = ()


@dataclass
class Outline:
    """`inputs`, `functions` and `outputs` are the symbols that the headers name.

    `passed_over` are words that are taken for remarks, and `doubted` those that may be more than that.
    """

    lines: list[Line] = field(default_factory=list)
    inputs: list[Item] = field(default_factory=list)
    functions: list[Item] = field(default_factory=list)
    outputs: list[Item] = field(default_factory=list)
    defaults: list[tuple[Item, float]] = field(default_factory=list)
    lengths: list[tuple[Name, Poly, Poly]] = field(default_factory=list)  # with the first and last position
    passed_over: list[Span] = field(default_factory=list)
    doubted: list[Span] = field(default_factory=list)

    def add(self, cue: Cue, span: Span, *runs: Run) -> None:
        self.lines.append(Line(cue, span, runs))

    @property
    def given(self) -> set[Name]:
        """The inputs and the procedures' parameters."""
        parameters = (run[0] for line in self.lines if line.cue is Cue.PROCEDURE for run in line.runs if run)
        return {name for item in (*self.inputs, *parameters) if (name := plain_name(item))}

    @property
    def items(self) -> Run:
        """All its formulas, one after another."""
        runs = (run for line in self.lines for run in line.runs)
        return tuple(item for run in runs for item in (*run, Sign(extent(run), "display")))[:-1]
