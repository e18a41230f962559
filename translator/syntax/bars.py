r"""Which bar closes which: `|1 - |t||`, `||x||`, `p(y | x)`, `[a \| b \| c]`.

Each way to read a bar has a cost, and the cheapest reading of all the bars between one pair of
brackets wins. A bar that is left over is the sign "mid" or "parallel".
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from translator.limits import MAX_DEPTH
from translator.syntax.commands import OPERATORS
from translator.syntax.stream import too_deep
from translator.syntax.terminals import CLOSING, OPENING, Terminal, ends_operand, is_sign, starts_operand
from translator.syntax.tree import Sign

_NESTED = 1
_AFTER_OPERAND = 2  # a |b|
_SIGNED_AFTER_OPERAND = 8  # a |-b|, where the bar more often closes something
_ALONE = 20
_ALONE_THOUGH_SIDED = 30
_INFIX_OPENS = 45  # \sum_j \mid x_j \mid: dearer than the two bars of p(a \mid b \mid c)
_ALONE_AT_THE_END = 40
_READINGS_KEPT = 8
_ALONE_AS = {"|": "mid", "||": "parallel"}

_Open: TypeAlias = tuple[
    tuple[str, bool], ...
]  # the bars still open, and whether each is written as a left one


class _Step(NamedTuple):
    """How one bar, or two that make a double one, is read; and the steps before it."""

    previous: _Step | None
    at: int
    width: int
    kind: str
    name: str


class _Reading(NamedTuple):
    cost: int
    last: _Step | None


_Readings: TypeAlias = dict[tuple[_Open, str], _Reading]  # by what is open, and the kind of the last bar


def pair_bars(terminals: list[Terminal], marks: list[int], bracketed: bool) -> None:
    """Replace the bars among `marks`. The second half of a double bar becomes a terminal of no kind."""
    if bracketed and (separators := _separators(terminals, marks)):
        for first, last in separators:
            _replace(terminals, first, last, "SIGN", "||")
    elif not _pair_plainly(terminals, marks):
        _pair_by_cost(terminals, marks)


def _pair_plainly(terminals: list[Terminal], marks: list[int]) -> bool:
    """The usual case: each bar closes a pair if an operand precedes it, and else opens one."""
    opened: list[str] = []
    kinds = {}
    for at in marks:
        bar, left, right = terminals[at], _neighbour(terminals, at, -1), _neighbour(terminals, at, 1)
        if bar.kind != "BAR":
            if opened:
                return False
        elif left and left.kind == "BAR":
            return False
        elif left and ends_operand(left):
            if bar.side == "left" or not opened or opened.pop() != bar.leaf.text:
                return False
            kinds[at] = "CLOSE"
        elif bar.side != "right" and right and starts_operand(right):
            opened.append(bar.leaf.text)
            kinds[at] = "OPEN"
        else:
            return False
    if not opened:
        for at, kind in kinds.items():
            terminals[at] = Terminal(kind, terminals[at].leaf)
    return not opened


def _pair_by_cost(terminals: list[Terminal], marks: list[int]) -> None:
    before: list[_Readings] = [{} for _ in range(len(marks) + 2)]
    before[0][(), ""] = _Reading(0, None)
    for n, at in enumerate(marks):
        readings = _cheapest(before[n])
        before[n] = {}
        if terminals[at].kind != "BAR":
            before[n + 1] = {key: r for key, r in readings.items() if all(left for _, left in key[0])}
            continue
        _extend(terminals, at, 1, readings, before[n + 1])
        if n + 1 < len(marks) and marks[n + 1] == at + 1 and _doubles(terminals[at], terminals[at + 1]):
            _extend(terminals, at, 2, readings, before[n + 2])
    step = min((r for key, r in before[len(marks)].items() if not key[0]), key=lambda r: r.cost).last
    while step:
        _replace(terminals, step.at, step.at + step.width - 1, step.kind, step.name)
        step = step.previous


def _replace(terminals: list[Terminal], first: int, last: int, kind: str, name: str) -> None:
    span = terminals[first].leaf.span.to(terminals[last].leaf.span)
    terminals[last] = Terminal("", Sign(span, ""))
    terminals[first] = Terminal(kind, Sign(span, _ALONE_AS[name] if kind == "SIGN" else name))


def _doubles(first: Terminal, second: Terminal) -> bool:
    return second.kind == "BAR" and first.leaf.text == second.leaf.text == "|" and first.side == second.side


def _cheapest(readings: _Readings) -> _Readings:
    """A few of the cheapest, and the deepest. Those with nothing open stay, as they can always end."""
    if len(readings) <= _READINGS_KEPT:
        return readings
    ranked = sorted(readings, key=lambda key: readings[key].cost)
    kept = [*ranked[:_READINGS_KEPT], max(ranked, key=lambda key: len(key[0]))]
    return {key: readings[key] for key in ranked if key in kept or not key[0]}


def _extend(terminals: list[Terminal], at: int, width: int, readings: _Readings, into: _Readings) -> None:
    bar = terminals[at]
    name, side = "||" if width == 2 else bar.leaf.text, bar.side
    left, right = _neighbour(terminals, at, -1), _neighbour(terminals, at + width - 1, 1)
    signed = right is not None and is_sign(right, ("+", "-", "pm"))
    placeholder = right is not None and is_sign(right, ("cdot",)) and at + width + 1 < len(terminals)
    placeholder = placeholder and terminals[at + width + 1].kind == "BAR"
    may_open = side != "right" and right is not None and (starts_operand(right) or signed or placeholder)

    def offer(opened: _Open, kind: str, cost: int, reading: _Reading) -> None:
        known = into.get((opened, kind))
        if known is None or reading.cost + cost < known.cost:
            into[opened, kind] = _Reading(reading.cost + cost, _Step(reading.last, at, width, kind, name))

    for (opened, last), reading in readings.items():
        after_operand = left is not None and (last == "CLOSE" if left.kind == "BAR" else ends_operand(left))
        after_placeholder = at > 1 and left is not None and is_sign(left, ("cdot",))
        after_placeholder = after_placeholder and terminals[at - 2].kind == "BAR"
        if side != "left" and opened and opened[-1][0] == name and (after_operand or after_placeholder):
            offer(opened[:-1], "CLOSE", 0, reading)
        if may_open:
            if len(opened) > MAX_DEPTH and reading.cost <= _NESTED * len(opened):
                raise too_deep(bar.leaf.span)
            cost = _NESTED * bool(opened)
            if after_operand and side == "infix":
                cost += _INFIX_OPENS
            elif after_operand and side != "left":
                cost += _SIGNED_AFTER_OPERAND if signed or placeholder else _AFTER_OPERAND
            if len(opened) <= MAX_DEPTH:
                offer((*opened, (name, side == "left")), "OPEN", cost, reading)
        offer(opened, "SIGN", _cost_alone(side, right), reading)


def _cost_alone(side: str, right: Terminal | None) -> int:
    if side == "infix" and (right is None or right.kind in CLOSING or is_sign(right, ("=", ".", ","))):
        return _ALONE_AT_THE_END
    return _ALONE_THOUGH_SIDED if side in ("left", "right") else _ALONE


def _neighbour(terminals: list[Terminal], at: int, direction: int) -> Terminal | None:
    at += direction
    while 0 <= at < len(terminals) and terminals[at].kind == "SPACE":
        at += direction
    return terminals[at] if 0 <= at < len(terminals) else None


def _separators(terminals: list[Terminal], marks: list[int]) -> list[tuple[int, int]]:
    r"""The first and last terminal of each double bar, if they only separate, as in `[a \| b \| c]`.

    Each has an operand on both sides, no operator stands between them, and they are spaced as no norm is.
    """
    bars = [terminals[at] for at in marks]
    if any(
        bar.kind != "BAR" or bar.side in ("left", "right") or bar.leaf.text != bars[0].leaf.text
        for bar in bars
    ):
        return []
    width = 1 if bars[0].leaf.text == "||" else 2
    doubles = list(zip(marks[::width], marks[width - 1 :: width], strict=False))
    if len(doubles) < 2 or len(marks) % width:
        return []
    for first, last in doubles:
        left, right = terminals[first - 1], terminals[last + 1]
        if (
            last - first >= width
            or not ends_operand(left)
            or not starts_operand(right)
            or right.kind == "BAR"
        ):
            return []
    depth = 0
    for terminal in terminals[marks[0] : marks[-1]]:
        depth += (terminal.kind in OPENING) - (terminal.kind in CLOSING)
        if not depth and is_sign(terminal, OPERATORS):
            return []
    apart = [terminals[first - 1].leaf.span.end < terminals[first].leaf.span.start for first, _ in doubles]
    return [] if apart[0] and not apart[-1] else doubles
