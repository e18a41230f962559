r"""Reading a box's blocks. algorithmic ends each with a command, and algorithm2e gives it its body in braces.

\For{$i \in S$} ... \EndFor            \For{$i \in S$}{ ... }
"""

from __future__ import annotations

import re
from dataclasses import replace

from translator.diagnostics import Span, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.syntax.box_marks import is_aligned_box
from translator.syntax.boxes import commands as b
from translator.syntax.boxes.aligned import as_lines
from translator.syntax.boxes.commands import Line
from translator.syntax.boxes.lines import END, BoxStream, Lines, extent
from translator.syntax.boxes.steps import header, step, text_of, without_keywords
from translator.syntax.boxes.tree import (
    Body,
    Box,
    Branch,
    If,
    Node,
    Pieces,
    Repeat,
    Return,
)
from translator.syntax.boxes.typed import Row, block, conditional, nested
from translator.syntax.macros import Macros
from translator.syntax.stream import too_deep
from translator.syntax.tokens import Token, tokenize

_ALGORITHMIC = (
    r"\\begin\s*\{algorithmic\}|\\(?:State|STATE|REQUIRE|Require|Until|UNTIL|End(?:For|While|If)|END[A-Z]+)\b"
)
_ENDS_BODY = (Line.CLOSE, Line.UNTIL, Line.ELSE, Line.ELSE_IF)


def read_box(text: str, macros: Macros | None) -> Box:
    is_aligned = is_aligned_box(text)
    stream = BoxStream(as_lines(text) if is_aligned else tokenize(text), len(text), macros)
    closed_blocks = is_aligned or bool(re.search(_ALGORITHMIC, re.sub(r"(?<!\\)%.*", "", text)))
    lines = Lines(stream, closed_blocks)
    body = _Blocks(lines).body()
    if (stray := stream.peek()).text:
        raise _stray(stray)
    if not body:
        raise error("empty", "this box has no steps")
    label = lines.labels[0] if lines.labels else None
    return Box(Span(0, len(text)), lines.caption, label, body, stream.definitions.frozen())


class _Blocks:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._stream = lines.stream
        self._depth = 0

    def body(self) -> Body:
        """Up to the end of the text or of an argument, or to a command that ends a block."""
        rows: list[Row] = []
        while (token := self._stream.peek()).text not in ("", END):
            kind = Line.OPEN if self._lines.variant_of(token) else b.LINES.get(token.text)
            if kind in _ENDS_BODY and (self._lines.closed_blocks or kind in (Line.CLOSE, Line.UNTIL)):
                break
            if kind is None:
                nodes = step(token.span, self._lines.line(), typed=False)
            elif kind in (Line.ELSE, Line.ELSE_IF):
                nodes = (self._with_branch(rows.pop().node if rows else None, self._stream.take()),)
            else:
                self._lines.start_step()
                nodes = self._read(kind, self._stream.take())
            is_line = kind in (None, Line.STEP, Line.UNNUMBERED, Line.ITEM, Line.RETURN)
            rows += [Row(self._lines.indent if is_line else 0, node) for node in nodes]
        return nested(rows)

    def _read(self, kind: Line, command: Token) -> Body:
        lines = self._lines
        match kind:
            case Line.STEP | Line.UNNUMBERED:
                return step(command.span, lines.line(), numbered=kind is Line.STEP)
            case Line.RETURN:
                value = lines.line()
                return (Return(extent(command.span, value), value),)
            case Line.ITEM:
                title = text_of(lines.pieces_of(self._stream.optional(command) or (), command))
                if re.search("[A-Za-z]{3}", title):
                    return (header(command.span, title, lines.line(until_display=True)),)
                return step(command.span, lines.line())
            case Line.HEADER:
                return (self._header(command),)
            case Line.REPEAT:
                return (self._repeat(command),)
            case Line.IF_ELSE:
                then = self._branch(command, self._head(command))
                return (conditional(then, self._branch(command, None)),)
        return (self._block(command),)

    def _header(self, command: Token) -> Node:
        lines = self._lines
        if command.text in b.HEADERS:
            title, holder = b.HEADERS[command.text]
            if holder in self._stream.definitions.table:
                title = text_of(lines.pieces_of([command._replace(text=holder)], command)) or title
        else:
            title = text_of(lines.argument(command))
        braced = not lines.closed_blocks or (
            command.text == r"\@header" and self._stream.upcoming().text == "{"
        )
        return header(
            command.span, title, lines.argument(command) if braced else lines.line(until_display=True)
        )

    def _block(self, command: Token) -> Node:
        lines = self._lines
        if command.text == r"\@open":
            title, head = without_keywords(lines.argument(command))
        elif command.text in (r"\@headed", r"\@block"):
            title = text_of(lines.argument(command)).lower().rstrip(": ")
            head = self._head(command) if command.text == r"\@headed" else ()
        else:
            title = b.OPENERS[lines.variant_of(command) or command.text]
            if title == "procedure" and command.text.istitle() and lines.closed_blocks:
                head = (lines.call(command),)
            else:
                head = () if title in b.WITHOUT_HEAD else self._head(command)
        if title == "if":
            return self._conditional(command, head)
        body = self._body_of(command)
        if not lines.closed_blocks:
            return block(_span(command.span, head, body), title, head, body)
        closer = self._closer(command, title)
        ending, condition = (
            without_keywords(lines.argument(closer)) if closer.text == r"\@close" else ("", ())
        )
        span = extent(command.span.to(closer.span), condition)
        if ending in ("while", "until") and condition:
            return Repeat(span, body, condition, until=ending == "until")
        return block(span, title, head, body)

    def _conditional(self, command: Token, condition: Pieces) -> If:
        found = conditional(self._branch(command, condition))
        if not self._lines.closed_blocks:
            return found
        while b.LINES.get(self._stream.peek().text) in (Line.ELSE, Line.ELSE_IF):
            found = self._with_branch(found, self._stream.take())
        closer = self._closer(command, "if")
        self._stream.skip("m" if closer.text == r"\@close" else "", closer)
        return replace(found, span=found.span.to(closer.span))

    def _with_branch(self, before: Node | None, command: Token) -> If:
        if not isinstance(before, If) or before.branches[-1].condition is None:
            raise error("malformed", f"{command.text} follows no if", command.span)
        condition = self._head(command) if b.LINES[command.text] is Line.ELSE_IF else None
        return conditional(*before.branches, self._branch(command, condition))

    def _branch(self, command: Token, condition: Pieces | None) -> Branch:
        body = self._body_of(command)
        return Branch(_span(command.span, condition or (), body), condition, body)

    def _repeat(self, command: Token) -> Repeat:
        lines = self._lines
        if not lines.closed_blocks:
            ending = text_of(lines.argument(command)).lower() if command.text == r"\@repeat" else "until"
            condition = self._head(command)
            body = self._body_of(command)
            return Repeat(_span(command.span, condition, body), body, condition, until="while" not in ending)
        body = self._body_of(command)
        if b.LINES.get(self._stream.peek().text) is not Line.UNTIL:
            raise _unclosed(command, r"\UNTIL" if command.text.isupper() else r"\Until")
        closer = self._stream.take()
        condition = self._head(closer)
        return Repeat(extent(command.span.to(closer.span), condition), body, condition)

    def _head(self, command: Token) -> Pieces:
        self._skip_comment(command)
        return self._lines.argument(command)

    def _skip_comment(self, command: Token) -> None:
        """algorithmic takes one in square brackets after a keyword, and algorithm2e in round ones."""
        if self._lines.closed_blocks:
            self._stream.optional(command)
        elif self._stream.accept("("):
            self._stream.until(")", command, nesting="(")

    def _body_of(self, command: Token) -> Body:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(command.span)
        self._skip_comment(command)
        if self._lines.closed_blocks:
            body = self.body()
        else:
            self._lines.enter(self._stream.argument(command), command)
            body = self.body()
            self._lines.leave()
        self._depth -= 1
        return body

    def _closer(self, command: Token, title: str) -> Token:
        closer = self._stream.peek()
        word = title.split()[0] if title else ""
        if b.LINES.get(closer.text) is not Line.CLOSE:
            raise _unclosed(
                command, rf"\END{word.upper()}" if command.text.isupper() else rf"\End{word.title()}"
            )
        closed = closer.text[len(r"\End") :].lower().replace("function", "procedure")
        if "@" not in command.text + closer.text and word not in closed:
            raise error("malformed", f"{command.text} is closed by {closer.text}", closer.span)
        return self._stream.take()


def _span(start: Span, head: Pieces, body: Body) -> Span:
    return extent(start, head).to(body[-1].span) if body else extent(start, head)


def _unclosed(command: Token, closer: str) -> TranslationError:
    name = "this block" if "@" in command.text else command.text
    return error("malformed", f"{name} is never closed", command.span, f"add the missing {closer}")


def _stray(token: Token) -> TranslationError:
    name = "this end" if "@" in token.text else token.text
    return error("malformed", f"{name} closes nothing", token.span)
