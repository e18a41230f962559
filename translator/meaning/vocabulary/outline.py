"""An algorithm box as a flat list of formulas, each with what the box does with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from translator.diagnostics import Span
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, SEPARATORS
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import extent, split
from translator.syntax.tree import Item, Run, Sign


class Cue(Enum):
    STEP = auto()
    RECEIVE = auto()  # names that take a new value from the caller at each step
    CITE = auto()  # names that the paper's equations define; gone once those are written out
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


LOOPS = (Cue.FOR, Cue.FOR_DOWN, Cue.LOOP, Cue.WHILE)
OPENING = (*LOOPS, Cue.IF, Cue.PROCEDURE)


class Line(NamedTuple):
    cue: Cue
    span: Span
    runs: tuple[Run, ...] = ()
    labels: tuple[str, ...] = ()  # that it cites


class Guess(NamedTuple):
    subject: str
    span: Span
    answer: str


@dataclass
class Outline:
    """`inputs`, `functions` and `outputs` are the symbols that the headers name.

    `passed_over` are words that are taken for remarks, and `doubted` those that may be more than that.
    `cited` continues the box's text with the equations that it names, which come from `origins`.
    """

    lines: list[Line] = field(default_factory=list)
    inputs: list[Item] = field(default_factory=list)
    functions: list[Item] = field(default_factory=list)
    outputs: list[Item] = field(default_factory=list)
    defaults: list[tuple[Item, float]] = field(default_factory=list)
    lengths: list[tuple[Name, Poly, Poly]] = field(default_factory=list)  # with the first and last position
    passed_over: list[Span] = field(default_factory=list)
    doubted: list[Span] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)
    words: set[str] = field(default_factory=set)  # letters that are surely one name
    cited: str = ""
    origins: list[tuple[str, Span]] = field(default_factory=list)

    def add(self, cue: Cue, span: Span, *runs: Run) -> None:
        self.lines.append(Line(cue, span, runs))

    def rewrite(self, change: Callable[[Run], Run]) -> None:
        self.lines = [line._replace(runs=tuple(map(change, line.runs))) for line in self.lines]

    def end_of(self, opening: int) -> int:
        """The place of the line that closes a block."""
        depths = accumulate((line.cue in OPENING) - (line.cue is Cue.END) for line in self.lines[opening:])
        return opening + list(depths).index(0)

    def unwrap(self, head: Line) -> None:
        """Leave the body of a block in its place."""
        opening = self.lines.index(head)
        del self.lines[self.end_of(opening)], self.lines[opening]

    @property
    def targets(self) -> list[Item]:
        """The symbols that its steps assign."""
        steps = (run for line in self.lines if line.cue is Cue.STEP for run in line.runs)
        statements = (part for run in steps for part in split(run, SEPARATORS - {","}))
        lefts = (side for part in statements for side in split(part, DEFINES | {"sim"})[:-1])
        listed = (split(side, (",",))[-1] for side in lefts)
        return [part[0] for part in listed if part and stem_of(part[0])]

    @property
    def assigned(self) -> set[Name]:
        return {stem for item in self.targets if (stem := stem_of(item))}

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
