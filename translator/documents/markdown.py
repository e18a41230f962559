"""The math of Markdown, plain text and notebooks.

markdown-it finds the code blocks and headings. Its math plugins each know one dialect and keep
no positions within a paragraph, so the delimiters are matched here.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from translator.diagnostics import error
from translator.documents.containers import opened
from translator.documents.definitions import Arguments, read_definition, split_definitions
from translator.documents.pieces import DISPLAY_NAME, Math, Place, Scope, Section, Text, stands_alone, tidy

_PANDOC_DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareMathOperator", "def")
_MARK = re.compile(
    rf"""\\begin\{{(?P<environment>{DISPLAY_NAME})\}}
    | (?P<opener>\$\$|\$`|\$|\\{{1,2}}[\[(])
    | (?P<code>`+|<!--|<(?:pre|code|script|style)(?=[\s>]))
    | \\(?P<definer>{"|".join(_PANDOC_DEFINERS)})(?![a-zA-Z])
    | \\.""",
    re.S | re.X,
)
_CLOSERS = {
    "$$": "$$",
    "$`": "`$",
    "\\[": "\\]",
    "\\(": "\\)",
    "\\\\[": "\\\\]",
    "\\\\(": "\\\\)",
    "<!--": "-->",
}
_TEXT = r"\\text[a-z]*\{[^{}\n]*\}"  # which may hold dollars of its own
_DOLLARS = re.compile(rf"(?:{_TEXT}|(?!{_TEXT})\\.|[^\\$\n]|\n(?![ \t]*\n)){{1,2000}}?(?=\$)", re.S)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_MATH_SIGNS = re.compile(r"[\\=^_+]")
_ESCAPED = re.compile(r"\\([\\_*])")
_QUOTE = re.compile(r"^[ \t]*(?:>[ \t]?)+", re.M)
_IN_QUOTE = re.compile(r"\s*(?:(?:[-+*]|\d+[.)])\s+)*>")
_INDENTED_MATH = re.compile(r"\s*(?:\$\$|\\\[|\\begin\{)")
# After a display: MyST's "(name)", Quarto's "{#eq-name}", and d2l's ":eqlabel:`name`".
_LABEL = re.compile(r"[ \t]*\(([\w:.-]+)\)[ \t]*(?=\n|\Z)|[ \t]*\{#([\w:.-]+)\}|\s{0,8}:eqlabel:`([^`\n]+)`")
_FENCE_OPTION = re.compile(r"^[ \t]*:([\w-]+):[ \t]*(.*)\n", re.M)
_MATH_FENCES = ("math", "{math}", "katex")


class _Block(NamedTuple):
    start: int
    end: int
    kind: str  # "code", "math" or "heading"
    content: str


def read_markdown(name: str, source: str) -> Text:
    reader = _Reader(name)
    reader.read(source, 0)
    reader.end_prose()
    return reader.document


def read_notebook(name: str, source: str) -> Text:
    reader = _Reader(name)
    try:
        notebook = json.loads(source)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        texts = ["".join(cell["source"]) if cell["cell_type"] == "markdown" else "" for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError) as failure:
        reason = failure if isinstance(failure, json.JSONDecodeError) else "it has no list of cells"
        raise error("bad-document", f"{name} is not a notebook: {reason}") from None
    for number, text in enumerate(texts, 1):
        if text:
            reader.read(text.encode(errors="replace").decode().replace("\r\n", "\n"), number)
    reader.end_prose()
    return reader.document


class _Reader:
    def __init__(self, name: str) -> None:
        from markdown_it import MarkdownIt

        self.document = Text()
        self._parser = MarkdownIt("commonmark", {"html": False}).disable("inline")
        self._place = Place(name, 1)
        self._section = Section()
        self._prose: list[str] = []
        self._text = ""
        self._arguments = Arguments("")
        self._counted = 0
        self._absent: set[str] = set()

    def read(self, text: str, cell: int) -> None:
        text = opened(text, self._parser)
        self._text, self._arguments, self._counted, self._absent = text, Arguments(text), 0, set()
        self._place = Place(self._place.file, 1, cell)
        position = 0
        for block in self._blocks():
            position = self._scan(position, block.start)
            # A block that starts inside a formula is none: a line of "=" there underlines no heading.
            if position > block.start:
                continue
            position = block.end
            if block.kind == "math":
                labels = tuple(
                    v for key, v in _FENCE_OPTION.findall(block.content) if key in ("label", "name")
                )
                self._add(_FENCE_OPTION.sub("", block.content), block.start, True, labels=labels)
            elif block.kind == "heading":
                self.end_prose()
                self._section = Section(block.content)
                self.document.title = self.document.title or block.content
            else:
                self._prose.append("\n\n")
        self._scan(position, len(text))
        self._prose.append("\n\n")

    def end_prose(self) -> None:
        self.document.end_prose("".join(self._prose), self._section)
        self._prose = []

    def _blocks(self) -> Iterator[_Block]:
        starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
        tokens = self._parser.parse(self._text)
        for number, token in enumerate(tokens):
            if token.map is None:
                continue
            start, end = starts[token.map[0]], min(starts[token.map[1]], len(self._text))
            if token.type == "fence":
                yield _Block(
                    start, end, "math" if token.info.strip() in _MATH_FENCES else "code", token.content
                )
            elif token.type == "code_block" and not _INDENTED_MATH.match(token.content):
                yield _Block(start, end, "code", "")
            elif token.type == "heading_open":
                title = tokens[number + 1].content
                if token.markup[0] == "#" or not re.search(r"[\n$\\]", title):
                    yield _Block(start, end, "heading", re.sub(r"[*`$]", "", title))

    def _scan(self, position: int, limit: int) -> int:
        """Read what starts before `limit`, and return where that ends."""
        text = self._text
        while mark := _MARK.search(text, position, limit):
            self._prose.append(text[position : mark.start()])
            if mark["code"]:
                end = self._code_end(mark)
            elif mark["definer"]:
                end = self._definition(mark)
            else:
                end = self._math(mark) if mark["environment"] or mark["opener"] else None
            if end is None:
                self._prose.append(mark[0])
            position = end or mark.end()
        self._prose.append(text[position:limit])
        return max(position, limit)

    def _definition(self, mark: re.Match[str]) -> int | None:
        """Pandoc obeys one that stands outside any formula."""
        found = read_definition(mark["definer"], self._text, self._arguments, mark.end())
        if not found or not found[0].name.startswith("\\"):
            return None
        self.document.scope = Scope(self._text[mark.start() : found[1]], self.document.scope)
        return found[1]

    def _find(self, closer: str, start: int, *, within_paragraph: bool) -> int | None:
        if closer in self._absent:
            return None
        end = self._text.find(closer, start)
        if end < 0:
            self._absent.add(closer)
        return None if end < 0 or (within_paragraph and _BLANK_LINE.search(self._text, start, end)) else end

    def _code_end(self, mark: re.Match[str]) -> int | None:
        span = mark[0][0] == "`"
        closer = mark[0] if span else _CLOSERS.get(mark[0], f"</{mark[0][1:]}>")
        end = self._find(closer, mark.end(), within_paragraph=span)
        return None if end is None else end + len(closer)

    def _math(self, mark: re.Match[str]) -> int | None:
        text, opener, start = self._text, mark[0], mark.start()
        environment = mark["environment"] or ""
        line = text[max(start - 80, 0) : start].rpartition("\n")[2]
        if opener == "$":
            found = _DOLLARS.match(text, mark.end())
            if not found or _is_price(found[0], line[-1:], text[found.end() + 1 : found.end() + 2]):
                return None
            body, end = found[0], found.end() + 1
        else:
            closer = f"\\end{{{environment}}}" if environment else _CLOSERS[opener]
            # Only a formula that starts a line may hold a blank one.
            stop = self._find(closer, mark.end(), within_paragraph=bool(line.strip(" \t>")))
            if stop is None:
                return None
            body, end = text[mark.end() : stop], stop + len(closer)
        if "```" in body:
            return None
        if _IN_QUOTE.match(line):
            body = _QUOTE.sub("", body)
        if opener.startswith("\\\\"):
            body = _ESCAPED.sub(r"\1", body)
        display = stands_alone(text, start, end) or bool(environment)
        if opener.endswith("[") and not display:
            if not _MATH_SIGNS.search(body):
                return None  # brackets escaped from Markdown, as around a citation
            display = True
        if opener == "$$" and not display:
            # Jekyll's kramdown writes inline math in double dollars too.
            in_sentence = line.strip() and re.match(r"[ ,.]*[^\s\d,.({:]", text[end : end + 8])
            display = not in_sentence or "=" in body
        label = _LABEL.match(text, end) if display else None
        self._add(body, start, display, environment, tuple(filter(None, label.groups())) if label else ())
        return label.end() if label else end

    def _add(
        self, body: str, start: int, display: bool, environment: str = "", labels: tuple[str, ...] = ()
    ) -> None:
        document = self.document
        # As in MathJax, a definition in one formula holds for all that follow.
        definitions, body = split_definitions(body)
        for definition in definitions:
            document.scope = Scope(definition, document.scope)
        latex, inner_labels = tidy(body, environment)
        if not latex:
            return
        line = self._place.line + self._text.count("\n", self._counted, start)
        self._place, self._counted = self._place._replace(line=line), start
        self.end_prose()
        document.math.append(
            Math(latex, display, self._place, self._section, document.scope, inner_labels + labels)
        )


def _is_price(body: str, before: str, after: str) -> bool:
    """Whether two dollar signs, with these characters outside them, are money or shell variables."""
    if body[0].isspace() and before.isdigit():
        return True
    if after.isdigit():
        return body[0].isdigit() or body[-1].isspace()
    return body[0].isspace() != body[-1].isspace() and (body[0].isdigit() or not _MATH_SIGNS.search(body))
