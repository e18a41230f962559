"""What the rest of a document offers each display, nearest first.

Declarations and functions are indexed by name, with a few kept for each, so a display's context
does not grow with the document.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from translator.diagnostics import TranslationError
from translator.documents import prose
from translator.documents.outline import Outline, outline
from translator.documents.pieces import Math, Scope, Text
from translator.documents.wording import Kind, Worded, counted_by, is_about_a_cost, worded_declarations
from translator.meaning.snippets import Context, Offer, Snippet
from translator.syntax import Macros, parse
from translator.syntax.box_marks import is_box_environment

_KEPT_PER_NAME = 24
_FUNCTIONS_KEPT_PER_NAME = 6
_MAX_FUNCTIONS = 24
_MAX_CHAIN = 4  # displays in one sentence that may define each other's symbols
_MAX_AFTER = 40  # inline formulas after a display
_ADJACENT = 240  # characters of prose between two displays, not counting a "where" clause
_AROUND_A_BOX = 100  # pieces on each side
_JUST_AFTER = 600
_OPERATORS = ""  # the name that statements about signs are indexed by
_OF_SIGNS = ("operator", "sign")
_ONLY_IN_A_GLOSS = ("sign", "variable")
_MAY_MATTER = re.compile(r"[\\=:∈≔≜←]")


class Setting(NamedTuple):
    """`operators` are macros that give signs the meaning which the prose gives them.

    `variables` are letters that it takes from their usual meaning, and `images` are no identities.
    `lead` is the sentence that leads to a display.
    """

    context: Context
    operators: tuple[Snippet, ...]
    variables: tuple[Snippet, ...] = ()
    images: tuple[Snippet, ...] = ()
    lead: str = ""


@dataclass(eq=False)
class _Piece:
    math: Math
    snippet: Snippet
    outline: Outline
    offset: int  # characters of prose before it
    topic: str  # of two pieces with one topic, only the nearer is offered
    kind: Kind = "shape"


@dataclass(eq=False)
class _Display:
    piece: _Piece
    inline: list[Math] = field(default_factory=list)  # up to the next display or heading
    pieces: list[_Piece] = field(default_factory=list)  # those of `inline` that declare or define
    gloss: list[_Piece] = field(default_factory=list)  # those in its "where" clause
    definitions: list[_Piece] = field(default_factory=list)
    following: list[_Piece] = field(default_factory=list)  # other declarations just after it
    leading: list[_Piece] = field(default_factory=list)  # those in the sentence that leads to the next
    lead: str = ""
    counts: list[_Piece] = field(default_factory=list)  # its letters, if it states a cost
    adjacent: bool = False  # to the next display
    joined: bool = False  # to the next display, in one sentence


class Surroundings:
    """Walks a document once with `displays`; after that come `boxes`, and `at_end` for new formulas."""

    def __init__(self, text: Text, macros: Callable[[Scope], Macros]) -> None:
        self._math = text.math
        self._boxes = text.boxes
        self._pieces: list[_Piece] = []
        self._offsets: list[int] = []  # of each formula
        self._macros = macros
        self._outlines: dict[tuple[str, Scope], Outline] = {}
        self._declarations: dict[str, dict[str, _Piece]] = {}
        self._functions: dict[str, dict[str, _Piece]] = {}
        self._words: dict[str, _Piece] = {}

    def displays(self) -> Iterator[tuple[Math, Setting]]:
        pieces, displays = self._collect()
        self._pieces = pieces
        number = 0
        for piece in pieces:
            if number < len(displays) and piece is displays[number].piece:
                setting = self._context(_chain(displays, number), _definitions(displays, number))
                spelt = sorted(self._words.keys() & piece.outline.mentions)
                words: Context = tuple((self._words[word].snippet, "words") for word in spelt)
                yield (
                    piece.math,
                    setting._replace(context=setting.context + words, lead=displays[number].lead),
                )
                for source in (piece, *displays[number].definitions):
                    _remember(self._functions, source.outline.functions, source, _FUNCTIONS_KEPT_PER_NAME)
                number += 1
            if piece.outline.word:
                self._words[piece.outline.word] = piece
            if piece.kind not in _ONLY_IN_A_GLOSS:
                _remember(self._declarations, piece.outline.declares, piece, _KEPT_PER_NAME)

    def boxes(self) -> Iterator[tuple[Math, Setting]]:
        """A box floats, so what follows it counts as much as what precedes it."""
        offsets = [piece.offset for piece in self._pieces]
        for box, first, end in self._boxes:
            own = self._math[first:end]
            names = {_OPERATORS}.union(*(self._outline(math.latex, math.scope).mentions for math in own))
            here = self._offsets[first] if first < len(self._offsets) else 0
            at = bisect_left(offsets, here)
            around = self._pieces[max(at - _AROUND_A_BOX, 0) : at + _AROUND_A_BOX]
            near = [piece for piece in around if not any(map(is_box_environment, piece.math.within))]
            near = [piece for piece in near if piece.kind not in _ONLY_IN_A_GLOSS]
            near.sort(key=lambda piece: abs(piece.offset - here))
            cited = set(re.findall(r"ref\*?\{([^{}]*)\}", box.latex))
            called = (
                [piece for piece in self._pieces if not cited.isdisjoint(piece.math.labels)] if cited else []
            )
            functions = [p for p in near if p.math.display and not names.isdisjoint(p.outline.functions)]
            declarations = [piece for piece in near if not names.isdisjoint(piece.outline.declares)]
            setting = _setting(declarations, [*called, *functions[:_MAX_FUNCTIONS]], definitions=called)
            defining = (p for p in near if p.outline.defines and not names.isdisjoint(p.outline.mentions))
            unlisted: Context = tuple((piece.snippet, "unlisted") for piece in defining)
            yield box, setting._replace(context=(*setting.context, *unlisted))

    def at_end(self, latex: str, macros: Macros) -> Setting:
        names = {_OPERATORS, *outline(latex, macros).mentions}
        functions = self._functions_for(names)
        return _setting(
            [piece for piece in _nearest(self._declarations, names) if piece.kind != "rank"], functions
        )

    def _collect(self) -> tuple[list[_Piece], list[_Display]]:
        pieces: list[_Piece] = []
        displays: list[_Display] = []
        offset = 0
        for number, math in enumerate(self._math):
            new = self._pieces_of(number, offset)
            if math.display:
                lead = prose.lead(self._math, number)
                displays.append(_Display(new[0], lead=lead, counts=self._counts(math, lead, offset)))
            elif displays and displays[-1].piece.math.section is math.section:
                displays[-1].inline.append(math)
                displays[-1].pieces += new
            pieces += new
            self._offsets.append(offset)
            offset += len(math.after) + 1
        for display, following in pairwise([*displays, None]):
            if display is not None:
                _read_passage(display, following)
        _attach_helpers(displays)
        return pieces, displays

    def _pieces_of(self, number: int, offset: int) -> list[_Piece]:
        math, pieces = self._math[number], []
        if math.display or _MAY_MATTER.search(math.latex):
            found = self._outline(math.latex, math.scope)
            if math.display or found.declares or found.defines:
                snippet = Snippet(math.latex, str(math.place), labels=tuple(math.labels))
                pieces.append(_Piece(math, snippet, found, offset, math.latex))
        worded = () if math.display else worded_declarations(self._math, number)
        return [*pieces, *(self._worded_piece(statement, offset) for statement in worded)]

    def _worded_piece(self, statement: Worded, offset: int) -> _Piece:
        source, latex, kind, topic = statement
        found = self._outline(latex, source.scope)
        names = {_OPERATORS} if kind in _OF_SIGNS else found.declares or found.functions or found.mentions
        snippet = Snippet(latex, str(source.place))
        return _Piece(source, snippet, Outline(declares=frozenset(names)), offset, topic or latex, kind)

    def _counts(self, display: Math, lead: str, offset: int) -> list[_Piece]:
        if not is_about_a_cost(lead):
            return []
        try:
            items = parse(display.latex, self._macros(display.scope)).items
        except TranslationError:
            return []
        return [self._worded_piece(statement, offset) for statement in counted_by(display, items)]

    def _outline(self, latex: str, scope: Scope) -> Outline:
        if (latex, scope) not in self._outlines:
            self._outlines[latex, scope] = outline(latex, self._macros(scope))
        return self._outlines[latex, scope]

    def _context(self, chain: list[_Display], definitions: list[_Piece]) -> Setting:
        own = chain[0]
        names = {_OPERATORS}.union(
            own.piece.outline.mentions, *(piece.outline.mentions for piece in definitions)
        )
        functions = self._functions_for(names)
        earlier = _nearest(self._declarations, names)
        here = [piece for piece in earlier if piece.math.section is own.piece.math.section]
        glosses = [p for display in chain for p in (display.piece, *display.gloss)][1:]
        near = sorted([*here, *chain[-1].following], key=lambda piece: abs(piece.offset - own.piece.offset))
        # A rank without sizes holds only in its section, and where nothing else does.
        lasting = [piece for piece in earlier if piece.kind != "rank"]
        declarations = sorted(
            [*glosses, *own.counts, *near, *chain[-1].leading, *definitions, *lasting],
            key=lambda p: p.kind == "rank",
        )
        return _setting(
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


def _chain(displays: list[_Display], number: int) -> list[_Display]:
    """A display, and those that follow it in the same sentence."""
    chain = [displays[number]]
    for following in displays[number + 1 : number + _MAX_CHAIN]:
        if not chain[-1].joined:
            break
        chain.append(following)
    return chain


def _definitions(displays: list[_Display], number: int) -> list[_Piece]:
    """What may define a display's symbols: its own sentence first, then its neighbours."""
    own = displays[number]
    sources = _chain(displays, number)
    if number and displays[number - 1].adjacent:
        sources.insert(1 + own.joined, displays[number - 1])
    if own.adjacent and not own.joined:
        sources.append(displays[number + 1])
    pieces = [piece for display in sources for piece in (display.piece, *display.definitions)]
    return [piece for piece in pieces[1:] if piece.outline.defines]


def _attach_helpers(displays: list[_Display]) -> None:
    """A function travels with the definitions around it, which its body may need."""
    changes = []
    for number, display in enumerate(displays):
        for piece in (display.piece, *display.definitions):
            if piece.outline.functions:
                helpers = [helper for helper in _definitions(displays, number) if helper is not piece]
                mentions = piece.outline.mentions.union(*(helper.outline.mentions for helper in helpers))
                changes.append((piece, tuple(helper.snippet for helper in helpers), mentions))
    for piece, snippets, mentions in changes:
        piece.snippet = replace(piece.snippet, helpers=snippets)
        piece.outline = piece.outline._replace(mentions=mentions)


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
        elif piece.kind not in _ONLY_IN_A_GLOSS and piece.offset - display.piece.offset <= _JUST_AFTER:
            (display.leading if piece.math in leading else display.following).append(piece)


def _remember(index: dict[str, dict[str, _Piece]], names: Iterable[str], piece: _Piece, most: int) -> None:
    for name in names:
        kept = index.setdefault(name, {})
        kept.pop(piece.topic, None)
        kept[piece.topic] = piece
        if len(kept) > most:
            del kept[next(iter(kept))]


def _nearest(index: dict[str, dict[str, _Piece]], names: set[str]) -> list[_Piece]:
    pieces = {piece for name in names if name in index for piece in index[name].values()}
    return sorted(pieces, key=lambda piece: (-piece.offset, piece.snippet.latex))


def _setting(
    declarations: Iterable[_Piece], functions: Iterable[_Piece], definitions: Iterable[_Piece] = ()
) -> Setting:
    stated = _first_of_each_topic(declarations)
    groups: dict[Offer, list[_Piece]] = {
        "definitions": _first_of_each_topic(definitions),
        "declarations": [piece for piece in stated if piece.kind in ("shape", "rank")],
        "functions": [
            *(piece for piece in stated if piece.kind == "function"),
            *_first_of_each_topic(functions),
        ],
    }
    context = tuple((piece.snippet, offer) for offer, pieces in groups.items() for piece in pieces)
    operators = tuple(piece.snippet for piece in stated if piece.kind in _OF_SIGNS)
    defined = {name for piece in groups["functions"] for name in piece.outline.functions}
    unusual = (piece for piece in stated if piece.kind in ("variable", "supplied"))
    variables = tuple(piece.snippet for piece in unusual if defined.isdisjoint(piece.outline.declares))
    images = tuple(piece.snippet for piece in stated if piece.kind == "image")
    return Setting(context, operators, variables, images)


def _first_of_each_topic(pieces: Iterable[_Piece]) -> list[_Piece]:
    first: dict[str, _Piece] = {}
    for piece in pieces:
        first.setdefault(piece.topic, piece)
    return list(first.values())
