"""What a check finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum


class Verdict(Enum):
    MATCHES = "matches"
    DIFFERS = "differs"
    RAISES = "raises"  # on every input that was tried
    UNDECIDED = "undecided"  # the formula itself has no finite value to compare with


@dataclass(frozen=True, repr=False)
class CheckResult:
    """True if the code matches the formula. `str()` is the whole report, and `diagnosis` names the slip."""

    _verdict: Verdict
    _summary: str
    diagnosis: str = ""
    warnings: tuple[str, ...] = ()
    _notes: tuple[str, ...] = ()
    _example: Mapping[str, str] = field(default_factory=dict)
    _traceback: str = ""
    _arguments: Mapping[str, str] = field(default_factory=dict)
    _backend: str | None = None

    @property
    def ok(self) -> bool:
        return self._verdict is Verdict.MATCHES

    def __bool__(self) -> bool:
        return self.ok

    def _report(self) -> str:
        """All but the traceback."""
        lines = [self._summary, self.diagnosis]
        lines += [f"  {label + ':':9}{text}" for label, text in self._example.items()]
        lines += [f"warning: {warning}" for warning in self.warnings]
        lines += [f"note: {note}" for note in self._notes]
        return "\n".join(filter(None, lines))

    def __str__(self) -> str:
        return f"{self._report()}\n{self._traceback}".rstrip()

    # pytest shows this for `assert formula.check(f)`, and a notebook for a cell's last value.
    __repr__ = __str__
