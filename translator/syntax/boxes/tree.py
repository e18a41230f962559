r"""The tree of an algorithm box: its blocks and lines as written, with no decision about what they mean.

    \For{$t = 1$ to $T$}            For(head=(Math, Words("to"), Math),
      \State Set $x \gets 2 x$          body=(Step((Words("Set"), Math)),))
    \EndFor

Comments, line numbers and layout are gone. Spans point into the box's text, as in `syntax.tree`.
"""

from __future__ import annotations

from dataclasses import field
from enum import Enum, auto
from typing import TypeAlias

from translator.diagnostics import Span
from translator.frozen import by_value
from translator.syntax.macros import Macros
from translator.syntax.tokens import Token


class Style(Enum):
    PLAIN = auto()
    BOLD = auto()  # keywords, and lines that only head the next few
    CODE = auto()  # typewriter
    NAME = auto()  # small capitals or sans serif, as functions and variables are set


@by_value
class Words:
    r"""A stretch of text in one style, stripped, with single spaces. `\To` and `\KwTo` are a bold "to"."""

    span: Span
    text: str
    style: Style = Style.PLAIN


@by_value
class Math:
    r"""A formula, inline or displayed, or only part of one: `$x \gets$`. Its macros are not expanded."""

    span: Span
    latex: str
    tokens: tuple[Token, ...] = field(repr=False, compare=False)
    display: bool = False


@by_value
class Call:
    r"""`\Call{name}{arguments}`. A call that is typed out is Words and Math."""

    span: Span
    name: Pieces
    arguments: Pieces


@by_value
class Reference:
    r"""`\ref`, `\eqref` and their like: the label of an equation or of another box."""

    span: Span
    label: str


@by_value
class NewLine:
    r"""A `\\` within one step or header, which may end a statement or only wrap it."""

    span: Span


@by_value
class Unknown:
    """A command among the words that is neither known nor defined. Its arguments follow as pieces."""

    span: Span
    command: str


Piece: TypeAlias = Words | Math | Call | Reference | NewLine | Unknown
Pieces: TypeAlias = tuple[Piece, ...]


class Role(Enum):
    INPUT = auto()
    OUTPUT = auto()
    PARAMETER = auto()
    OTHER = auto()  # such as "Initialize:" or "Variables:"


@by_value
class Header:
    r"""A line such as `\Require ...` or `\textbf{Input:} ...`. `title` is as printed, less the colon."""

    span: Span
    role: Role
    title: str
    pieces: Pieces


@by_value
class Step:
    r"""One line, never empty. One that is not `numbered` (`\Statex`) often continues the line above."""

    span: Span
    pieces: Pieces
    numbered: bool = True


@by_value
class Return:
    """Also a step whose first word is "return"."""

    span: Span
    value: Pieces


@by_value
class Break:
    span: Span


@by_value
class Continue:
    span: Span


@by_value
class For:
    """`each` is true of "for all" and "for each"."""

    span: Span
    head: Pieces
    body: Body
    each: bool = False


@by_value
class While:
    span: Span
    condition: Pieces
    body: Body


@by_value
class Repeat:
    """The body runs first: `until` the condition holds, or else while it does."""

    span: Span
    body: Body
    condition: Pieces
    until: bool = True


@by_value
class Loop:
    span: Span
    body: Body


@by_value
class Branch:
    """The `condition` of "else" is None."""

    span: Span
    condition: Pieces | None
    body: Body


@by_value
class If:
    span: Span
    branches: tuple[Branch, ...]


@by_value
class Procedure:
    r"""`\Procedure{name}{parameters}` has a Call for its head. algorithm2e's heads are free text."""

    span: Span
    head: Pieces
    body: Body


@by_value
class Block:
    """Any other block that the paper defines, such as "in parallel"."""

    span: Span
    title: str
    head: Pieces
    body: Body


Node: TypeAlias = (
    Header | Step | Return | Break | Continue | For | While | Repeat | Loop | If | Procedure | Block
)
Body: TypeAlias = tuple[Node, ...]


@by_value
class Box:
    """Headers stand in the body where they were written. `macros` are those given, and the box's own."""

    span: Span
    caption: Pieces
    label: str | None
    body: Body
    macros: Macros = field(repr=False, compare=False)
