r"""Where a box uses one spelling for two things, or an expression for a name, each gets a name of its own.

w_{t+1}^k \gets f(w_t);  w_{t+1} \gets \sum_k w_{t+1}^k   ->   the arrays w_local and w
H^{-1} \gets \mathrm{chol}(H^{-1});  y \gets H^{-1} x     ->   H_inv ← chol(H⁻¹);  y ← H_inv x
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, bound_by, names_in
from translator.meaning.vocabulary.outline import Cue, Line, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    core,
    descend,
    has,
    only,
    scripts_of,
    sign,
    spell,
    unwrap,
)
from translator.syntax.tree import Accent, Item, Run, Scripted, Word

_POWERS = {"m1": "inv"}


def _each(change: Callable[[Item], Item]) -> Callable[[Run], Run]:
    return lambda run: bottom_up(run, lambda inner: tuple(map(change, inner)))


def name_local_copies(outline: Outline) -> None:
    """Each client or worker has its own copy of a state, which the loop over them marks."""
    heads = (line.runs[0][0] for line in outline.lines if line.cue is Cue.FOR)
    counters = {name for head in heads for name in bound_by(scripts_of(head)[0])}

    def is_marked(item: Item) -> bool:
        sub, sup = scripts_of(item)
        return (
            bool(sub) and plain_name(only(unwrap(sup))) in counters and not counters.isdisjoint(names_in(sub))
        )

    shared = {stem_of(i) for i in outline.targets if scripts_of(i)[0] and not scripts_of(i)[1]}
    copied = {stem_of(item) for item in outline.targets if is_marked(item)} & shared

    def local(item: Item) -> Item:
        if type(item) is Scripted and stem_of(item) in copied and is_marked(item):
            return replace(item, base=Accent(item.base.span, "local", (item.base,)))
        return item

    outline.rewrite(_each(local))


def name_assigned_powers(outline: Outline) -> None:
    """From the line that assigns an inverse or a root, its spelling means the value that was assigned."""
    for place in range(len(outline.lines)):
        line = outline.lines[place]
        target = (
            at(line.runs[0], 0) if line.cue is Cue.STEP and sign(at(line.runs[0], 1)) in DEFINES else None
        )
        if type(target) is Scripted and stem_of(target) and _is_power(target.sup or ()):
            outline.lines[place:] = _with_power_named(target, outline.lines[place:])


def _is_power(sup: Run) -> bool:
    return sign(at(sup, 0)) == "-" and len(sup) > 1 and not names_in(sup)


def _with_power_named(target: Scripted, lines: list[Line]) -> list[Line]:
    power = Word(target.span, _POWERS.get(label(target.sup or ()), "root"))

    def named(item: Item) -> Item:
        is_same = stem_of(item) == stem_of(target) and spell(scripts_of(item)[1]) == spell(target.sup)
        return replace(item, sup=(power,)) if type(item) is Scripted and is_same else item

    first = lines[0]._replace(runs=((named(target), *lines[0].runs[0][1:]),))
    return [first, *(line._replace(runs=tuple(map(_each(named), line.runs))) for line in lines[1:])]


def declare_each_step(outline: Outline) -> None:
    r"""`w \in \mathbb{R}^d` is said of `w_t`, if only declarations write w without its step."""
    declarations = [line for line in outline.lines if line.cue is Cue.STEP and _declared(line)]
    others = (run for line in outline.lines if line not in declarations for run in line.runs)
    bare = {stem_of(item) for run in others for item in _outside_gradients(run) if type(item) is not Scripted}
    timed = {
        stem_of(item): item
        for item in outline.targets
        if Name(min(LETTERS.time)) in names_in(scripts_of(item)[0])
    }
    for line in declarations:
        stem = _declared(line)
        if stem in timed and stem not in bare:
            outline.lines[outline.lines.index(line)] = line._replace(runs=((timed[stem], *line.runs[0][1:]),))


def _declared(line: Line) -> Name | None:
    run = line.runs[0]
    is_bare = sign(at(run, 1)) == "in" and type(run[0]) is not Scripted and not has(run, DEFINES)
    return stem_of(run[0]) if is_bare else None


def _outside_gradients(run: Run) -> list[Item]:
    """Neither the base of a script, nor the variable of a gradient."""
    items = list(descend(run))
    skipped = {id(item.base) for item in items if type(item) is Scripted}
    skipped |= {id(i) for item in items if sign(core(item)) == "nabla" for i in scripts_of(item)[0]}
    return [item for item in items if id(item) not in skipped]
