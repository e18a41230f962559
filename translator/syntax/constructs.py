"""Reading what takes arguments: groups, fonts, scripts, fractions, roots, accents and stacks."""

from __future__ import annotations

import re

from translator.diagnostics import TranslationError, error
from translator.syntax import commands as c
from translator.syntax.colours import accented, tint
from translator.syntax.defaults import FUNCTION_NAMES
from translator.syntax.expansion import braced
from translator.syntax.parser import parse_terminals
from translator.syntax.reader import Handler, Reader
from translator.syntax.terminals import is_sign
from translator.syntax.tokens import DIGITS, LATIN, Token, spelling

_STYLES = frozenset(
    (*c.FONT_SWITCHES, r"\color", r"\displaystyle", r"\textstyle", r"\scriptstyle", r"\small")
)
_ARROWS = {r"\xrightarrow": "to", r"\xleftarrow": "leftarrow"}


def _group(reader: Reader, opener: Token) -> None:
    start = len(reader.out)
    styled = reader.stream.peek_past_blanks().text in _STYLES
    span = opener.span.to(reader.until(("}",), opener, "}").span)
    if start == len(reader.out) == reader.superscript_end and reader.stream.pending[-1].text == "^":
        reader.emit("EMPTY", span)
    elif not (styled and _only_letters(reader, start)):
        reader.close_group(start, span, layout=styled)


def _font(reader: Reader, command: Token) -> None:
    start, outer = len(reader.out), (reader.font, reader.words)
    reader.set_font(*(c.MATH_FONTS.get(command.text) or c.FONT_SWITCHES[command.text]))
    if reader.words:
        _brace_name(reader, command)
    span = command.span.to(reader.contents(command))
    reader.font, reader.words = outer
    if not _only_letters(reader, start):
        reader.close_group(start, span, layout=True)
        reader.join_name(start, span)


def _brace_name(reader: Reader, command: Token) -> None:
    r"""Whoever writes `\mathrm mean` means the whole name. Not so in `\mathrm dx` or `^\mathrm Tab`."""
    stream = reader.stream
    if stream.upcoming().text not in LATIN:
        return
    name = re.match("[a-zA-Z]*", stream.ahead(24))
    assert name
    is_word = re.fullmatch("(?!(?:d.)+$)[a-zA-Z][a-z]{2}.*", name[0]) and not (
        reader.in_script and name[0][0] == "T"
    )
    if is_word or name[0].lower() in FUNCTION_NAMES:
        letters = [stream.pending.pop() for _ in name[0]]
        stream.push([command._replace(text="{"), *letters, letters[-1]._replace(text="}", tight=False)])


def _switch(reader: Reader, command: Token) -> None:
    r"""Whoever writes `\rm{softmax}(QK)` means the font for the braces only, whatever TeX prints."""
    if reader.stream.pending[-1].text == "{":
        _font(reader, command)
    else:
        reader.set_font(*c.FONT_SWITCHES[command.text])


def _only_letters(reader: Reader, start: int) -> bool:
    r"""A script after several letters in one font belongs to the last, as it is printed: `\mathbf{QK}^T`."""
    return len(reader.out) - start > 1 and all(terminal.kind == "LETTER" for terminal in reader.out[start:])


def _wrapper(reader: Reader, command: Token) -> None:
    reader.stream.skip(c.MATH_WRAPPERS[command.text], command)
    start = len(reader.out)
    reader.close_group(start, command.span.to(reader.contents(command)), layout=True)


def _colour_name(reader: Reader, command: Token) -> str:
    reader.stream.optional(command)
    return spelling(reader.stream.argument(command))


def _coloured(reader: Reader, command: Token) -> None:
    name, start = _colour_name(reader, command), len(reader.out)
    span = command.span.to(reader.contents(command))
    tint(reader.out, start, name)
    # A text that is one such symbol and no more is the key of an option.
    is_key = (
        command.text == r"\mathcolor"
        and not start
        and re.fullmatch(r"(?:[_^].*|'*)", reader.stream.ahead(40))
    )
    if is_key and len(reader.out) == 1 and reader.out[0].colour and "=" not in reader.stream.ahead(40):
        reader.out[:] = accented(reader.out[0])
    else:
        reader.close_group(start, span, layout=True)


def _colour_switch(reader: Reader, command: Token) -> None:
    r"""In MathJax, `\color{red}{x}` colours the braces only."""
    name, start = _colour_name(reader, command), len(reader.out)
    if reader.stream.pending[-1].text == "{":
        reader.step()
        tint(reader.out, start, name)
    else:
        reader.colour = (start, name)


def _script(reader: Reader, mark: Token) -> None:
    reader.prepare_for_script()
    _refuse_missing_braces(reader, mark)
    raised = reader.superscript_end == len(reader.out)
    reader.emit("SUB" if mark.text == "_" else "SUP", mark.span)
    reader.script(mark)
    if mark.text == "^" or raised:
        reader.superscript_end = len(reader.out)


def _refuse_missing_braces(reader: Reader, mark: Token) -> None:
    """In x^10, x^-1 and x^(n+1), TeX raises the first character only, which nobody means."""
    pending = reader.stream.pending
    first = reader.stream.upcoming()
    if first.text == "(":
        example = "(...)"
    elif first.text in DIGITS or first.text == "-":
        second = pending[-2].text
        if second not in DIGITS and not (second == "." and first.text != "-" and pending[-3].text in DIGITS):
            return
        if first.text != "-" and pending[-3].text == mark.text:
            return  # the second digit has a script of its own, as in \epsilon_11_n
        text = reader.stream.ahead(12)
        example = text[: len(text) - len(text[1:].lstrip("0123456789."))].rstrip(".")
    else:
        return
    message = f'without braces, the script is only "{first.text}"'
    raise error("malformed", message, mark.span.to(first.span), f"write {mark.text}{{{example}}}")


def _primes(reader: Reader, first: Token) -> None:
    marks = [first]
    while reader.stream.pending[-1].text in ("'", "′", "’"):
        marks.append(reader.stream.pending.pop())
    reader.prepare_for_script()
    if reader.out and reader.out[-1].kind == "BEGIN":
        for mark in marks:
            reader.emit("SIGN", mark.span, "prime")
    else:
        reader.emit("PRIMES", first.span.to(marks[-1].span), "'" * len(marks))


def _fraction(reader: Reader, command: Token) -> None:
    if command.text == r"\cfrac":
        reader.stream.optional(command)
    reader.emit(c.FRACTIONS[command.text], command.span)
    reader.argument(command)
    reader.argument(command)


def _root(reader: Reader, command: Token) -> None:
    stream = reader.stream
    degree = stream.optional(command)
    reader.emit("ROOT" if degree else "SQRT", command.span)
    if degree:
        stream.push(braced(degree, command))
        reader.argument(command)
    if (opener := stream.upcoming()).text == "(":
        stream.pending.pop()
        body = stream.until(")", opener, nesting="(")
        stream.spend(len(body), command)
        stream.push(braced(body, opener))
    elif opener.text in DIGITS and stream.pending[-2].text in DIGITS:
        message = f'without braces, the root is only of "{opener.text}"'
        raise error("malformed", message, command.span.to(opener.span), r"write \sqrt{...}")
    reader.argument(command)


def _accent(reader: Reader, command: Token) -> None:
    reader.emit("ACCENT", command.span, c.ACCENTS[command.text])
    reader.argument(command)


def _stack(reader: Reader, command: Token) -> None:
    r"""`\underset` and `\overset`. The base is read first: what decorates a relation is never read."""
    stream, out = reader.stream, reader.out
    mark = c.STACKS[command.text]
    script = stream.argument(command)
    stream.spend(len(script), command)
    if out and out[-1].kind == "WORD" and out[-1].leaf.text == "arg":  # \arg\underset{x}{\max}
        base = stream.argument(command)
        arg = Token(r"\arg", *out.pop().leaf.span, primitive=True)
        stream.push(braced([arg, *base], command))
    start = len(out)
    reader.argument(command)
    terminals = reader.detach(start)
    span = command.span.to(terminals[-1].leaf.span)
    if len(terminals) == 3 and is_sign(terminals[1], c.RELATIONS):
        name = terminals[1].leaf.text
        defining = name == "=" and mark == "^" and _defines(script)
        reader.emit("SIGN", span, ":=" if defining else name)
    elif mark == "^" and spelling(script) in c.STACKED_ACCENTS:
        reader.emit("ACCENT", command.span, c.STACKED_ACCENTS[spelling(script)])
        out += terminals
    else:
        reader.emit("STACK", command.span, mark)
        stream.push(braced(script, command))
        reader.script(command)
        out += terminals


def _base_first_stack(reader: Reader, command: Token) -> None:
    stream = reader.stream
    stream.optional(command)
    base, script = stream.argument(command), stream.argument(command)
    stream.spend(len(base) + len(script), command)
    usual = command._replace(text=c.BASE_FIRST_STACKS[command.text], primitive=True)
    stream.push([usual, *braced(script, command), *braced(base, command)])


def _defines(script: list[Token]) -> bool:
    letters = "".join(token.text for token in script if token.text.isalpha())
    return letters.lower() in ("def", "defn") or any(token.text in c.DEFINING_MARKS for token in script)


def _brace(reader: Reader, command: Token) -> None:
    stream = reader.stream
    if command.text.endswith("bracket"):
        stream.skip("oo", command)
    reader.emit("BRACE", command.span)
    reader.argument(command)
    stream.accept(r"\limits")
    label: list[Token] = []
    if stream.accept(c.BRACES[command.text]):
        first = stream.open_argument(command)
        label = stream.argument(command)
        if first.text in c.TEXT_FONTS or first.text in c.MATH_FONTS:
            label += braced(stream.argument(first), first)
        stream.spend(len(label), command)
    _label(reader, label, command)


def _label(reader: Reader, tokens: list[Token], command: Token) -> None:
    """A label may be a shape or any remark, so one that cannot be read is dropped."""
    pending = reader.stream.pending
    start, unread, state = len(reader.out), len(pending), dict(vars(reader))
    environments = len(reader.environments)
    reader.stream.push(braced(tokens, command))
    try:
        reader.script(command)
        parse_terminals(reader.out[start:])
    except TranslationError as failure:
        if failure.diagnostic.code == "limit" or len(pending) < unread:
            raise
        vars(reader).update(state)
        del pending[unread:], reader.environments[environments:]
        reader.detach(start)
        reader.emit("BEGIN", command.span)
        reader.emit("END", command.span)


def _arrow(reader: Reader, command: Token) -> None:
    reader.stream.skip("om", command)
    reader.emit("SIGN", command.span, _ARROWS[command.text])


HANDLERS: dict[str, Handler] = {
    "{": _group,
    "^": _script,
    "_": _script,
    "'": _primes,
    r"\sqrt": _root,
    **dict.fromkeys(c.MATH_FONTS, _font),
    **dict.fromkeys(c.FONT_SWITCHES, _switch),
    **dict.fromkeys(c.MATH_WRAPPERS, _wrapper),
    **dict.fromkeys(c.IGNORED, lambda reader, token: reader.stream.skip(c.IGNORED[token.text], token)),
    **dict.fromkeys(c.MARKS, lambda reader, token: reader.emit(c.MARKS[token.text], token.span)),
    **dict.fromkeys(c.FRACTIONS, _fraction),
    **dict.fromkeys(c.ACCENTS, _accent),
    **dict.fromkeys(c.STACKS, _stack),
    **dict.fromkeys(c.BASE_FIRST_STACKS, _base_first_stack),
    **dict.fromkeys(c.BRACES, _brace),
    **dict.fromkeys((r"\textcolor", r"\mathcolor"), _coloured),
    r"\color": _colour_switch,
    **dict.fromkeys(_ARROWS, _arrow),
}
