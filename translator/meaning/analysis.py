"""What the meaning pass takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from translator.diagnostics import Diagnostic
from translator.ir.nodes import Program


@dataclass(frozen=True)
class Options:
    """The options of `translate`, less the macros."""

    shapes: Mapping[str, Sequence[int | str] | str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    readings: Mapping[str, str] = field(default_factory=dict)
    outputs: Sequence[str] = ()
    name: str | None = None
    strict: bool = False
    examples: Mapping[str, object] = field(default_factory=dict)
    batch_axes: int | None = None
    scan: str | None = None
    logs: Sequence[str] = ()


@dataclass(frozen=True)
class Symbol:
    """A symbol of a formula. `shape` leaves out the batch axes; `reason` is the evidence for it."""

    name: str
    latex: str
    rank: int
    shape: tuple[int | str, ...]
    role: str
    reason: str


class Doubts(Protocol):
    """What else the text could mean. None of it is worked out until it is asked for."""

    @property
    def assumptions(self) -> tuple[Diagnostic, ...]: ...

    @property
    def readings(self) -> dict[str, str]:
        """Answers that yield this reading."""

    def alternatives(self) -> Iterator[tuple[dict[str, str], Analysis]]:
        """The next best readings, best first, each with the answers that it changes."""

    def table(self) -> str:
        """Every question, with the features and the cost of each answer."""


@dataclass(frozen=True)
class Analysis:
    """`notes` are the readings taken and the context used or dropped, a sentence each."""

    program: Program
    lenders: frozenset[str] = field(default=frozenset(), kw_only=True)  # origins of borrowed equations
    is_objective: bool = field(default=False, kw_only=True)
    symbols: tuple[Symbol, ...]
    inputs: tuple[Symbol, ...]
    outputs: tuple[Symbol, ...]
    notes: tuple[str, ...]
    symbol: Callable[[str], Symbol]
    doubts: Doubts
    is_strict: bool = field(default=False, kw_only=True)
    as_loop: Callable[[], Program]  # a formula of one step, repeated; any other is itself

    @property
    def assumptions(self) -> tuple[Diagnostic, ...]:
        return self.doubts.assumptions

    def explain(self) -> str:
        rows = [("symbol", "role", "shape", "why")]
        rows += [(s.name, s.role, shape_text(s), s.reason) for s in self.symbols]
        widths = [max(len(row[column]) for row in rows) + 3 for column in range(3)]
        lines = ["".join(map(str.ljust, row, widths)) + row[3] for row in rows]
        remarks = [*self.notes, *(f"assumed: {a.message} ({a.help})" for a in self.assumptions)]
        return "\n".join([*lines, "", *remarks] if remarks else lines)


def shape_text(symbol: Symbol) -> str:
    """The shape as a caller sees it, with "..." for the batch axes."""
    if symbol.role in ("function", "random"):
        return "-"
    sizes = [str(size) for size in symbol.shape]
    if symbol.role == "data":
        return f"({', '.join(['...', *sizes])})"
    return f"({sizes[0]},)" if len(sizes) == 1 else f"({', '.join(sizes)})"
