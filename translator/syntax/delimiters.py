"""Check that brackets pair, and decide what each bar and each plain < is."""

from __future__ import annotations

from dataclasses import dataclass, field

from translator.diagnostics import Note, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.syntax.bars import pair_bars
from translator.syntax.commands import CLOSERS, OPENERS, RELATIONS, SEPARATORS
from translator.syntax.stream import too_deep
from translator.syntax.terminals import CLOSING, OPENING, Terminal, ends_operand, is_sign, starts_operand
from translator.syntax.tree import Sign

OPENING_TEXT = {name: text for text, name in reversed(OPENERS.items())} | {"|": "|", "||": r"\|"}
CLOSING_TEXT = {name: text for text, name in reversed(CLOSERS.items())} | {"|": "|", "||": r"\|"}
# Brackets that do not match and still pair. An interval does so only as the set that something is in.
_MIXED = {("floor", "ceil"): "round", ("ceil", "floor"): "round", ("[", "("): "[)", ("(", "["): "(]"}
_FENCES = RELATIONS | SEPARATORS
_WALLS = frozenset(("ROW", "COLUMN", "OVER", "CHOOSE"))


@dataclass(slots=True)
class _Level:
    opener: int
    marks: list[int] = field(default_factory=list)  # bars, and the signs that an unsized pair cannot span
    angles: list[int] = field(default_factory=list)  # each < that no operand precedes


def pair_delimiters(terminals: list[Terminal]) -> list[Terminal]:
    terminals = list(terminals)
    levels = [_Level(-1)]
    for at, (kind, leaf, _, _) in enumerate(terminals):
        level = levels[-1]
        if kind in OPENING:
            levels.append(_Level(at))
            if len(levels) > MAX_DEPTH + 1:
                raise too_deep(leaf.span)
        elif kind in CLOSING:
            _close(terminals, levels.pop(), at)
        elif kind == "BAR":
            level.marks.append(at)
        elif kind == "SIGN":
            if leaf.text in _FENCES and not _angle(terminals, level, at) and level.marks:
                level.marks.append(at)
        elif kind in _WALLS or (kind == "SPACE" and leaf.text == "display"):
            if (
                level.opener >= 0
                and terminals[level.opener].kind == "OPEN"
                and kind not in ("OVER", "CHOOSE")
            ):
                raise _unclosed(terminals[level.opener])
            _pair(terminals, level)
    if len(levels) > 1:
        raise _unclosed(terminals[levels[-1].opener])
    _pair(terminals, levels[0])
    if len(terminals) > 2 * MAX_DEPTH:
        _check_depth(terminals)
    return [terminal for terminal in terminals if terminal.kind]


def _pair(terminals: list[Terminal], level: _Level) -> None:
    if level.marks:
        pair_bars(terminals, level.marks, level.opener >= 0 and terminals[level.opener].kind == "OPEN")
    level.marks, level.angles = [], []


def _close(terminals: list[Terminal], level: _Level, at: int) -> None:
    closer = terminals[at]
    opener = terminals[level.opener] if level.opener >= 0 else None
    if closer.kind != "CLOSE":
        if opener is None or opener.kind == "OPEN":
            raise _unclosed(opener) if opener else error("malformed", "} closes nothing", closer.leaf.span)
    elif opener is None or opener.kind != "OPEN":
        text = CLOSING_TEXT[closer.leaf.text]
        advice = f"remove it, or add the missing {OPENING_TEXT[closer.leaf.text]}"
        raise error("malformed", f"{text} closes nothing", closer.leaf.span, advice)
    elif opener.leaf.text != closer.leaf.text:
        name = _MIXED.get((opener.leaf.text, closer.leaf.text))
        in_set = level.opener > 0 and is_sign(terminals[level.opener - 1], ("in", "notin"))
        if name is None or not (in_set or name == "round"):
            message = f"{OPENING_TEXT[opener.leaf.text]} is closed by {CLOSING_TEXT[closer.leaf.text]}"
            advice = f"write {CLOSING_TEXT[opener.leaf.text]}"
            raise error(
                "malformed", message, closer.leaf.span, advice, (Note(opener.leaf.span, "opened here"),)
            )
        terminals[level.opener] = Terminal("OPEN", Sign(opener.leaf.span, name))
    _pair(terminals, level)


def _angle(terminals: list[Terminal], level: _Level, at: int) -> bool:
    """Read < and > as brackets where they cannot be comparisons: `<a, b>`, `x^{<t>}`."""
    leaf = terminals[at].leaf
    before = terminals[at - 1] if at else None
    if leaf.text == "<" and (before is None or before.kind in OPENING or before.kind == "SIGN"):
        if (
            not (before and ends_operand(before))
            and at + 1 < len(terminals)
            and starts_operand(terminals[at + 1])
        ):
            level.angles.append(at)
    elif leaf.text == ">" and level.angles and not level.marks:
        opener = level.angles.pop()
        terminals[opener] = Terminal("OPEN", Sign(terminals[opener].leaf.span, "<"))
        terminals[at] = Terminal("CLOSE", Sign(leaf.span, "<"))
        return True
    elif leaf.text in RELATIONS:
        level.angles.clear()
    return False


def _check_depth(terminals: list[Terminal]) -> None:
    """Bars count too, now that they are paired."""
    depth = 0
    for kind, leaf, _, _ in terminals:
        depth += (kind in OPENING) - (kind in CLOSING)
        if depth > MAX_DEPTH:
            raise too_deep(leaf.span)


def _unclosed(opener: Terminal) -> TranslationError:
    name = opener.leaf.text if opener.kind == "OPEN" else "{"
    message = f"{OPENING_TEXT[name]} is never closed"
    return error("malformed", message, opener.leaf.span, f"add the missing {CLOSING_TEXT[name]}")
