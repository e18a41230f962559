"""What the stages of a check gather."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Findings:
    """`compared` lists what was found to match, as in "values" and "a batch"."""

    compared: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mismatch:
    """`extent` follows "differs from the formula".

    `example` has an "input", and what the "code" and the "formula" give.
    """

    extent: str
    diagnosis: str
    example: dict[str, str]
