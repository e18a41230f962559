r"""The surface tree: what was written, with no decision about what it means.

Only TeX's own structure nests: groups, scripts, fractions, tables. Everything else, operators
included, is a flat `Run`, because precedence depends on meaning (the reach of `\sum`, call or
product). Layout is gone: delimiters of math mode, colours, sizes, labels, tags, boxes, spacing.
A span points into the user's text; what a macro produced has the span of the macro's use, and
its arguments keep their own.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from translator.diagnostics import Span
from translator.frozen import by_value

# "bold" is \mathbf, \bm, \boldsymbol, \pmb, \bf and \textbf; "cal" is \mathcal and \mathscr; "bb" is
# \mathbb, \mathds and \mathbbm; "roman" is \mathrm, \text and \operatorname. In nested fonts
# bb, cal, frak and sans win over bold, and bold over roman. Italics are plain.
Font: TypeAlias = Literal["", "bold", "cal", "bb", "frak", "sans", "roman"]


@by_value
class Letter:
    r"""One letter: "x", or a command's name for the others ("alpha", "Sigma", "ell", "varepsilon").

    `tight` says that a Latin letter directly follows a Latin letter, a digit or `\_` in the
    text as typed, with no space, brace or command between: `lrate` may be a word, `W x` is not.
    """

    span: Span
    text: str
    font: Font = ""
    tight: bool = False


@by_value
class Word:
    r"""Text of two or more characters set as one unit, stripped, with `\_` as "_".

    From `\text{...}` and its relatives, `\operatorname{...}`, `\log`, `\max`, and letters in
    `\mathrm`, `\mathit`, `\mathsf`, `\mathtt` or after `\rm` (`\mathrm{head_i}` is a scripted Word).
    Every spelling of `\arg\max` is the Word "argmax", and likewise "argmin".
    `\mathbf{Wx}` stays two Letters, the second tight. A text may hold anything ("const.",
    "stride[0]", "is the sigmoid", "(simple form)"). Connectives at its start or end, punctuation
    beside them or standing alone, and math in dollars inside it become items of their own.
    """

    span: Span
    text: str


@by_value
class Number:
    """Digits with an optional point and exponent: "2", "0.5", "1e-6". `tight` as for a Letter."""

    span: Span
    text: str
    font: Font = ""
    tight: bool = False


@by_value
class Sign:
    r"""Any other symbol, by one canonical name for all its spellings.

    Arithmetic:  + - pm cdot times * / odot circ otimes oplus oslash star @ mod ! %
    Sets, logic: cup cap setminus land lor lnot emptyset forall exists #
    Relations:   = := =: != < > <= >= approx sim propto equiv in notin subset leftarrow to mapsto
                 implies uparrow downarrow relation (any other: \succ, \ll, \perp).
                 `:=` is also \triangleq, \doteq, and
                 "def" or a triangle set over `=`; anything else set over or under a relation is dropped.
    Separators:  , ; : . mid (`\mid`, or a bar without a partner) parallel (the same of `\|`)
    Symbols:     dots (any ellipsis, also "...") infty top dagger prime nabla partial _ (from `\_`)
    Big:         sum prod int bigcup bigcap bigoplus bigotimes bigodot
    Connectives: where and with or if otherwise for ("for all", "for each") st ("s.t.", "subject to")
    Top level:   break (`\\`), display (between two displays or paragraphs), gap (`\quad`, `\qquad`,
                 `\hspace`, a wide run of spaces, a `&` that no relation follows, a new line between two
                 definitions). Never inside another item, at either end or two in a row, and no gap
                 follows an operator, a relation or a connective.
    """

    span: Span
    text: str


@by_value
class Accent:
    r"""`name` is hat, tilde, bar, vec, dot, ddot, check, breve, underline, overrightarrow or overleftarrow.

    The wide forms are the same accents (`\overline` is bar). Any other name is a colour, such as "teal",
    on a letter that only its colour tells from another; `\mathcolor{teal}{x}` alone spells one.
    """

    span: Span
    name: str
    body: Run


@by_value
class Scripted:
    r"""A base, never itself Scripted unless through a Group, with its scripts.

    Each `'` is a Sign "prime" at the front of `sup`. `\underset{a}{b}` is b with subscript a, and
    `\overset` gives a superscript. A script inherits no font from around it.
    Rows of `\substack` and `subarray` are joined by ",".
    """

    span: Span
    base: Item
    sub: Run | None
    sup: Run | None


@by_value
class Group:
    r"""A delimited run. `open` is one of ( [ { | || < floor ceil [[, or "" for TeX's invisible braces.

    "{" is `\{`, "<" is `\langle`, "[[" is `\llbracket`. After `\in`, a half-open interval is "[)" or "(]".
    "round" is `\lfloor x \rceil`.

    Invisible braces stay only where they can matter. Empty ones go, and those around one item go unless
    that is Scripted and takes another script. Those of a colour, font or box go unless a script follows
    (but `\mathbf{QK}^T` is Q and K^T, as it is printed), and so do those around a relation.
    """

    span: Span
    open: str
    body: Run


@by_value
class Fraction:
    span: Span
    numerator: Run
    denominator: Run


@by_value
class Binomial:
    span: Span
    top: Run
    bottom: Run


@by_value
class Root:
    span: Span
    body: Run
    degree: Run | None


@by_value
class Brace:
    r"""`\underbrace` or `\overbrace`. The label may be a shape; one that cannot be parsed is empty."""

    span: Span
    body: Run
    label: Run


@by_value
class Table:
    r"""Rows of cells, without empty rows.

    "matrix" is any matrix environment, or an array in brackets (which are then dropped); `vmatrix`
    is a "|" Group around one. "cases" is any cases environment, or an array or aligned block after
    `\left\{` with no closing brace. Other alignments are layout: they give breaks, not a Table.
    """

    span: Span
    kind: Literal["matrix", "cases"]
    rows: tuple[tuple[Run, ...], ...]


Item: TypeAlias = (
    Letter | Word | Number | Sign | Accent | Scripted | Group | Fraction | Binomial | Root | Brace | Table
)
Run: TypeAlias = tuple[Item, ...]


def sign_of(item: Item) -> str:
    """The name of a Sign, and "" for anything else."""
    return item.text if isinstance(item, Sign) else ""


def runs_of(item: Item) -> list[Run]:
    """The runs directly inside an item. The base of a script counts as one."""
    match item:
        case Scripted():
            return [(item.base,), item.sub or (), item.sup or ()]
        case Accent() | Group() | Brace():
            return [item.body]
        case Root():
            return [item.body, item.degree or ()]
        case Fraction():
            return [item.numerator, item.denominator]
        case Binomial():
            return [item.top, item.bottom]
        case Table():
            return [cell for row in item.rows for cell in row]
    return []


def walk(run: Run) -> Iterator[Item]:
    """Every item at any depth, in no particular order."""
    pending = list(run)
    while pending:
        item = pending.pop()
        yield item
        pending += [inner for part in runs_of(item) for inner in part]
