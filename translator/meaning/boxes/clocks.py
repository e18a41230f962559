r"""A state whose subscript is a time that moves by a step size, not by one, is a plain variable.

x_{t+h} = x_t + h u_t(x_t);  t \gets t + h   ->   x_next = x + h u(x, t);  t ← t + h;  x ← x_next
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, DEFINES
from translator.meaning.vocabulary.outline import LOOPS, Cue, Line, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    descend,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    whole_number,
)
from translator.syntax.tree import Group, Item, Run, Scripted, Sign, Word


def without_clocks(outline: Outline) -> None:
    steps = [split(line.runs[0], DEFINES) for line in outline.lines if line.cue is Cue.STEP]
    advances = {spell(sides[1]) for sides in steps if sides[1:] and spell(sides[0]) == spell(sides[1][:1])}
    for place in range(len(outline.lines)):
        line = outline.lines[place]
        target = only(split(line.runs[0], DEFINES)[0]) if line.cue is Cue.STEP else None
        time = scripts_of(target)[0]
        is_time = is_letter(at(time, 0), LETTERS.time) and sign(at(time, 1)) in ADDITIVE
        if target and is_time and whole_number(time[2:]) is None and spell(time) in advances:
            _Clock(outline, target, place).remove()


class _Clock:
    def __init__(self, outline: Outline, target: Item, place: int) -> None:
        self._outline, self._target, self._time = outline, target, scripts_of(target)[0]
        self._loop = next((n for n in reversed(range(place)) if self._encloses(n, place)), None)

    def _encloses(self, opening: int, place: int) -> bool:
        return self._outline.lines[opening].cue in LOOPS and self._outline.end_of(opening) > place

    def remove(self) -> None:
        if self._loop is None:
            return
        outline, target, lines = self._outline, self._target, self._outline.lines
        first, end = self._loop, outline.end_of(self._loop)
        uses = [
            item
            for line in lines[first:end]
            for run in line.runs
            for item in descend(run)
            if self._is_state(item)
        ]
        if not {spell(scripts_of(item)[0]) for item in uses} <= {
            "",
            spell(self._time),
            spell(self._time[:1]),
        }:
            return
        before = [item for line in lines[:first] for run in line.runs for item in descend(run)]
        starts = (item for item in (*reversed(before), *outline.inputs) if self._is_state(item))
        start, span, state = next(starts, core(target)), target.span, core(target)
        later = [
            line._replace(runs=tuple(bottom_up(run, self._untimed) for run in line.runs))
            for line in lines[first:]
        ]
        handing = Line(Cue.STEP, span, ((state, Sign(span, "leftarrow"), self._next(target)),))
        closing = end - first - (lines[end - 1].cue is Cue.UNTIL)
        starting = Line(Cue.STEP, span, ((state, Sign(span, "leftarrow"), start),))
        outline.lines = [*lines[:first], starting, *later[:closing], handing, *later[closing:]]
        outline.outputs = [state if self._is_state(item) else item for item in outline.outputs]

    def _is_state(self, item: Item) -> bool:
        return type(item) is Scripted and stem_of(item) == stem_of(self._target)

    def _next(self, item: Item) -> Item:
        return Scripted(item.span, core(item), (Word(item.span, "next"),), scripts_of(item)[1] or None)

    def _untimed(self, run: Run) -> Run:
        changed: list[Item] = []
        for before, item in pairwise((None, *run)):
            assert item is not None
            sub, sup = scripts_of(item)
            if self._is_state(item) and spell(sub) == spell(self._time):
                item = self._next(item)
            elif self._is_state(item):
                item = Scripted(item.span, core(item), None, sup) if sup else core(item)
            elif type(item) is Group and bracket(item) and self._is_timed_function(before):
                time, raised = scripts_of(before)
                changed[-1] = (
                    Scripted(changed[-1].span, core(changed[-1]), None, raised)
                    if raised
                    else core(changed[-1])
                )
                item = replace(item, body=(*item.body, Sign(item.span, ","), *time))
            changed.append(item)
        return tuple(changed)

    def _is_timed_function(self, item: Item | None) -> bool:
        stem: Name | None = stem_of(item)
        is_timed = spell(scripts_of(item)[0]) in (spell(self._time), spell(self._time[:1]))
        return is_timed and stem is not None and stem != stem_of(self._target)
