"""The math of a LaTeX document."""

from __future__ import annotations

import re
from bisect import bisect_right
from operator import itemgetter
from typing import NamedTuple

from translator.diagnostics import error
from translator.documents.definitions import Arguments, Definition
from translator.documents.files import Files
from translator.documents.flatten import Flat, flatten
from translator.documents.pieces import (
    DISPLAY_NAME,
    BoxText,
    Math,
    Place,
    Scope,
    Section,
    Text,
    labels_in,
    stands_alone,
    tidy,
)
from translator.syntax.box_marks import is_box_environment

_MARK = re.compile(
    rf"""\\begin\s*\{{(?P<display>{DISPLAY_NAME}|math)\}}
    | \\(?P<side>begin|end)\s*\{{(?P<environment>[^{{}}\\]{{1,40}})\}}
    | \\(?P<heading>part|chapter|(?:sub)*section)(?![a-zA-Z])\*?
    | (?P<appendix>\\appendix(?![a-zA-Z]))
    | (?P<opener>\$\$?|\\[\[(])
    | \\.""",
    re.S | re.X,
)
_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
_FLOATS = re.compile(r"(?:tabular[xy]?|tikzpicture|figure|table|algorithm)\*?")
_MAX_ENVIRONMENTS = 40
_CLOSERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_INSIDE = re.compile(r"\\.|[{}$]|\n[ \t]*\n", re.S)
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|\\begin\s*\{" + DISPLAY_NAME + r"\}|\Z")
_BODY = re.compile(r"\\begin\s*\{document\}")
_TITLE = re.compile(r"\\(?:icml)?title(?![a-zA-Z])")
_COMMENT_LINE = re.compile(r"^[ \t]*%\n", re.M)
_COMMENT = re.compile(r"(\\.)|%", re.S)
_CENTRED = re.compile(r"\\(?:begin|end)\s*\{center\}|\\(?:par|centering|noindent)\b")
_WORDS_FOLLOW = re.compile(r"[ ,.;]*[\w(-]")
_ASIDES = re.compile(r"\\(?:label|thanks|footnote|cite[a-z]*|[vh]space\*?|color|textcolor|ref)\s*\{[^{}]*\}")
_WORD = re.compile(r"\\[a-zA-Z]+")
_MARKUP = re.compile(r"\\([&%_#])|\\[a-zA-Z]+\*?|\\[^\\ ,]|[{}$%]")


def read_latex(files: Files, main: str, source: str) -> Text:
    flat = flatten(files, main, source)
    document = _Reader(flat).read()
    if not document.math and "\\includepdf" in flat.text:
        advice = "arXiv has no LaTeX of such a paper: give its formulas one at a time"
        raise error("bad-document", f"{main} only wraps a PDF, which keeps no LaTeX", help=advice)
    return document


class _OpenBox(NamedTuple):
    environment: str
    start: int
    place: Place
    first: int  # the number of formulas before it


class _Reader:
    def __init__(self, flat: Flat) -> None:
        self._flat, self._text, self._arguments = flat, flat.text, Arguments(flat.text)
        title = _TITLE.search(flat.text)
        name = _heading(self._arguments, title.end(), flat.definitions)[0] if title else ""
        self._document = Text(name, scope=flat.scopes[-1][1], warnings=flat.warnings)
        self._places = _Places(flat)
        self._section = Section()
        self._titles: dict[int, str] = {}  # by level
        self._in_appendix = False
        self._environments: list[str] = []
        self._box: _OpenBox | None = None
        body = _BODY.search(flat.text)
        self._first = self._prose = body.end() if body else 0

    def read(self) -> Text:
        position = self._first
        while mark := _MARK.search(self._text, position):
            position = mark.end()
            if mark["environment"]:
                (self._begin if mark["side"] == "begin" else self._end)(mark["environment"], mark)
            elif mark["heading"]:
                position = self._start_section(mark)
            elif mark["appendix"]:
                self._in_appendix = True
            elif mark["display"] or mark["opener"]:
                position = self._math(mark)
        self._end_prose(len(self._text))
        return self._document

    def _end_prose(self, end: int) -> None:
        self._document.end_prose(_uncomment(self._text[self._prose : end]), self._section)

    def _scope(self, offset: int) -> Scope:
        scopes = self._flat.scopes
        return scopes[bisect_right(scopes, max(offset - 1, 0), key=itemgetter(0)) - 1][1]

    def _start_section(self, mark: re.Match[str]) -> int:
        self._end_prose(mark.start())
        name, self._prose = _heading(self._arguments, mark.end(), self._flat.definitions)
        level = _LEVELS.index(mark["heading"]) if mark["heading"] in _LEVELS else len(_LEVELS)
        self._titles = {above: title for above, title in self._titles.items() if above < level}
        self._section = Section(name, parents=tuple(self._titles.values()), in_appendix=self._in_appendix)
        self._titles[level] = name
        return self._prose

    def _begin(self, name: str, mark: re.Match[str]) -> None:
        self._in_appendix = self._in_appendix or name.startswith("appendi")
        if len(self._environments) < _MAX_ENVIRONMENTS:
            self._environments.append(name)
        if not self._box and is_box_environment(name):
            self._box = _OpenBox(name, mark.start(), self._places.at(mark.start()), len(self._document.math))

    def _end(self, name: str, mark: re.Match[str]) -> None:
        while name in self._environments and self._environments.pop() != name:
            pass
        if self._box and self._box.environment == name:
            # The last definition within it may stand in an inner environment.
            inner = (
                max(self._text.rfind("\\end{algorithmic}", self._box.start, mark.start()), 0) or mark.start()
            )
            latex = _uncomment(self._text[self._box.start : mark.end()])
            math = Math(latex, True, self._box.place, self._section, self._scope(inner), labels_in(latex))
            self._document.boxes.append(BoxText(math, self._box.first, len(self._document.math)))
            self._box = None

    def _math(self, mark: re.Match[str]) -> int:
        text, environment = self._text, mark["display"] or ""
        display = environment != "math" and mark["opener"] not in ("$", "\\(")
        if environment:
            end, position, closed = _end_environment(text, mark.end(), environment)
        else:
            end, position, closed = _end(text, mark.end(), mark[0])
        latex, labels = tidy(_uncomment(text[mark.end() : end]), environment if display else "")
        if not latex or not (closed or display):
            return position
        if not display and not any(map(_FLOATS.fullmatch, self._environments)):
            display = _alone(text, self._first, mark.start(), position)
        self._end_prose(mark.start())
        place, within = self._places.at(mark.start()), tuple(self._environments)
        self._document.math.append(
            Math(latex, display, place, self._section, self._scope(end), labels, closed, within=within)
        )
        self._prose = position
        return position


class _Places:
    """File and line for offsets that are asked for in order."""

    def __init__(self, flat: Flat) -> None:
        self._flat = flat
        self._counted = (-1, 0)  # an offset, and its line

    def at(self, offset: int) -> Place:
        places = self._flat.places
        start, place, exact = places[bisect_right(places, offset, key=itemgetter(0)) - 1]
        if not exact:
            return place
        start, line = self._counted if self._counted[0] >= start else (start, place.line)
        self._counted = (offset, line + self._flat.text.count("\n", start, offset))
        return Place(place.file, self._counted[1])


def _end(text: str, start: int, opener: str) -> tuple[int, int, bool]:
    r"""Where the formula ends, where the text goes on, and whether it was closed. `\text{$x$}` is inside."""
    closer, depth = _CLOSERS[opener], 0
    for token in _INSIDE.finditer(text, start):
        if text.startswith(closer, token.start()) and (not depth or opener != "$"):
            return token.start(), token.start() + len(closer), True
        depth += (token[0] == "{") - (token[0] == "}")
        if opener == "\\[":
            if token[0] == opener:
                break
        elif token[0][0] == "\n" or (depth < 0 and opener == "$"):
            return token.start(), token.start(), False
    return _unclosed(text, start)


def _end_environment(text: str, start: int, name: str) -> tuple[int, int, bool]:
    found = re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}").search(text, start)
    return (found.start(), found.end(), True) if found and found[1] == "end" else _unclosed(text, start)


def _unclosed(text: str, start: int) -> tuple[int, int, bool]:
    found = _PARAGRAPH_END.search(text, start)
    end = found.start() if found else len(text)
    return end, end, False


def _alone(text: str, first: int, start: int, end: int) -> bool:
    if _WORDS_FOLLOW.match(text, end):
        return False
    before = "\n\n" * (start - first <= 200) + text[max(start - 200, first) : start]
    after = text[end : end + 200]
    before, after = (_CENTRED.sub("\n\n", _uncomment(side)) for side in (before, after))
    return stands_alone(f"{before}${after}", len(before), len(before) + 1)


def _uncomment(text: str) -> str:
    if "%" not in text:
        return text
    head, newline, rest = text.partition("\n")
    return _COMMENT.sub(lambda found: found[1] or "", head + newline + _COMMENT_LINE.sub("", rest))


def _heading(arguments: Arguments, position: int, definitions: dict[str, Definition]) -> tuple[str, int]:
    """A heading's argument as plain text, and the position after it."""
    title, end = arguments.required(arguments.optional(position)[1]) or ("", position)

    def spell(command: re.Match[str]) -> str:
        definition = definitions.get(command[0])
        return (
            f"{{{definition.body}}}"
            if definition and definition.body and not definition.delimiters
            else command[0]
        )

    for _ in range(3):
        title = _WORD.sub(spell, title[:1_000])
    title = _MARKUP.sub(lambda found: found[1] or "", _ASIDES.sub("", title).replace("\\\\", " "))
    return " ".join(re.sub(r"~|\\[ ,]", " ", title).split()), end
