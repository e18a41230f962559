"""What every reader gives: a document's math in order, with the prose between."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from translator.syntax import Macros, read_macros

# Without these wrappers a body reads the same. The others take arguments, or break lines only for layout.
_PLAIN_DISPLAYS = ("equation", "displaymath", "dmath", "align", "flalign", "gather")
DISPLAYS = (*_PLAIN_DISPLAYS, "multline", "eqnarray", "alignat", "xalignat", "IEEEeqnarray", "empheq")
DISPLAY_NAME = rf"(?:{'|'.join(DISPLAYS)})\*?"

_MAX_RIVALS = 3
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_OPTION = re.compile(r"\A\s*\[[^\]]*\]\s*(?=\{)")
_BLANK_LINE_BEFORE = re.compile(r"\n[ \t]*\n\s*\Z")
_BLANK_LINE_AFTER = re.compile(r"[ \t]*[.,;。]?[ \t]*\n[ \t]*\n")


class Place(NamedTuple):
    """In a notebook, `line` counts within the cell."""

    file: str
    line: int
    cell: int = 0

    def __str__(self) -> str:
        return f"{self.file}:cell {self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"


@dataclass(eq=False)
class Section:
    """`opening` is the prose before its first formula."""

    title: str = ""
    opening: str = ""
    parents: tuple[str, ...] = ()  # the titles above it
    in_appendix: bool = False


class Rivals(NamedTuple):
    taken: str
    others: tuple[str, ...]


@dataclass(eq=False)
class Scope:
    """The macros in force at some point: those of `parent`, then one more definition.

    `rivals` are, by name, the definitions that hold instead if an undecided conditional went the other way.
    """

    definition: str = ""
    parent: Scope | None = field(default=None, repr=False)
    name: str = ""
    rivals: Mapping[str, Rivals] = field(default_factory=dict)
    _macros: Macros | None = None

    def extended(self, definition: str, name: str, certain: bool = True) -> Scope:
        rivals = self.rivals
        if certain and name in rivals:
            rivals = {other: texts for other, texts in rivals.items() if other != name}
        elif not certain and (earlier := self._definition_of(name)) not in ("", definition):
            others = rivals[name].others if name in rivals else ()
            rivals = {**rivals, name: Rivals(definition, (earlier, *others[:_MAX_RIVALS]))}
        return Scope(definition, self, name, rivals)

    def _definition_of(self, name: str) -> str:
        scope: Scope | None = self
        while scope is not None and scope.name != name:
            scope = scope.parent
        return scope.definition if scope else ""

    def macros(self) -> Macros:
        if self._macros is None:
            # A preamble is read in one go, so that its table is not copied once per definition.
            unread = []
            scope: Scope | None = self
            while scope is not None and scope._macros is None:
                unread.append(scope.definition)
                scope = scope.parent
            self._macros = read_macros("\n".join(reversed(unread)), scope._macros if scope else None)
        return self._macros


@dataclass(eq=False)
class Math:
    """One formula. `after` is the prose up to the next formula or heading."""

    latex: str
    display: bool
    place: Place
    section: Section
    scope: Scope
    labels: tuple[str, ...] = ()
    closed: bool = True
    after: str = ""
    within: tuple[str, ...] = ()  # the theorems, proofs and boxes around it, by their environments' names


class BoxText(NamedTuple):
    """An algorithm box. Its own formulas are also among the document's: `first` up to `end`."""

    math: Math
    first: int
    end: int


@dataclass
class Text:
    """A whole document. `scope` holds the macros at its end."""

    title: str = ""
    math: list[Math] = field(default_factory=list)
    boxes: list[BoxText] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    warnings: list[str] = field(default_factory=list)
    files: frozenset[Path] = frozenset()  # those on disk that it was read from

    def end_prose(self, prose: str, section: Section) -> None:
        if self.math and self.math[-1].section is section:
            self.math[-1].after = prose
        else:
            section.opening = prose


def labels_in(latex: str) -> tuple[str, ...]:
    return tuple(label.strip() for label in _LABEL.findall(latex))


def tidy(body: str, environment: str = "") -> tuple[str, tuple[str, ...]]:
    """A formula without its labels, blank lines and common indent; and those labels."""
    labels = labels_in(body)
    if environment.startswith("empheq"):
        body, environment = _OPTION.sub("", body).partition("}")[2], ""
    lines = (line.rstrip() for line in _LABEL.sub("", body).split("\n"))
    body = textwrap.dedent("\n".join(filter(None, lines))).strip()
    # Stripping may have cut a control space in half.
    if (len(body) - len(body.rstrip("\\"))) % 2:
        body = body[:-1].rstrip()
    if body and environment and environment.rstrip("*") not in _PLAIN_DISPLAYS:
        body = f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"
    return body, labels


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether nothing but closing punctuation shares a paragraph with text[start:end]."""
    before = text[max(start - 80, 0) : start]
    after = text[end : end + 80]
    return bool(
        _BLANK_LINE_BEFORE.search("\n\n" * (start <= 80) + before)
        and _BLANK_LINE_AFTER.match(after + "\n\n" * (end + 80 >= len(text)))
    )
