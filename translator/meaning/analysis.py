"""What the meaning pass takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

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


@dataclass(frozen=True)
class Symbol:
    """A symbol of a formula. `shape` leaves out the batch axes; `reason` is the evidence for it."""

    name: str
    latex: str
    rank: int
    shape: tuple[int | str, ...]
    role: str
    reason: str


@dataclass(frozen=True)
class Analysis:
    """`notes` are the readings taken and the context used or dropped, a sentence each."""

    program: Program
    symbols: tuple[Symbol, ...]
    inputs: tuple[Symbol, ...]
    outputs: tuple[Symbol, ...]
    find_assumptions: Callable[[], tuple[Diagnostic, ...]]  # the search for runners-up waits until asked for
    notes: tuple[str, ...]
    symbol: Callable[[str], Symbol]

    @property
    def assumptions(self) -> tuple[Diagnostic, ...]:
        return self.find_assumptions()

    def explain(self) -> str:
        rows = [("symbol", "role", "shape", "why")]
        rows += [(s.name, s.role, shape_text(s), s.reason) for s in self.symbols]
        widths = [max(len(row[column]) for row in rows) + 3 for column in range(3)]
        lines = ["".join(map(str.ljust, row, widths)) + row[3] for row in rows]
        remarks = [*self.notes, *(f"assumed: {a.message} ({a.help})" for a in self.assumptions)]
        return "\n".join([*lines, "", *remarks] if remarks else lines)


def shape_text(symbol: Symbol) -> str:
    """The shape as a caller sees it, with "..." for the batch axes."""
    if symbol.role == "function":
        return "-"
    parts = ["..."] * (symbol.role == "data") + [str(size) for size in symbol.shape]
    return f"({parts[0]},)" if len(parts) == 1 and symbol.role != "data" else f"({', '.join(parts)})"
