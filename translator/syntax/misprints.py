r"""Misprints with one plain repair: a bracket left open or closed once too often, a stray full stop.

    \mathbb{E}[\log(1 - D(x)]        \mathbb{E}[\log(1 - D(x))]

Each function here proposes edits of the text. One counts only if the edited text can be read.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from translator.diagnostics import Diagnostic, Span, TranslationError
from translator.syntax.commands import CLOSERS, OPENERS, OPERATORS, RELATIONS
from translator.syntax.delimiters import CLOSING_TEXT
from translator.syntax.terminals import CLOSING, OPENING, Terminal, ends_operand, is_sign

_PUNCTUATION = (",", ".", ";")


class Edit(NamedTuple):
    """`description` names the misprint that it mends."""

    span: Span
    text: str
    description: str

    def applied(self, source: str) -> str:
        space = " " if self.text[-1:].isalpha() else ""
        return source[: self.span.start] + self.text + space + source[self.span.end :]


class Misprint(TranslationError):
    """An error, with the edits that may mend it: the likeliest first."""

    def __init__(self, diagnostic: Diagnostic, edits: list[Edit]) -> None:
        super().__init__(diagnostic)
        self.edits = edits


def bracket_edits(terminals: list[Terminal], source: str) -> list[Edit]:
    """For the first bracket that does not pair."""
    opened: list[int] = []
    for at, terminal in enumerate(terminals):
        inner = terminals[opened[-1]] if opened else None
        in_bracket = inner is not None and inner.kind == "OPEN"
        if terminal.kind in OPENING:
            opened.append(at)
        elif terminal.kind == "CLOSE" and not (
            inner and in_bracket and inner.leaf.text == terminal.leaf.text
        ):
            closes_another = any(terminals[outer].leaf.text == terminal.leaf.text for outer in opened)
            missing = _closed(terminals, opened[-1], at) if in_bracket and closes_another else ()
            return [*missing, *_for_wrong_closer(terminals, opened[-1] if in_bracket else None, at, source)]
        elif in_bracket and terminal.kind != "CLOSE" and _is_wall(terminal):
            return list(_closed(terminals, opened[-1], at))
        elif terminal.kind in CLOSING and opened:
            opened.pop()
    return list(_closed(terminals, opened[-1], len(terminals))) if opened else []


def _is_wall(terminal: Terminal) -> bool:
    is_display = terminal.kind == "SPACE" and terminal.leaf.text == "display"
    return is_display or terminal.kind in (*CLOSING, "ROW", "COLUMN")


def _for_wrong_closer(terminals: list[Terminal], opener: int | None, at: int, source: str) -> Iterator[Edit]:
    closer = terminals[at].leaf
    written = CLOSING_TEXT[closer.text]
    if not source[closer.span.start : closer.span.end].endswith(tuple(CLOSERS)):
        return  # a macro wrote it
    following = terminals[at + 1] if at + 1 < len(terminals) else None
    # In "a + b) c" the bracket that is missing could open anywhere.
    at_an_end = following is None or following.kind in (*CLOSING, "SPACE", "BAR")
    at_an_end = at_an_end or is_sign(terminals[at + 1], RELATIONS | {"+", "-", *_PUNCTUATION})
    if at and terminals[at - 1].kind == "CLOSE" and at_an_end:
        yield Edit(closer.span, "", f"one {written} too many")
    if opener is not None and not any(is_sign(terminal, (",",)) for terminal in terminals[opener:at]):
        wanted = CLOSING_TEXT[terminals[opener].leaf.text]  # with a comma it would be an interval
        yield Edit(closer.span, wanted, f"{written} typed for {wanted}")


def _closed(terminals: list[Terminal], opener: int, wall: int) -> Iterator[Edit]:
    """Close a bracket at the wall, or at the end of its own statement if another comes first."""
    name = terminals[opener].leaf.text
    if name not in OPENERS.values():
        return
    end, row_end, depth = wall, None, 0
    for at in range(opener + 1, wall):
        terminal = terminals[at]
        if terminal.kind in OPENING:
            depth += 1
        elif terminal.kind in CLOSING:
            depth -= 1
        elif not depth and terminal.kind == "SPACE":
            row_end = at if row_end is None or terminal.leaf.text == "break" else row_end
        elif not depth and is_sign(terminal, RELATIONS | {"where", "with", "for", "st"}):
            if row_end is None:
                return
            end = row_end
            break
    while terminals[end - 1].kind == "SPACE" or is_sign(terminals[end - 1], _PUNCTUATION):
        end -= 1
    if end - 1 > opener and (ends_operand(terminals[end - 1]) or terminals[end - 1].kind == "BAR"):
        offset = terminals[end - 1].leaf.span.end
        description = f"a {CLOSING_TEXT[name]} left out at the end"
        yield Edit(Span(offset, offset), CLOSING_TEXT[name], description)


def refuse_stray_stop(terminals: list[Terminal], source: str) -> None:
    """A full stop parts statements, so one within a statement would cut it in two."""
    for at, terminal in enumerate(terminals):
        if terminal.kind != "SIGN" or terminal.leaf.text not in (".", "cdot") or not at:
            continue
        span = terminal.leaf.span
        typed = source[span.start : span.end] in (".", r"\cdot")
        before = (
            terminals[at - 2] if terminals[at - 1].leaf.text in ("newline", "double") else terminals[at - 1]
        )
        if typed and ends_operand(before) and (edit := _for_stop(terminals, at)):
            mark = "full stop" if terminal.leaf.text == "." else r"\cdot"
            raise Misprint(Diagnostic("malformed", f"this {mark} is out of place", "", *span), [edit])


def _for_stop(terminals: list[Terminal], at: int) -> Edit | None:
    span = terminals[at].leaf.span
    rest = [terminal for terminal in terminals[at + 1 : at + 40] if terminal.kind != "SPACE"]
    if terminals[at].leaf.text == "cdot":
        return None if rest else Edit(span, "", r"\cdot typed for a full stop")
    if not rest or terminals[at + 1].kind == "SPACE" or _is_in_words(terminals, at):
        return None
    if _in_script(terminals, at):  # where a stop at either end stands for "all", as in x_{i.}
        between_letters = terminals[at - 1].kind == rest[0].kind == "LETTER"
        return Edit(span, ",", "a full stop typed for a comma") if between_letters else None
    if rest[0].kind in ("END", "CLOSE"):
        return Edit(span, "", "a stray full stop")
    if _starts_a_statement(terminals, at + 1):
        return None
    if is_sign(rest[0], OPERATORS):
        return Edit(span, "", "a stray full stop")
    if rest[0].kind in ("LETTER", "OPEN", "ACCENT", "FRAC", "SQRT"):
        return Edit(span, r"\cdot", r"a full stop typed for \cdot")
    return None


def _is_in_words(terminals: list[Terminal], at: int) -> bool:
    """As in "i.i.d.", "const." or "x.shape"."""
    before, after = terminals[max(at - 2, 0) : at], terminals[at + 1 : at + 4]
    if before[-1].kind == "WORD" or is_sign(before[0], (".",)):
        return True
    spelt = [getattr(terminal.leaf, "tight", False) for terminal in after[1:]] == [True, True]
    return spelt or (len(after) > 1 and is_sign(after[1], (".",)))


def _in_script(terminals: list[Terminal], at: int) -> bool:
    for before in range(at - 1, max(at - 40, 0), -1):
        if terminals[before].kind in (*OPENING, *CLOSING):
            return terminals[before - 1].kind in ("SUB", "SUP") and terminals[before].kind == "BEGIN"
    return False


def _starts_a_statement(terminals: list[Terminal], start: int) -> bool:
    """Whether a relation or prose follows in the same row, outside any bracket."""
    depth = 0
    for terminal in terminals[start : start + 200]:
        if terminal.kind in OPENING:
            depth += 1
        elif terminal.kind in CLOSING:
            depth -= 1
        if depth < 0 or (not depth and (terminal.kind == "SPACE" or is_sign(terminal, _PUNCTUATION[1:]))):
            return False
        if not depth and (
            is_sign(terminal, RELATIONS) or (terminal.kind == "WORD" and " " in terminal.leaf.text)
        ):
            return True
    return False
