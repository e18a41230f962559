"""The state of the pass that turns tokens into terminals: the font in force, and braces and arguments."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping
from typing import TypeAlias

from translator.diagnostics import Span
from translator.limits import MAX_DEPTH
from translator.syntax.colours import tint
from translator.syntax.commands import SIGNS
from translator.syntax.defaults import FUNCTION_NAMES
from translator.syntax.expansion import Expander
from translator.syntax.stream import never_closed, too_deep
from translator.syntax.terminals import SCRIPTS, Terminal, is_sign, outline
from translator.syntax.tokens import DIGITS, LATIN, Token
from translator.syntax.tree import Font, Letter, Number, Sign, Word

Handler: TypeAlias = Callable[["Reader", Token], None]

_FONT_STRENGTH = {"": 0, "roman": 1, "bold": 2, "sans": 3, "frak": 3, "cal": 3, "bb": 3}
_LAYOUT_DEPTH = MAX_DEPTH + 20  # environments, fonts and colours nest here, but not in the tree
_ARG_EXTREMUM = re.compile(r"arg[ -]?(max|min)")


class Reader:
    def __init__(self, stream: Expander, handlers: Mapping[str, Handler], fallback: Handler) -> None:
        self.stream = stream
        self.out: list[Terminal] = []
        self.font: Font = ""
        self.words = False  # letters in a row make a word
        self.in_script = False
        self.in_subscript = False
        self.in_argument = False
        self.in_table = False
        self.brackets = 0  # how many are open
        self.decimal_comma = False  # one has been read
        self.prose_end = -1  # the length of `out` after the last words between formulas
        self.colour: tuple[int, str] | None = None  # where in `out` this group switched one on, and its name
        self.environments: list[tuple[str, int]] = []  # each with the length of `out` at its start
        self.depth = 0
        self.superscript_end = -1  # the length of `out` after the last scripts that held a superscript
        self._handlers = handlers
        self._fallback = fallback
        self._unbraced = (0, 0)  # the stretch of `out` whose braces went last: a script brings them back

    def emit(self, kind: str, span: Span, text: str = "", side: str = "") -> None:
        self.out.append(Terminal(kind, Sign(span, text), side))

    def emit_word(self, span: Span, text: str) -> None:
        r"""Every spelling of `\arg\max` becomes one word, and so does `\mathrm{soft}\max`."""
        last = self.out[-1] if self.out else None
        if text in ("max", "min") and last and last.kind == "WORD" and last.leaf.text in ("arg", "soft"):
            self.out[-1] = Terminal("WORD", Word(last.leaf.span.to(span), last.leaf.text + text))
        else:
            found = _ARG_EXTREMUM.fullmatch(text)
            self.out.append(Terminal("WORD", Word(span, "arg" + found.group(1) if found else text)))

    def join_name(self, start: int, span: Span) -> None:
        r"""`\mathrm{Atten}\mathrm{tion}(X)` is one name, cut where an alignment point once stood."""
        if not start or len(self.out) != start + 1 or self.stream.ahead(3).lstrip()[:1] != "(":
            return
        first, second = (terminal.leaf for terminal in self.out[start - 1 :])
        words = isinstance(first, Word) and isinstance(second, Word) and first.span.end == span.start
        names = words and not FUNCTION_NAMES.isdisjoint((first.text.lower(), second.text))
        if words and not names and first.text.isalpha() and first.text.istitle() and second.text.islower():
            self.out[start - 1 :] = [Terminal("WORD", Word(first.span.to(span), first.text + second.text))]

    def emit_character(self, token: Token) -> None:
        if token.text in DIGITS:
            self.out.append(Terminal("NUMBER", Number(token.span, token.text, self.font, token.tight)))
        else:
            self.out.append(Terminal("LETTER", Letter(token.span, token.text, self.font, token.tight)))

    def set_font(self, font: Font, words: bool) -> None:
        if _FONT_STRENGTH[font] >= _FONT_STRENGTH[self.font] or (not font and self.font == "roman"):
            self.font = font
        self.words = words

    def end_cell(self, span: Span, spacing: str) -> None:
        """A font that was switched on in a cell of an alignment ends with it."""
        self.emit("SPACE", span, spacing)
        if not self.in_argument:
            self.font, self.words = "", False

    def step(self) -> None:
        token = self.stream.take()
        self.depth += 1
        if self.depth > _LAYOUT_DEPTH:
            raise too_deep(token.span)
        self._handlers.get(token.text, self._fallback)(self, token)
        self.depth -= 1

    def until(self, closers: Container[str], opener: Token, missing: str) -> Token:
        """Read up to a closer and take it. A font that was switched on the way ends there."""
        font, words, colour = self.font, self.words, self.colour
        self.colour = None
        while (token := self.stream.peek()).text not in closers:
            if not token.text or token.text in ("}", r"\end"):
                raise never_closed(opener, missing)
            self.step()
        if self.colour:
            tint(self.out, *self.colour)
        self.font, self.words, self.colour = font, words, colour
        return self.stream.take()

    def contents(self, owner: Token) -> Span:
        """Read an argument, adding no braces."""
        stream = self.stream
        first = stream.open_argument(owner)
        if first.text == "{":
            return first.span.to(self.until(("}",), stream.take(), "}").span)
        # TeX takes one character, not the number or word that it begins.
        if first.text in LATIN or first.text in DIGITS:
            self.emit_character(stream.take())
        elif first.text in SIGNS:
            self.emit("SIGN", stream.take().span, SIGNS[first.text])
        else:
            count = len(self.out)
            self.step()
            if len(self.out) == count:
                self.depth += 1
                self.contents(owner)
                self.depth -= 1
        return first.span.to(self.out[-1].leaf.span) if self.out else first.span

    def argument(self, owner: Token) -> None:
        """Read an argument, and put it in braces."""
        outer, self.in_argument = self.in_argument, True
        self.emit("BEGIN", owner.span)
        span = self.contents(owner)
        self.emit("END", span)
        self.in_argument = outer

    def script(self, owner: Token) -> None:
        r"""Read a script. It inherits no font: the i of `\mathbf{x_i}` is the i of `\mathbf{x}_i`."""
        outer = self.font, self.words, self.in_script, self.in_subscript
        self.font, self.words, self.in_script = "", False, True
        self.in_subscript = self.in_subscript or owner.text != "^"
        self.argument(owner)
        self.font, self.words, self.in_script, self.in_subscript = outer

    def close_group(self, start: int, span: Span, *, layout: bool) -> None:
        """Put braces around what was read since `start`, if they can matter. `layout` ones hold a style."""
        out = self.out
        if len(out) - start == 1 and out[start].kind in ("LETTER", "WORD", "NUMBER"):
            out[start] = _widened(out[start], span)
        if len(out) - start < 2 or out[start].kind in SCRIPTS:
            return
        balanced, statements, infix = outline(out[start:])
        if not self.in_argument and not infix and is_sign(out[-1], (".", ",")):
            return  # the braces also hold the sentence's punctuation
        if infix or (balanced and not layout and not statements):
            self._brace(start, span)
        elif balanced:
            self._unbraced = (start, len(out))

    def prepare_for_script(self) -> None:
        out = self.out
        while out and out[-1].kind == "SPACE" and out[-1].leaf.text in ("gap", "double", "newline"):
            out.pop()
        start, end = self._unbraced
        if start < end == len(out):
            self._brace(start, out[start].leaf.span.to(out[-1].leaf.span))

    def detach(self, start: int) -> list[Terminal]:
        """Take back what was read since `start`."""
        terminals = self.out[start:]
        del self.out[start:]
        self._unbraced, self.superscript_end = (0, 0), -1
        return terminals

    def _brace(self, start: int, span: Span) -> None:
        self.out.insert(start, Terminal("BEGIN", Sign(span, "")))
        self.emit("END", span)
        self._unbraced = (0, 0)


def _widened(terminal: Terminal, span: Span) -> Terminal:
    leaf = terminal.leaf
    if isinstance(leaf, Letter | Number):
        return terminal._replace(leaf=type(leaf)(span.to(leaf.span), leaf.text, leaf.font, leaf.tight))
    return Terminal(terminal.kind, Word(span.to(leaf.span), leaf.text))
