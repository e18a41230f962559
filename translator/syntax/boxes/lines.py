"""Reading one line of a box: its words, its formulas and the comment that ends it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from translator.diagnostics import Span, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.syntax import commands as c
from translator.syntax.box_marks import is_box_environment
from translator.syntax.boxes import commands as b
from translator.syntax.boxes.tree import Call, Math, NewLine, Piece, Pieces, Reference, Style, Unknown, Words
from translator.syntax.environments import ENVIRONMENTS
from translator.syntax.expansion import Expander
from translator.syntax.macros import Macro
from translator.syntax.stream import never_closed, too_deep
from translator.syntax.tokens import BLANKS, PARAGRAPH, Token, spelling
from translator.syntax.vocabulary import BUILT_IN, MATH_DELIMITERS

END = r"\@end"  # follows the tokens of an argument that is being read
_LENGTH = r"\s*=?\s*-?\s*[\d.]*\s*(?:pt|em|ex|mu|cm|mm|in|\\[a-zA-Z@]+)"
_LINE_LENGTH = r"\*?\s?\[\s*-?[\d.]+\s*[a-z]{2}\]"
# Within a line, "//", "#" and "%" may also be a division, "number of" and a percentage.
_COMMENT = re.compile(r"/\*|^// ?[A-Za-z]{3}|// ?[A-Za-z]+ [A-Za-z]{2}|(?<!\S)# (?!of\b)|%%|[▷▹]")
_COMMENT_LINE = re.compile(r"//|#|%")
_POINTS = {"pt": 1, "mm": 2.85, "cm": 28.5, "in": 72, "ex": 4.3}
_QUAD = 10  # points
_COMMENT_SIGNS = (
    r"\triangleright",
    r"\rhd",
    r"\vartriangleright",
    r"\blacktriangleright",
    "//",
    r"\backslash\backslash",
)
_BULLETS = (r"\bullet", r"\cdot", r"\circ")


class BoxStream(Expander):
    def _macro(self, token: Token) -> Macro | None:
        """A paper may redefine a keyword's look, but only a mark changes what it is."""
        macro = super()._macro(token)
        is_mark = macro is not None and any(
            part.text in b.FIXED for part in macro.body[:1] if "@" in part.text
        )
        return None if token.text in b.FIXED | b.LISTINGS and not is_mark else macro


class Lines:
    """`closed_blocks` is true of algorithmic, where only the next command ends a line."""

    def __init__(self, stream: BoxStream, closed_blocks: bool) -> None:
        self.stream = stream
        self.closed_blocks = closed_blocks
        self.caption: Pieces = ()
        self.labels: list[str] = []  # the likeliest to be the box's own first
        self.indent = 0.0  # of the last line, in points
        self._styles = [Style.PLAIN]
        self._after_caption = False
        self._depth = 0

    def argument(self, owner: Token) -> Pieces:
        """An argument that holds no steps, such as a condition."""
        return self.pieces_of(self.stream.argument(owner), owner)

    def pieces_of(self, tokens: Sequence[Token], owner: Token) -> Pieces:
        self.enter(tokens, owner)
        pieces = self.line(whole=True)
        self.leave()
        return pieces

    def enter(self, tokens: Sequence[Token], owner: Token) -> None:
        """Read these tokens next, up to END."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(owner.span)
        self.stream.spend(len(tokens), owner)
        self.stream.push(
            [owner._replace(text="{"), *tokens, owner._replace(text="}"), owner._replace(text=END)]
        )

    def leave(self) -> None:
        token = self.stream.take()
        if token.text != END:
            raise error("malformed", f"{token.text} is out of place here", token.span)
        self._depth -= 1

    def line(self, whole: bool = False, until_display: bool = False) -> Pieces:
        """The pieces up to the next command that starts a line. `whole` reads on past the ends of lines."""
        line = _Line()
        wraps = whole or self.closed_blocks
        while (token := self.stream.peek()).text not in ("", END) and not self.starts_line(token):
            if until_display and line.pieces and self._display_follows(token):
                break
            self.stream.take()
            if token.text in c.LINE_BREAKS or (token.text in (PARAGRAPH, r"\par", r"\BlankLine")):
                if skip := re.match(_LINE_LENGTH, self.stream.ahead(16)):
                    self.stream.skip_text(skip.end(), token.span)
                if not wraps:
                    break
                line.end_row(token.span)
            elif token.text == r"\;" and not wraps:
                break
            elif token.text in b.COMMENTS:
                if self._comment(token, line) and not wraps:
                    break
            else:
                self._read(token, line)
        self.indent = line.indent
        return line.finished()

    def starts_line(self, token: Token) -> bool:
        return token.text in b.LINES or bool(self.variant_of(token))

    def variant_of(self, token: Token) -> str:
        r"""Local copies of the packages add blocks such as `\FORC` and `\ForEachP`."""
        found = re.fullmatch(r"(\\(?:FOR(?:ALL|EACH)?|For(?:All|Each)?|WHILE|While))[A-Z]\w*", token.text)
        return found[1] if found and token.text not in b.LINES else ""

    def _comment(self, command: Token, line: _Line) -> bool:
        """Drop it. True if it ends its line in algorithm2e, as all do but those that flow with the text."""
        self.stream.accept("*")
        place = spelling(self.stream.optional(command) or [])
        if self.stream.upcoming().text == "{":
            self.stream.argument(command)
        else:
            line.in_comment = True
        return place != "h"

    def _display_follows(self, token: Token) -> bool:
        ahead = self.stream.ahead(20)
        return ahead.startswith(("$$", r"\[")) or (token.text == r"\begin" and _is_display(ahead))

    def _read(self, token: Token, line: _Line) -> None:
        text, stream = token.text, self.stream
        if text == "{":
            self._styles.append(self._styles[-1])
        elif text == "}":
            del self._styles[max(len(self._styles) - 1, 1) :]
        elif text in MATH_DELIMITERS:
            line.add(self._math(token))
        elif text in BLANKS or text in c.SPACES or text == "&":
            line.add_space(c.SPACES.get(text, 0) * _QUAD / c.SPACES[r"\quad"], token.span)
        elif text in (r"\^", r"\~") and stream.ahead(2) == "{}":
            line.add_text(text[1], token.span, self._styles[-1])
        elif text[0] != "\\" or text in b.CHARACTERS:
            line.add_text(b.CHARACTERS.get(text, text), token.span, self._styles[-1])
        elif keyword := b.KEYWORDS.get(text) or b.USUAL_KEYWORDS.get(text):
            line.add(Words(token.span, keyword, Style.BOLD))
        elif text in c.FONT_SWITCHES and text in b.STYLES:
            self._styles[-1] = b.STYLES[text]
        elif text in b.STYLES:
            tokens = stream.argument(token)
            stream.spend(len(tokens), token)
            stream.push([*tokens, token._replace(text="}")])
            self._styles.append(b.STYLES[text])
        else:
            self._command(token, line)

    def _command(self, token: Token, line: _Line) -> None:
        text, stream = token.text, self.stream
        if text in (r"\begin", r"\end"):
            self._environment(token, line)
        elif text in (r"\caption", r"\captionof"):
            stream.skip("mo" if text == r"\captionof" else "*o", token)
            self._after_caption = True
            self.caption = self.argument(token)
        elif text == r"\label":
            stream.optional(token)
            self.labels.insert(
                0 if self._after_caption else len(self.labels), spelling(stream.argument(token))
            )
            self._after_caption = False
        elif text in b.REFERENCES:
            stream.accept("*")
            label = stream.argument(token)
            line.add(Reference(_through(token, label), spelling(label)))
        elif text == r"\Call":
            line.add(self.call(token))
        elif text == r"\ensuremath":
            tokens = stream.argument(token)
            line.add(_math_piece(_through(token, tokens), tokens))
        elif text in b.LISTINGS:
            raise listing(token.span)
        elif text in (r"\hspace", r"\indent"):
            stream.accept("*")
            line.add_space(
                _points(spelling(stream.argument(token)) if text == r"\hspace" else ""), token.span
            )
        elif text in b.LAYOUT:
            stream.skip(b.LAYOUT[text], token)
        elif text in b.LENGTHS:
            length = re.match(_LENGTH, stream.ahead(12))
            stream.skip_text(length.end() if length else 0, token.span)
            line.add_space(_points(length[0]) if length and text == r"\hskip" else 0, token.span)
        elif text in c.MATH_FONTS or text in c.OPERATOR_NAMES:  # from a macro that is meant for formulas
            tokens = stream.argument(token)
            whole = [token, token._replace(text="{"), *tokens, token._replace(text="}")]
            line.add(_math_piece(_through(token, tokens), whole))
        elif text in BUILT_IN or text in _COMMENT_SIGNS:
            line.add(_math_piece(token.span, [token]))
        else:
            line.add(Unknown(token.span, text))

    def start_step(self) -> None:
        """A label from here on is that of a line."""
        self._after_caption = False

    def call(self, command: Token) -> Call:
        name = self.argument(command)
        arguments = self.argument(command) if self.stream.upcoming().text == "{" else ()
        return Call(extent(command.span, (*name, *arguments)), name, arguments)

    def _math(self, opener: Token) -> Math:
        stream = self.stream
        doubled = opener.text == "$" and stream.pending[-1].text == "$"
        if doubled:
            stream.pending.pop()
        tokens = stream.until(MATH_DELIMITERS[opener.text], opener)
        if doubled and not stream.accept("$"):
            raise never_closed(opener, "$$")
        span = tokens[0].span.to(tokens[-1].span) if tokens else opener.span
        return _math_piece(span, tokens, display=doubled or opener.text == r"\[")

    def _environment(self, command: Token, line: _Line) -> None:
        stream = self.stream
        is_display = command.text == r"\begin" and _is_display(command.text + stream.ahead(20))
        named = stream.argument(command)
        name = spelling(named)
        if name in b.LISTINGS:
            raise listing(_through(command, named))
        if is_display:
            tokens = [command, command._replace(text="{"), *named, command._replace(text="}")]
            while not stream.ahead(len(name) + 3).startswith(rf"\end{{{name}}}"):
                if stream.pending[-1].text in ("", END):
                    raise never_closed(command._replace(text=rf"\begin{{{name}}}"), rf"\end{{{name}}}")
                tokens.append(stream.pending.pop())
            tokens += [stream.pending.pop() for _ in range(len(name) + 3)]
            line.add(_math_piece(command.span.to(tokens[-1].span), tokens, display=True))
        elif is_box_environment(name):
            stream.skip("o" if command.text == r"\begin" else "", command)
        elif command.text == r"\begin" and not stream.open_environment("\\" + name, command):
            stream.skip(b.ENVIRONMENTS.get(name, "o"), command)
        elif command.text == r"\end":
            stream.open_environment(r"\end" + name, command)


class _Line:
    """Pieces as they come, with the characters of the last words not yet joined."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.indent = 0.0
        self.in_comment = False  # until the row ends
        self._characters: list[tuple[str, Span]] = []
        self._style = Style.PLAIN

    def add_space(self, points: float, span: Span) -> None:
        if not self.pieces and not self._characters:
            self.indent += points
        self.add_text(" ", span, self._style)

    def add_text(self, text: str, span: Span, style: Style) -> None:
        if text != " " and style is not self._style:
            self._end_words()
            self._style = style
        if text != " " or (self._characters and self._characters[-1][0] != " "):
            self._characters += [(character, span) for character in text]

    def add(self, piece: Piece) -> None:
        self._end_words()
        if isinstance(piece, Math):
            self.in_comment = self.in_comment or piece.latex.startswith(_COMMENT_SIGNS)
            is_blank = all(token.text in BLANKS or token.text in c.SPACES for token in piece.tokens)
            if is_blank and not self.pieces:
                self.indent += _QUAD * piece.latex.count("quad") + _QUAD * piece.latex.count("qquad")
            if is_blank or (piece.latex in _BULLETS and not self.pieces):
                return
        if not self.in_comment:
            self.pieces.append(piece)

    def end_row(self, span: Span) -> None:
        self._end_words()
        self.in_comment = False
        if self.pieces and not isinstance(self.pieces[-1], NewLine):
            self.pieces.append(NewLine(span))

    def finished(self) -> Pieces:
        self._end_words()
        return tuple(
            self.pieces[:-1] if self.pieces and isinstance(self.pieces[-1], NewLine) else self.pieces
        )

    def _end_words(self) -> None:
        characters, self._characters = self._characters, []
        if self.in_comment:
            return
        text = "".join(character for character, _ in characters)
        starts_row = not self.pieces or isinstance(self.pieces[-1], NewLine)
        if comment := (starts_row and _COMMENT_LINE.match(text)) or _COMMENT.search(text):
            self.in_comment, text = True, text[: comment.start()]
        if text := text.rstrip():
            self.pieces.append(Words(characters[0][1].to(characters[len(text) - 1][1]), text, self._style))


def _points(length: str) -> float:
    """Any length that is not written out counts as one quad."""
    found = re.fullmatch(r"\s*(-?\d*\.?\d+)\s*([a-z]{2})\s*", length)
    return float(found[1]) * _POINTS.get(found[2], _QUAD) if found else _QUAD


def _is_display(ahead: str) -> bool:
    name = re.match(r"\\begin\s*\{(\w+)\*?\}", ahead)
    layout = ("center", "small", "footnotesize", "scriptsize", "document", "subequations")
    return bool(name and name[1] in ENVIRONMENTS and name[1] not in layout)


def _math_piece(span: Span, tokens: Sequence[Token], display: bool = False) -> Math:
    # A command that a macro wrote may be followed directly by a letter.
    parts = [
        token.text + " "
        if re.fullmatch(r"\\[a-zA-Z]+", token.text) and following.text[:1].isalpha()
        else token.text
        for token, following in zip(tokens, [*tokens[1:], Token("", 0, 0)], strict=False)
    ]
    return Math(span, "".join(parts).strip(), tuple(tokens), display)


def _through(command: Token, argument: Sequence[Token]) -> Span:
    """From a command to the brace that closes its argument."""
    typed = bool(argument) and argument[-1].end > command.end
    return Span(command.start, argument[-1].end + 1) if typed else command.span


def extent(span: Span, parts: Sequence[Piece]) -> Span:
    for part in parts:
        span = span.to(part.span)
    return span


def shortened(words: Words, count: int) -> Pieces:
    """The words without their first characters, or nothing if that leaves none."""
    text = words.text[count:].lstrip()
    typed = words.span.end - words.span.start >= len(words.text)  # and not written by a macro
    start = words.span.start + len(words.text) - len(text) if typed else words.span.start
    return (replace(words, span=Span(start, words.span.end), text=text),) if text else ()


def listing(span: Span) -> TranslationError:
    return error("not-supported", "this box is a code listing, which is left as it is", span)
