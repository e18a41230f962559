"""What the rest of a document offers each display, nearest first.

Declarations and functions are indexed by name, with a few kept for each, so a display's context
does not grow with the document.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from translator.documents import prose
from translator.documents.outline import Outline, outline
from translator.documents.pieces import Math, Scope
from translator.meaning.snippets import Context, Offer, Snippet
from translator.syntax import Macros

_KEPT_PER_NAME = 24
_FUNCTIONS_KEPT_PER_NAME = 6
_MAX_FUNCTIONS = 24
_MAX_CHAIN = 4  # displays in one sentence that may define each other's symbols
_MAX_AFTER = 40  # inline formulas after a display
_ADJACENT = 240  # characters of prose between two displays, not counting a "where" clause
_JUST_AFTER = 600
_MAY_MATTER = re.compile(r"[\\=:∈≔≜←]")


@dataclass(eq=False)
class _Piece:
    math: Math
    snippet: Snippet
    outline: Outline
    offset: int  # characters of prose before it


@dataclass(eq=False)
class _Display:
    piece: _Piece
    inline: list[Math] = field(default_factory=list)  # up to the next display or heading
    pieces: list[_Piece] = field(default_factory=list)  # those of `inline` that declare or define
    gloss: list[_Piece] = field(default_factory=list)  # those in its "where" clause
    definitions: list[_Piece] = field(default_factory=list)
    following: list[_Piece] = field(default_factory=list)  # other declarations just after it
    leading: list[_Piece] = field(default_factory=list)  # those in the sentence that leads to the next
    adjacent: bool = False  # to the next display
    joined: bool = False  # to the next display, in one sentence


class Surroundings:
    """Walks a document once with `displays`; after that, `at_end` is the context for new formulas."""

    def __init__(self, math: list[Math], macros: Callable[[Scope], Macros]) -> None:
        self._math = math
        self._macros = macros
        self._outlines: dict[tuple[str, Scope], Outline] = {}
        self._declarations: dict[str, dict[str, _Piece]] = {}
        self._functions: dict[str, dict[str, _Piece]] = {}

    def displays(self) -> Iterator[tuple[Math, Context]]:
        pieces, displays = self._collect()
        number = 0
        for piece in pieces:
            if number < len(displays) and piece is displays[number].piece:
                yield piece.math, self._context(displays, number)
                for source in (piece, *displays[number].definitions):
                    _remember(self._functions, source.outline.functions, source, _FUNCTIONS_KEPT_PER_NAME)
                number += 1
            _remember(self._declarations, piece.outline.declares, piece, _KEPT_PER_NAME)

    def at_end(self, latex: str, macros: Macros) -> Context:
        names = set(outline(latex, macros).mentions)
        functions = self._functions_for(names)
        return _offers(declarations=_nearest(self._declarations, names), functions=functions)

    def _collect(self) -> tuple[list[_Piece], list[_Display]]:
        pieces: list[_Piece] = []
        displays: list[_Display] = []
        offset = 0
        for number, math in enumerate(self._math):
            found = [(math, math.latex)] if math.display or _MAY_MATTER.search(math.latex) else []
            before = self._math[number - 1]
            if number and not (math.display or before.display) and before.section is math.section:
                found += prose.worded_declarations(before, math)
            new = [self._piece(source, latex, offset) for source, latex in found]
            new = [p for p in new if math.display or p.outline.declares or p.outline.defines]
            if math.display:
                displays.append(_Display(new[0]))
            elif displays and displays[-1].piece.math.section is math.section:
                displays[-1].inline.append(math)
                displays[-1].pieces += new
            pieces += new
            offset += len(math.after) + 1
        for display, following in pairwise([*displays, None]):
            if display is not None:
                _read_passage(display, following)
        return pieces, displays

    def _piece(self, math: Math, latex: str, offset: int) -> _Piece:
        key = (latex, math.scope)
        if key not in self._outlines:
            self._outlines[key] = outline(latex, self._macros(math.scope))
        return _Piece(math, Snippet(latex, str(math.place)), self._outlines[key], offset)

    def _context(self, displays: list[_Display], number: int) -> Context:
        own = displays[number]
        chain = [own]
        for following in displays[number + 1 : number + _MAX_CHAIN]:
            if not chain[-1].joined:
                break
            chain.append(following)
        definitions = [p for display in chain for p in (display.piece, *display.definitions)][1:]
        if number and displays[number - 1].adjacent:
            # In a derivation the display before is the source; after "where" it is the one that follows.
            place = len(own.definitions) + own.joined
            definitions[place:place] = [displays[number - 1].piece, *displays[number - 1].definitions]
        if own.adjacent and not own.joined:
            definitions += [displays[number + 1].piece, *displays[number + 1].definitions]
        definitions = [piece for piece in definitions if piece.outline.defines]

        names = set(own.piece.outline.mentions).union(*(piece.outline.mentions for piece in definitions))
        functions = self._functions_for(names)
        earlier = _nearest(self._declarations, names)
        here = [piece for piece in earlier if piece.math.section is own.piece.math.section]
        glosses = [p for display in chain for p in (display.piece, *display.gloss)][1:]
        near = sorted([*here, *chain[-1].following], key=lambda piece: abs(piece.offset - own.piece.offset))
        declarations = [*glosses, *near, *chain[-1].leading, *earlier]
        return _offers(
            declarations=[piece for piece in declarations if not piece.outline.declares.isdisjoint(names)],
            definitions=definitions,
            functions=[*(piece for piece in definitions if piece.outline.functions), *functions],
        )

    def _functions_for(self, names: set[str]) -> list[_Piece]:
        """Earlier functions of these names, and those that they call. Adds their names to `names`."""
        found: list[_Piece] = []
        new = set(names)
        while new and len(found) < _MAX_FUNCTIONS:
            pieces = [piece for piece in _nearest(self._functions, new) if piece not in found]
            found += pieces[: _MAX_FUNCTIONS - len(found)]
            new = {name for piece in found for name in piece.outline.mentions} - names
            names |= new
        return sorted(found, key=lambda piece: -piece.offset)


def _read_passage(display: _Display, following: _Display | None) -> None:
    """Sort what stands between a display and the next one."""
    math, inline = display.piece.math, display.inline
    text = prose.passage(math, inline)
    glossed = inline[: min(prose.gloss_length(text), _MAX_AFTER)]
    defining = [
        formula for before, formula in pairwise([math, *glossed]) if prose.holds_always(before, formula)
    ]
    lead_in = len(text)
    if following is not None and following.piece.math.section is math.section:
        lead_in = prose.last_sentence(text)
        rest = text.split(prose.MATH, len(glossed))[-1]
        display.adjacent = len(" ".join(rest.split())) <= _ADJACENT and "\\paragraph" not in text
        display.joined = display.adjacent and not lead_in and not (text and math.latex.endswith("."))
    leading = inline[text.count(prose.MATH, 0, lead_in) :][:_MAX_AFTER]
    for piece in display.pieces[:_MAX_AFTER]:
        if piece.math in glossed:
            display.gloss.append(piece)
            display.definitions += [piece] if piece.outline.defines and piece.math in defining else []
        elif piece.offset - display.piece.offset <= _JUST_AFTER:
            (display.leading if piece.math in leading else display.following).append(piece)


def _remember(index: dict[str, dict[str, _Piece]], names: Iterable[str], piece: _Piece, most: int) -> None:
    for name in names:
        kept = index.setdefault(name, {})
        kept.pop(piece.snippet.latex, None)
        kept[piece.snippet.latex] = piece
        if len(kept) > most:
            del kept[next(iter(kept))]


def _nearest(index: dict[str, dict[str, _Piece]], names: set[str]) -> list[_Piece]:
    pieces = {piece for name in names if name in index for piece in index[name].values()}
    return sorted(pieces, key=lambda piece: (-piece.offset, piece.snippet.latex))


def _offers(
    declarations: Iterable[_Piece], functions: Iterable[_Piece], definitions: Iterable[_Piece] = ()
) -> Context:
    groups: dict[Offer, Iterable[_Piece]] = {
        "definitions": definitions,
        "declarations": declarations,
        "functions": functions,
    }
    return tuple(
        (piece.snippet, offer) for offer, pieces in groups.items() for piece in dict.fromkeys(pieces)
    )
