"""Where a definition stands among loops and branches, and what it does for them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from translator.diagnostics import Span
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Index


class Duty(Enum):
    VALUE = auto()
    CONDITION = auto()  # of a branch, or of a loop that is not counted
    CARRY = auto()  # a state as a step finds it; the body is its start
    UPDATE = auto()  # that state after the loop; the body is what a step leaves
    COLLECT = auto()  # a value at every step
    MERGE = auto()  # a value after a branch


@dataclass(frozen=True, eq=False)
class Control:
    """A loop over `index`, a loop while `condition` holds, or a branch on it."""

    span: Span
    repeats: bool
    index: Index | None = None
    condition: Name | None = None
    backwards: bool = False


class Region(NamedTuple):
    """A loop's body, or one arm of a branch."""

    control: Control
    otherwise: bool = False
