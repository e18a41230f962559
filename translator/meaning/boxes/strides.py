r"""A loop that does not count in ones is a while loop with a variable.

for t = 0, h, 2h, ..., 1 - h: body   ->   t ← 0;  while (t - (1 - h)) / h < 10⁻⁶: body;  t ← t + h
"""

from __future__ import annotations

from typing import NamedTuple

from translator.diagnostics import Span, error
from translator.meaning.vocabulary.notation import ADDITIVE
from translator.meaning.vocabulary.outline import LOOPS, Cue, Line, Outline
from translator.meaning.vocabulary.surface import at, extent, has, sign, spell, whole_number
from translator.syntax.tree import Fraction, Group, Number, Run, Sign

_TOLERANCE = "1e-6"  # of a stride, so that rounding does not decide whether the last step is taken


class Stride(NamedTuple):
    """`step` begins with its sign."""

    name: Run
    first: Run
    step: Run
    last: Run


def _grouped(run: Run) -> Run:
    return (Group(extent(run), "(", run),) if has(run, ADDITIVE) else run


def signed(step: Run, downwards: bool) -> Run:
    if sign(at(step, 0)) == "-" and not has(step[1:], ADDITIVE):
        return step
    return (Sign(extent(step), "-" if downwards else "+"), *_grouped(step))


def step_between(first: Run, second: Run) -> Run:
    if whole_number(first) == 0:
        return signed(second, downwards=False)
    rest = second[len(first) :]
    if spell(second[: len(first)]) == spell(first) and sign(at(rest, 0)) in ADDITIVE:
        return rest
    return signed((*second, Sign(extent(first), "-"), *_grouped(first)), downwards=False)


def open_stride(stride: Stride, span: Span, outline: Outline) -> None:
    name, step = stride.name, stride.step
    outline.add(Cue.STEP, span, (*name, Sign(span, "leftarrow"), *stride.first))
    beyond = Fraction(span, (*name, Sign(span, "-"), *_grouped(stride.last)), step[sign(step[0]) == "+" :])
    condition = (beyond, Sign(span, "<"), Number(span, _TOLERANCE))
    outline.add(*((Cue.WHILE, span, condition) if stride.last else (Cue.LOOP, span)))


def close_stride(stride: Stride, span: Span, outline: Outline) -> None:
    """For a loop whose body has just been added."""
    depth = 0
    for line in reversed(outline.lines):
        if line.cue is Cue.CONTINUE:
            raise error("not-supported", "cannot skip a step of a loop with a stride", line.span, "use an if")
        depth += (line.cue is Cue.END) - (line.cue in (*LOOPS, Cue.IF))
        if depth < 0:
            break
    advanced = (*stride.name, Sign(span, "leftarrow"), *stride.name, *stride.step)
    outline.lines.append(Line(Cue.STEP, span, (advanced,)))
