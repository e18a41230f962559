"""Errors and assumptions as data, and how they are shown."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

# Codes are stable: programs may branch on them. docs/errors.md describes each.
ERROR_CODES = (
    "empty",
    "malformed",
    "unknown-command",
    "lost-backslash",
    "not-a-computation",
    "not-supported",
    "limit",
    "shape-mismatch",
    "unknown-size",
    "cycle",
    "redefinition",
    "unknown-key",
    "bad-option",
    "nothing-to-compute",
    "bad-document",
    "internal",
)
ASSUMPTION = "assumption"

_LINE_WIDTH = 100
_MESSAGE_WIDTH = 400


class Span(NamedTuple):
    """Offsets into the text that the user gave."""

    start: int
    end: int

    def to(self, other: Span) -> Span:
        (start, end), (first, last) = self, other
        return Span(start if start < first else first, end if end > last else last)


NOWHERE = Span(0, 0)


class Note(NamedTuple):
    """A second place that explains a diagnostic."""

    span: Span
    text: str


@dataclass(frozen=True)
class Diagnostic:
    """An error or an assumption. `question` and `choices` are for the `readings` option."""

    code: str
    message: str
    help: str = ""
    start: int = 0
    end: int = 0
    question: str = ""
    choices: tuple[str, ...] = ()
    _notes: tuple[Note, ...] = ()


class TranslationError(ValueError):
    """The text cannot be translated. `str()` shows the diagnostic with carets."""

    def __init__(self, diagnostic: Diagnostic, source: str = "") -> None:
        super().__init__(diagnostic, source)
        self.diagnostic = diagnostic
        self._source = source

    def __str__(self) -> str:
        return render(self.diagnostic, self._source)

    def _render_traceback_(self) -> list[str]:
        # IPython shows these lines in place of a traceback.
        return str(self).splitlines()


def error(
    code: str, message: str, span: Span = NOWHERE, help: str = "", notes: tuple[Note, ...] = ()
) -> TranslationError:
    """An error without its source text, which the entry points attach with `located`."""
    return TranslationError(Diagnostic(code, message, help, span.start, span.end, _notes=notes))


def located(failure: TranslationError, source: str) -> TranslationError:
    return failure if failure._source else TranslationError(failure.diagnostic, source)


@contextmanager
def contained(source: str = "") -> Iterator[None]:
    """Turn a fault of ours into an error with the code "internal"."""
    try:
        yield
    except TranslationError:
        raise
    except Exception as fault:
        raise located(internal(fault), source) from fault


def internal(fault: Exception) -> TranslationError:
    message = f"tex2tensor failed ({type(fault).__name__}: {fault})"
    return error("internal", message, help="this is a bug: please report it")


def render(diagnostic: Diagnostic, source: str, *, colour: bool = False, severity: str = "error") -> str:
    def paint(text: str, ansi: str) -> str:
        return f"\x1b[{ansi}m{text}\x1b[0m" if colour else text

    tone = "1;31" if severity == "error" else "1;33"
    lines = [f"{paint(f'{severity}[{diagnostic.code}]', tone)}: {_shorten(diagnostic.message)}"]
    marks = [(Span(diagnostic.start, diagnostic.end), "^", "")]
    marks += [(note.span, "-", note.text) for note in diagnostic._notes[:3]]
    shown = None
    for span, mark, text in marks:
        if span.end <= span.start or span.start >= len(source):
            lines += [f"note: {_shorten(text)}"] if text else []
            continue
        excerpt, indent, width = _excerpt(source, span)
        if excerpt != shown:
            lines.append(f"  {excerpt}")
            shown = excerpt
        underline = paint(mark * width, tone if mark == "^" else "34")
        lines.append(f"  {' ' * indent}{underline} {_shorten(text)}".rstrip())
    if diagnostic.help:
        lines.append(f"{paint('help', '1;36')}: {_shorten(diagnostic.help)}")
    return "\n".join(lines)


def _excerpt(source: str, span: Span) -> tuple[str, int, int]:
    """The line that holds a span, cut to fit, with the column and width of its underline."""
    first = source.rfind("\n", 0, span.start) + 1
    last = source.find("\n", span.start)
    last = len(source) if last < 0 else last
    left = first if min(span.end, last) - first <= _LINE_WIDTH else max(first, span.start - _LINE_WIDTH // 3)
    right = min(last, left + _LINE_WIDTH)
    before = ("…" if left > first else "") + _printable(source[left : span.start])
    marked = _printable(source[span.start : min(span.end, right)])
    after = _printable(source[min(span.end, right) : right]) + ("…" if right < last else "")
    return (before + marked + after).rstrip(), _columns(before), max(_columns(marked), 1)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _shorten(text: str) -> str:
    return _printable(text if len(text) <= _MESSAGE_WIDTH else text[:_MESSAGE_WIDTH] + "…")
