r"""Reading text mode: `\text{...}`, operator names, boxes, and prose between formulas."""

from __future__ import annotations

import re

from translator.diagnostics import Span
from translator.limits import MAX_DEPTH
from translator.syntax import commands as c
from translator.syntax.characters import latex_for
from translator.syntax.expansion import braced
from translator.syntax.reader import Handler, Reader
from translator.syntax.stream import never_closed, too_deep
from translator.syntax.terminals import Terminal
from translator.syntax.tokens import ALPHANUMERIC, BLANKS, LATIN, Token, placed, tokenize
from translator.syntax.tree import Number
from translator.syntax.vocabulary import MATH_DELIMITERS

_CONNECTIVE = "|".join(
    re.escape(spelling)
    for word in sorted(c.CONNECTIVES, key=len, reverse=True)
    for spelling in (word, word.capitalize())
)
# Compiled at first use, which keeps them out of the start-up.
_LEADING = rf"\s*([,;:.](?!\.)|(?:{_CONNECTIVE})(?=[\s,;:.]|$))"
_TRAILING = rf"([,;:=(]|(?<=\s)(?:{_CONNECTIVE}))\s*$"
_CALLS = r"[A-Za-z][-\w]+(\([-\w]+)+(, ?\w+)*\)*"  # MLP(GELU, or PosEmb(y)
_LONGEST_ENDING = 20
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_ESCAPED = {f"\\{character}": character for character in "_%&#${}"} | {r"\textunderscore": "_"}
_NAME_LAYOUT = frozenset((*BLANKS, "{", "}", *c.SPACES, *c.MATH_FONTS, *c.TEXT_FONTS, *c.FONT_SWITCHES))
_TEXT_COMMANDS = frozenset(
    (*_ESCAPED, *c.FONT_SWITCHES, *c.TEXT_FONTS, *c.IGNORED, *c.SPACES, *c.LINE_BREAKS, r"\textcolor")
)
_PROSE = frozenset((*LATIN, *BLANKS, *",.;:-'"))


def _text(reader: Reader, command: Token) -> None:
    outer, start = (reader.font, reader.words), len(reader.out)
    if command.text in c.TEXT_WRAPPERS:
        reader.stream.skip(c.TEXT_WRAPPERS[command.text], command)
    reader.set_font(*c.TEXT_FONTS.get(command.text, ("roman", True)))
    first = reader.stream.open_argument(command)
    span = _read_text(reader, reader.stream.take()) if first.text == "{" else reader.contents(command)
    reader.font, reader.words = outer
    if len(reader.out) - start == 1:
        reader.close_group(start, command.span.to(span), layout=True)


def _operator_name(reader: Reader, command: Token) -> None:
    """A name is one word, whatever fonts and thin spaces it is set with."""
    stream = reader.stream
    stream.accept("*")
    first = stream.open_argument(command)
    tokens = stream.argument(command)
    stream.spend(len(tokens), command)
    parts = [
        c.WORDS.get(t.text) or _ESCAPED.get(t.text, t.text) for t in tokens if t.text not in _NAME_LAYOUT
    ]
    name = "".join(parts)
    if re.fullmatch(r"[a-zA-Z][-a-zA-Z0-9_]+", name) and all(token.text != "_" for token in tokens):
        closer = tokens[-1].end + (first.text == "{" and tokens[-1].end > first.end)
        reader.emit_word(Span(command.start, max(closer, command.end)), name)
    else:
        stream.push([command._replace(text=r"\mathrm", primitive=True), *braced(tokens, command)])
        reader.step()


def _read_text(reader: Reader, opener: Token) -> Span:
    """Read up to the brace that closes `opener`."""
    stream = reader.stream
    phrase: list[Token] = []
    depth = 1
    while depth:
        token = stream.peek()
        text = token.text
        if not text:
            raise never_closed(opener, "}")
        if text in MATH_DELIMITERS or text == "^" or (text[0] == "\\" and text not in _TEXT_COMMANDS):
            _emit_phrase(reader, phrase)
            phrase = []
            _embedded_math(reader)
            continue
        stream.take()
        if text in ("{", "}"):
            depth += 1 if text == "{" else -1
            if depth > MAX_DEPTH:
                raise too_deep(token.span)
        elif text in c.FONT_SWITCHES or text in c.TEXT_FONTS:
            reader.set_font(*(c.FONT_SWITCHES.get(text) or c.TEXT_FONTS[text]))
        elif text in c.IGNORED or text == r"\textcolor":
            stream.skip(c.IGNORED.get(text, "om"), token)
        elif text in BLANKS or text in c.SPACES or text in c.LINE_BREAKS:
            if not phrase or phrase[-1].text != " ":
                phrase.append(token._replace(text=" "))
        else:
            phrase += [token._replace(text=character) for character in _ESCAPED.get(text, text)]
    _emit_phrase(reader, phrase)
    return token.span


def _embedded_math(reader: Reader) -> None:
    outer = reader.font, reader.words
    reader.font, reader.words = "bold" if reader.font == "bold" else "", False
    if (opener := reader.stream.peek()).text in MATH_DELIMITERS:
        closer = MATH_DELIMITERS[opener.text]
        reader.until((closer,), reader.stream.take(), closer)
    else:
        reader.step()
    reader.font, reader.words = outer


def _emit_phrase(reader: Reader, characters: list[Token]) -> None:
    """Part the connectives and punctuation at either end from the word between them."""
    text = "".join(token.text for token in characters)
    start, end = 0, len(text)
    endings = []
    # A script such as W_{\text{if}} is a label.
    if not text.isalpha() or (text.lower() in c.CONNECTIVES and not reader.in_script):
        while found := re.compile(_LEADING).match(text, start):
            _emit_piece(reader, characters[found.start(1) : found.end()], connective=True)
            start = found.end()
        while found := re.compile(_TRAILING).search(text, max(start, end - _LONGEST_ENDING), end):
            endings.append(characters[found.start() : found.end(1)])
            end = found.start()
    middle = text[start:end]
    if middle.strip() == ")" and _opened_in_words(reader):
        reader.emit_word(characters[text.index(")", start)].span, ")")
    elif re.fullmatch(_CALLS, middle) and not reader.in_script:
        _emit_calls(reader, characters[start:end])
    elif middle.strip():
        _emit_piece(reader, characters[end - len(middle.lstrip()) : start + len(middle.rstrip())])
    for ending in reversed(endings):
        _emit_piece(reader, ending, connective=True)


def _emit_calls(reader: Reader, characters: list[Token]) -> None:
    """Set again, with only the names as text."""
    text = "".join(token.text for token in characters)
    tokens: list[Token] = []
    for found in re.finditer(r"[-\w]+|[(),]", text):
        piece = characters[found.start() : found.end()]
        whole = piece[0]._replace(end=piece[-1].end)
        tokens += piece if len(piece) == 1 else [whole._replace(text=r"\text"), *braced(piece, whole)]
    depth = len(reader.stream.pending)
    outer, reader.font, reader.words = (reader.font, reader.words), "", False
    reader.stream.push(tokens)
    while len(reader.stream.pending) > depth:
        reader.step()
    reader.font, reader.words = outer


def _opened_in_words(reader: Reader) -> bool:
    r"""As in `\text{(for $x > 0$)}`, where the opening bracket is part of a Word."""
    words = "".join(terminal.leaf.text for terminal in reader.out[-60:] if terminal.kind == "WORD")
    return not reader.brackets and words.count("(") > words.count(")")


def _is_within_a_name(reader: Reader) -> bool:
    r"""The hyphen of `SI\text{-}SNR`, but not a short minus, as in `t\text{-}1` or `a\text{-}b`."""
    after_letter = bool(reader.out) and reader.out[-1].kind == "LETTER" and not reader.in_script
    return after_letter and bool(re.match(r"[A-Z][A-Za-z]|[a-z]{3}", reader.stream.ahead(3)))


def _emit_piece(reader: Reader, characters: list[Token], connective: bool = False) -> None:
    text = "".join(token.text for token in characters)
    span = characters[0].span.to(characters[-1].span)
    if connective and text.lower() in c.CONNECTIVES:
        reader.emit("SIGN", span, c.CONNECTIVES[text.lower()])
    elif _NUMBER.fullmatch(text):
        reader.out.append(Terminal("NUMBER", Number(span, text.lower(), reader.font)))
    elif text in ALPHANUMERIC:
        reader.emit_character(Token(text, *span))
    elif text == "-" and _is_within_a_name(reader):
        reader.emit("SIGN", span, "_")
        reader.stream.pending[-1] = reader.stream.pending[-1]._replace(tight=True)
    elif text in c.SIGNS or text == "...":
        reader.emit("SIGN", span, c.SIGNS.get(text, "dots"))
    elif len(text) == 1 and (text in "()[]|" or (not text.isascii() and latex_for(text))):
        at = Token(text, *span)
        reader.stream.push(braced(placed(tokenize(text), at), at))
        reader.step()
    else:
        reader.emit_word(span, text)


def read_prose(reader: Reader, *, leading: bool = False) -> None:
    """Words between formulas are text, not products of letters. Before the first, a formula must follow."""
    pending = reader.stream.pending
    at = -1
    while pending[at].text in _PROSE or (pending[at].text.isalpha() and not latex_for(pending[at].text)):
        at -= 1
    if at < -1 and (pending[at].text in MATH_DELIMITERS or (not leading and not pending[at].text)):
        tokens = pending[:at:-1]
        del pending[at + 1 :]
        reader.stream.push([*tokens, tokens[-1]._replace(text="}")])
        _read_text(reader, tokens[0])
        reader.prose_end = len(reader.out)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*c.TEXT_FONTS, *c.TEXT_WRAPPERS), _text),
    **dict.fromkeys(c.OPERATOR_NAMES, _operator_name),
}
