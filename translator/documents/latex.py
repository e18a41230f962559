"""The math of a LaTeX document."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from operator import itemgetter

from translator.diagnostics import error
from translator.documents.definitions import Arguments, Definition
from translator.documents.files import Files
from translator.documents.flatten import Flat, flatten
from translator.documents.pieces import DISPLAY_NAME, Math, Place, Section, Text, stands_alone, tidy

_MARK = re.compile(
    rf"""\\begin\s*\{{(?P<display>{DISPLAY_NAME}|math)\}}
    | \\(?P<side>begin|end)\s*\{{(?P<box>tabular|tabulary|tabularx|tikzpicture|figure|table|algorithm)\*?\}}
    | \\(?P<heading>part|chapter|(?:sub)*section)(?![a-zA-Z])\*?
    | (?P<opener>\$\$?|\\[\[(])
    | \\.""",
    re.S | re.X,
)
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
    text, arguments = flat.text, Arguments(flat.text)
    title = _TITLE.search(text)
    document = Text(
        _heading(arguments, title.end(), flat.definitions)[0] if title else "",
        scope=flat.scopes[-1][1],
        warnings=flat.warnings,
    )
    places = _Places(flat)
    section = Section()
    boxes: Counter[str] = Counter()
    body = _BODY.search(text)
    position = prose = first = body.end() if body else 0
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["box"]:
            boxes[mark["side"]] += 1
        elif mark["heading"]:
            document.end_prose(_uncomment(text[prose : mark.start()]), section)
            name, position = _heading(arguments, position, flat.definitions)
            section, prose = Section(name), position
        elif mark["display"] or mark["opener"]:
            environment = mark["display"] or ""
            display = environment != "math" and mark["opener"] not in ("$", "\\(")
            end, position, closed = (
                _end_environment(text, position, environment)
                if environment
                else _end(text, position, mark[0])
            )
            latex, labels = tidy(_uncomment(text[mark.end() : end]), environment if display else "")
            if not latex or not (closed or display):
                continue
            if not display and boxes["begin"] <= boxes["end"]:
                display = _alone(text, first, mark.start(), position)
            scope = flat.scopes[bisect_right(flat.scopes, max(end - 1, 0), key=itemgetter(0)) - 1][1]
            document.end_prose(_uncomment(text[prose : mark.start()]), section)
            document.math.append(
                Math(latex, display, places.at(mark.start()), section, scope, labels, closed)
            )
            prose = position
    document.end_prose(_uncomment(text[prose:]), section)
    if not document.math and "\\includepdf" in text:
        advice = "arXiv has no LaTeX of such a paper: give its formulas one at a time"
        raise error("bad-document", f"{main} only wraps a PDF, which keeps no LaTeX", help=advice)
    return document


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
