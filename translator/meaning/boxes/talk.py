r"""A line of a box, parted into its formulas and the talk around them.

Set $x \gets$ Draw($y$) and go on   ->   Talk("set"), the formula x ← Draw(y), Talk("and go on")
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from translator.diagnostics import Span, TranslationError
from translator.meaning.boxes.assignments import written_out
from translator.meaning.boxes.spellings import respelt
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import BREAKS, DEFINES, OPERATORS, PUNCTUATION, RELATIONS
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    last_of,
    only,
    scripts_of,
    sign,
    split,
)
from translator.syntax.boxes import formula_of
from translator.syntax.boxes.tree import Box, Math, NewLine, Piece, Reference, Style, Words
from translator.syntax.tree import Item, Run

_WORD = re.compile(r"[^\W\d_][\w'-]*")
_OPEN_ENDS = OPERATORS | RELATIONS | {"mid"}


@dataclass
class Talk:
    span: Span
    text: str
    bold: bool = False
    label: str = ""  # of a reference

    def halves(self, start: int, end: int) -> tuple[Talk, Talk]:
        """What stands before and after some of its characters."""
        first, last = (min(self.span.start + place, self.span.end) for place in (start, end))
        return (
            Talk(Span(self.span.start, first), self.text[:start].strip(), self.bold),
            Talk(Span(last, self.span.end), self.text[end:].strip(), self.bold),
        )

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.text.lower())


Part: TypeAlias = "Talk | Run"


def parts_of(pieces: Sequence[Piece], box: Box) -> list[Part]:
    parts: list[Part] = []
    formula: list[Piece] = []
    pending = list(pieces)
    while pending:
        piece = pending.pop(0)
        is_open = _is_open(formula, box)
        if type(piece) is NewLine and is_open:
            continue
        if type(piece) is Words and (halves := _split(piece, is_open, next(iter(pending), None), box)):
            pending[:0] = halves
        elif _is_talk(piece, is_open, next(iter(pending), None), box):
            parts += [formula_of(formula, box)] if formula else []
            parts.append(_talk(piece))
            formula = []
        elif type(piece) is Math and formula and not is_open and (piece.display or _stands_alone(piece, box)):
            parts.append(formula_of(formula, box))
            formula = [piece]
        else:
            formula.append(piece)
    parts += [formula_of(formula, box)] if formula else []
    return [written_out(respelt(part)) if type(part) is tuple else part for part in parts]


def _talk(piece: Piece) -> Talk:
    if type(piece) is Words:
        return Talk(piece.span, piece.text, piece.style is Style.BOLD)
    return Talk(piece.span, "there", label=piece.label) if type(piece) is Reference else Talk(piece.span, ";")


def _parsed(pieces: Sequence[Piece], box: Box) -> Run | None:
    try:
        return formula_of(pieces, box)
    except TranslationError:
        return None


def _is_open(formula: list[Piece], box: Box) -> bool:
    """It ends in an operator, or within a bracket."""
    run = _parsed(formula, box) if formula else ()
    return run is None or sign(last_of(run)) in _OPEN_ENDS


def _continues(piece: Piece | None, box: Box) -> bool:
    """A formula that needs something before it."""
    if type(piece) is not Math:
        return False
    run = _parsed([piece], box)
    return piece.latex.lstrip().startswith("(") if run is None else sign(at(run, 0)) in RELATIONS


def _stands_alone(piece: Math, box: Box) -> bool:
    run = _parsed([piece], box) or ()
    return has(run, DEFINES) and stem_of(at(run, 0)) is not None


def _is_talk(piece: Piece, is_open: bool, following: Piece | None, box: Box) -> bool:
    if isinstance(piece, NewLine | Reference):
        return True
    if type(piece) is not Words or is_open:
        return False
    named = piece.style in (Style.CODE, Style.NAME) or " " not in piece.text
    calls = "(" in piece.text[1:] or (
        type(following) is Math
        and following.span.start <= piece.span.end + 1
        and following.latex.lstrip().startswith("(")
    )
    stated = "=" in piece.text and not LETTERS.verb.intersection(_WORD.findall(piece.text.lower()))
    is_word = piece.text.lower().strip(",;.: ") not in LETTERS.verb | LETTERS.connective
    return not (
        stated or piece.style is Style.CODE or (named and is_word and (calls or _continues(following, box)))
    )


def _split(piece: Words, is_open: bool, following: Piece | None, box: Box) -> list[Piece]:
    """Words that end one formula, or begin the next, are cut off from the rest."""
    text = piece.text
    if is_open:
        found = re.match(r"([\d.]+|\)+)(?<!\.)[,;.]? +(?=[^\W\d_]{2})", text)
        cut = found.end(1) if found else 0
    else:
        begins = _continues(following, box) or (text.endswith("(") and not text.endswith(" ("))
        cut = text.rfind(" ") + 1 if begins and piece.style is not Style.CODE else 0
    if not cut:
        return []
    middle = min(piece.span.start + cut, piece.span.end)
    halves = ((Span(piece.span.start, middle), text[:cut]), (Span(middle, piece.span.end), text[cut:]))
    return [Words(span, half.strip(), piece.style) for span, half in halves]


def span_of(parts: Sequence[Part]) -> Span:
    return reduce(Span.to, (part.span if isinstance(part, Talk) else extent(part) for part in parts))


def words_of(parts: Sequence[Part]) -> list[str]:
    return [word for part in parts if type(part) is Talk for word in part.words]


def cut_at(parts: list[Part], mark: re.Pattern[str]) -> tuple[list[Part], list[Part]]:
    """What stands on each side of the first words that match."""
    for number, part in enumerate(parts):
        if type(part) is Talk and (found := mark.search(part.text)):
            before, after = ([half] * bool(half.text.strip(",.;: ")) for half in part.halves(*found.span()))
            return [*parts[:number], *before], [*after, *parts[number + 1 :]]
    return parts, []


def whole_of(item: Item) -> Item:
    r"""`t_{i \in \{0, \dots, N\}}` and `\{t_i\}_{i=0}^N` are t."""
    if (group := bracket(item, ("{",))) and stem_of(only(group.body)):
        return core(group.body[0])
    return core(item) if stem_of(item) and has(scripts_of(item)[0], ("in", "=")) else item


def symbols_in(run: Run) -> list[Item]:
    r"""What a list names: `a, b`, `\{x_t\}_{t=1}^T`, `f(x)`, or the left of `W \in \mathbb{R}^n`."""
    found: list[Item] = []
    for statement in split(split(run, (":", "forall"))[0], PUNCTUATION | BREAKS):
        part = split(statement, RELATIONS)[0]
        group = bracket(at(part, 0), ("{", "(", "["))
        found += symbols_in(group.body) if group else [item for item in part[:1] if stem_of(item)]
    return found


def is_statement(run: Run) -> bool:
    return has(run, DEFINES | {"sim"})
