"""Reading what takes no argument: letters, words, numbers, signs, delimiters and spaces."""

from __future__ import annotations

import re

from translator.diagnostics import error
from translator.syntax import commands as c
from translator.syntax.characters import latex_for
from translator.syntax.reader import Handler, Reader
from translator.syntax.tags import skip_equation_number
from translator.syntax.terminals import Terminal, ends_operand, is_sign
from translator.syntax.tokens import (
    ALPHANUMERIC,
    BLANKS,
    LATIN,
    NEWLINE,
    PARAGRAPH,
    SPACE,
    Token,
    placed,
    primitives,
    spelling,
)
from translator.syntax.tree import Letter, Number

_BARE_CONNECTIVE = re.compile(r"(where|otherwise|and|with|for|if|or|else)(?=\s|\\[ ,;\\]|~|\\end|$)|s\.t\.")
_CONNECTIVE_INITIALS = frozenset("woafies")
_LENGTH = re.compile(r"\s*(-?)\s*[\d.]*\s*(?:pt|em|ex|mu|cm|mm|in|bp|px|pc|sp|\\[a-z]+)")
# A document defines these macros where its prose says what the sign means.
_REDEFINABLE = {"cdot": r"\@cdot", "times": r"\@times", "*": r"\@ast"}
_WORD_SPACES = {SPACE: "", r"\,": "", r"\!": "", "\\ ": " ", "~": " ", r"\;": " ", r"\:": " ", "-": "-"}
# Compiled at first use, which keeps it out of the start-up.
_SMALL_LETTER = rf"\s*(?:[a-z]|\\(?:{'|'.join(c.SMALL_GREEK)}))"


def _letter(reader: Reader, token: Token) -> None:
    following = reader.stream.pending[-1]
    if (following.tight or following.text == ".") and not token.tight:
        if reader.words and following.tight:
            _upright_word(reader, token)
            return
        if token.text in _CONNECTIVE_INITIALS and _bare_connective(reader, token):
            return
    reader.emit_character(token)


def _bare_connective(reader: Reader, first: Token) -> bool:
    r"""A connective typed without `\text`: "y = W x, where ..."."""
    text = first.text + reader.stream.ahead(10)
    found = _BARE_CONNECTIVE.match(text)
    if not found or reader.in_script:
        return False
    # With nothing after them the letters are a product or a name.
    if found.end() == len(text) and found.group() != "otherwise":
        return False
    reader.emit("SIGN", reader.stream.skip_text(found.end() - 1, first.span), c.CONNECTIVES[found.group()])
    return True


def _upright_word(reader: Reader, first: Token) -> None:
    r"""Letters in `\mathrm` and its relatives. Parts of two letters or more join over spaces: `arg\,max`."""
    pending = reader.stream.pending
    text, span = first.text, first.span
    while True:
        while pending[-1].tight:
            token = pending.pop()
            text, span = text + token.text[-1], span.to(token.span)
        if text[-1] == "_" and (braced := re.match(r"\{(\w+)\}", reader.stream.ahead(24), re.ASCII)):
            text, span = text + braced.group(1), reader.stream.skip_text(braced.end(), span)
        joint = pending[-1].text
        if joint not in _WORD_SPACES or pending[-2].text not in LATIN:
            break
        part = re.match(r"[a-zA-Z]*", reader.stream.ahead(12)[len(joint) :])
        assert part
        longer = f"{text} {part.group()}" in c.CONNECTIVES
        apart = len(part.group()) < 2 or text in c.CONNECTIVES or part.group() in c.CONNECTIVES
        if joint != "-" and apart and not longer:
            break
        pending.pop()
        text += (" " if longer else _WORD_SPACES[joint]) + pending[-1].text
        span = span.to(pending.pop().span)
    if text in c.CONNECTIVES and not reader.in_script:
        reader.emit("SIGN", span, c.CONNECTIVES[text])
    else:
        reader.emit_word(span, text)


def _sign(reader: Reader, token: Token) -> None:
    name = c.SIGNS[token.text]
    pending = reader.stream.pending
    if name in _REDEFINABLE and _takes_another_meaning(reader, token, _REDEFINABLE[name]):
        return
    digraph = len(name) == 1 and c.DIGRAPHS.get(name + pending[-1].text)
    # The mark is a factorial in "n!= 6", and not in "i != j" or "i!=j".
    factorial = name == "!" and reader.out and reader.out[-1].leaf.span.end == token.start
    if digraph and not (factorial and pending[-2].text in BLANKS):
        reader.emit("SIGN", token.span.to(pending.pop().span), digraph)
    elif name == "=" and reader.out and is_sign(reader.out[-1], (":",)):
        reader.emit("SIGN", reader.out.pop().leaf.span.to(token.span), ":=")
    elif token.text == r"\cdot" and reader.stream.ahead(2) == r"\cdot\cdot":
        reader.emit("SIGN", reader.stream.skip_text(len(r"\cdot\cdot"), token.span), "dots")
    else:
        reader.emit("SIGN", token.span, name)


def _takes_another_meaning(reader: Reader, token: Token, macro: str) -> bool:
    """Only between two operands: not as a placeholder, in a shape, or after a number."""
    if macro not in reader.stream.definitions.table or reader.in_script or token.primitive or not reader.out:
        return False
    if not ends_operand(reader.out[-1]) or reader.out[-1].kind == "NUMBER":
        return False
    reader.stream.push([token._replace(text=macro)])
    return True


def _underscore(reader: Reader, token: Token) -> None:
    r"""`\_` joins the parts of a name, unless Markdown only escaped a subscript: `u\_{1}`, `\sum\_i`."""
    before = reader.out[-1] if reader.out else None
    ahead = reader.stream.ahead(12)
    if before is None or reader.words or re.match(r"\\(?:text|math(?:rm|it|tt))[a-z]*\{\w+\}\\_", ahead):
        is_script = False
    elif isinstance(before.leaf, Letter) and len(before.leaf.text) == 1 and before.leaf.tight:
        is_script = ahead[:1] in ("{", "\\") and not ahead.startswith(r"\_")
    elif isinstance(before.leaf, Letter) and before.leaf.text in LATIN and not before.leaf.font:
        is_script = not re.match(r"\w\w|\w?\\_|\s|\Z", ahead)
    else:
        named = before.kind == "WORD" and re.match(r"\w\w|\\text|\\math", ahead)
        takes_scripts = before.kind in ("LETTER", "WORD", "END", "CLOSE", "BAR", "PRIMES")
        is_script = not named and (takes_scripts or is_sign(before, c.SCRIPTED_SIGNS))
    if is_script and reader.stream.pending[-1].text not in ("", "}", SPACE):
        reader.stream.push([token._replace(text="_", tight=False)])
    else:
        reader.emit("SIGN", token.span, "_")


def _escaped(reader: Reader, token: Token) -> None:
    if token.text == r"\^" and reader.stream.ahead(2) == "{}":
        reader.stream.skip_text(2, token.span)
    reader.stream.push([token._replace(text=c.ESCAPED[token.text])])


def _negation(reader: Reader, token: Token) -> None:
    start = len(reader.out)
    span = token.span.to(reader.contents(token))
    negated = reader.detach(start)
    if len(negated) != 1 or not (is_sign(negated[0], c.RELATIONS) or negated[0].kind == "BAR"):
        raise error("malformed", r"\not is not followed by a relation", span)
    reader.emit("SIGN", span, c.NEGATIONS.get(negated[0].leaf.text, "relation"))


def _named_letter(reader: Reader, token: Token) -> None:
    font = reader.font or ("roman" if token.text in (r"\imath", r"\jmath") else "")  # no plain i or j
    reader.out.append(Terminal("LETTER", Letter(token.span, c.LETTERS[token.text], font)))


def _delimiter(reader: Reader, token: Token, side: str = "") -> None:
    if token.text == "(" and skip_equation_number(reader, token):
        return
    if token.text in c.OPENERS:
        reader.brackets += 1
        reader.emit("OPEN", token.span, c.OPENERS[token.text])
    elif token.text in c.CLOSERS:
        reader.brackets = max(reader.brackets - 1, 0)
        reader.emit("CLOSE", token.span, c.CLOSERS[token.text])
    else:
        name, written_for = c.BARS[token.text]
        reader.emit("BAR", token.span, name, side or written_for)


def _sized(reader: Reader, size: Token) -> None:
    r"""After `\left`, `\big` and the like, which tell only which side a bar is on."""
    stream = reader.stream
    token = stream.peek_past_blanks()
    if token.text == "{":
        stream.push(stream.argument(size))
        token = stream.peek_past_blanks()
    text = (None if token.text.isascii() else latex_for(token.text)) or token.text
    text = {"<": r"\langle", ">": r"\rangle"}.get(text, text)
    if text in c.OPENERS or text in c.CLOSERS or text in c.BARS:
        stream.take()
        _delimiter(reader, Token(text, *size.span.to(token.span)), c.SIZES[size.text])
    elif text == ".":
        stream.take()
    elif text not in c.SIGNS and size.text in (r"\left", r"\right"):
        raise error("malformed", f"{size.text} is not followed by a delimiter", size.span)


def _space(reader: Reader, first: Token) -> None:
    pending = reader.stream.pending
    width, span = c.SPACES[first.text], first.span
    while pending[-1].text in c.SPACES or pending[-1].text == SPACE:
        width += c.SPACES.get(pending[-1].text, 0)
        span = span.to(pending.pop().span)
    if width >= c.GAP_WIDTH:
        reader.emit("SPACE", span, "gap")
    elif width >= c.SPACES["~"] and not reader.in_script:
        # Either parts two definitions, and the wider one also the members of a list.
        reader.emit("SPACE", span, "double" if width >= c.SPACES[r"\enspace"] else "newline")
    elif width < 0:
        _overprint(reader, width)


def _overprint(reader: Reader, width: int) -> None:
    r"""Before there was a font for them, ℝ and 𝟙 were set as `I\!R` and `1\!\!1`."""
    last, second = reader.out[-1].leaf if reader.out else None, reader.stream.pending[-1]
    if not isinstance(last, Letter | Number):
        return
    letter = (
        last.text == "I" and second.text in tuple("REPN") and (last.font == "roman" or second.text == "R")
    )
    if letter or (last.text == second.text == "1" and width < -c.SPACES[r"\,"]):
        reader.out.pop()
        span = last.span.to(reader.stream.pending.pop().span)
        leaf = Letter(span, second.text, "bb") if letter else Number(span, "1", "bb")
        reader.out.append(Terminal("LETTER" if letter else "NUMBER", leaf))


def _horizontal_space(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    length = spelling(reader.stream.argument(token))
    if length.startswith("-"):
        _overprint(reader, -c.GAP_WIDTH)
    elif not re.match(r"[01]?\.?\d*\s*(pt|mu)|[2-5]\s*(pt|mu)", length):
        reader.emit("SPACE", token.span, "gap")


def _kern(reader: Reader, token: Token) -> None:
    found = _LENGTH.match(reader.stream.ahead(12))
    if not found:
        raise error("malformed", f"{token.text} is not followed by a length", token.span)
    reader.stream.skip_text(found.end(), token.span)


def _line_break(reader: Reader, token: Token) -> None:
    stream = reader.stream
    # A bracket after \\ holds a length, unless it begins the next row.
    found = re.match(rf"\*?\s?\[{_LENGTH.pattern}\s*\]|\*", stream.ahead(16))
    reader.end_cell(reader.stream.skip_text(found.end(), token.span) if found else token.span, "break")


def _newline(reader: Reader, token: Token) -> None:
    """Inside a display or any braces, TeX's rule holds: a new line is a space."""
    if reader.depth > 1 or not reader.out:
        return
    if token.text != NEWLINE:
        reader.emit("SPACE", token.span, "paragraph")
    elif ends_operand(reader.out[-1]) and reader.stream.pending[-1].text[-1:] in ALPHANUMERIC:
        reader.emit("SPACE", token.span, "newline")


def _triangle(reader: Reader, token: Token) -> None:
    """Before a small letter it is typed for a Delta. Before a capital it may be a figure, or join sets."""
    if not re.match(_SMALL_LETTER, reader.stream.ahead(16)):
        raise error("not-supported", f"{token.text} is not supported: it {c.REFUSED[token.text]}", token.span)
    reader.stream.push(placed(primitives(r"\Delta"), token))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((r"\triangle", r"\vartriangle", r"\bigtriangleup"), _triangle),
    **dict.fromkeys(LATIN, _letter),
    **dict.fromkeys(c.LETTERS, _named_letter),
    **dict.fromkeys(c.WORDS, lambda reader, token: reader.emit_word(token.span, c.WORDS[token.text])),
    **dict.fromkeys(c.SIGNS, _sign),
    **dict.fromkeys((*c.OPENERS, *c.CLOSERS, *c.BARS), _delimiter),
    **dict.fromkeys(c.SIZES, _sized),
    **dict.fromkeys(c.SPACES, _space),
    **dict.fromkeys(c.KERNS, _kern),
    **dict.fromkeys(c.LINE_BREAKS, _line_break),
    **dict.fromkeys((NEWLINE, PARAGRAPH, r"\par"), _newline),
    SPACE: lambda reader, token: None,
    **dict.fromkeys(c.ESCAPED, _escaped),
    r"\_": _underscore,
    r"\not": _negation,
    r"\hspace": _horizontal_space,
}
