r"""Where a box uses one spelling for two things, or an expression for a name, each gets a name of its own.

w_{t+1}^k \gets f(w_t);  w_{t+1} \gets \sum_k w_{t+1}^k   ->   the arrays w_local and w
H^{-1} \gets \mathrm{chol}(H^{-1});  y \gets H^{-1} x     ->   H_inv ← chol(H⁻¹);  y ← H_inv x
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, SEPARATORS, bound_by, names_in
from translator.meaning.vocabulary.outline import LOOPS, Cue, Guess, Line, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    core,
    descend,
    extent,
    has,
    only,
    scripts_of,
    show,
    sign,
    spell,
    split,
    trimmed,
    unwrap,
    whole_number,
)
from translator.syntax.tree import Accent, Item, Root, Run, Scripted, Word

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


def drop_stray_steps(outline: Outline) -> None:
    r"""`\hat{m}` is assigned whole at each step, so a later `\hat{m}_t` is the same."""
    targets, time = outline.targets, min(LETTERS.time)
    bare = {stem_of(item) for item in targets} - {stem_of(item) for item in targets if type(item) is Scripted}
    scripted = [item for item in descend(outline.items) if type(item) is Scripted and item.sub]
    timed = {
        stem_of(item) for item in targets if time in {name.base for name in names_in(scripts_of(item)[0])}
    }
    stray = bare - {stem_of(item) for item in scripted if spell(item.sub) != time}
    strays = [item for item in scripted if timed and stem_of(item) in stray and _is_in_loop(item, outline)]

    def whole(item: Item) -> Item:
        is_stray = type(item) is Scripted and item in strays
        return (
            (replace(item, sub=None) if item.sup else item.base)
            if type(item) is Scripted and is_stray
            else item
        )

    outline.rewrite(_each(whole))
    outline.guesses += [Guess(show((item,)), item.span, show((whole(item),))) for item in strays]


def _is_in_loop(item: Item, outline: Outline) -> bool:
    """Its symbol is first assigned in one."""
    steps = (n for n, line in enumerate(outline.lines) if line.cue is Cue.STEP and has(line.runs[0], DEFINES))
    first = next((n for n in steps if stem_of(outline.lines[n].runs[0][0]) == stem_of(item)), 0)
    return any(
        line.cue in LOOPS and outline.end_of(n) > first for n, line in enumerate(outline.lines[:first])
    )


def assign_roots(outline: Outline) -> None:
    """`b_t^2 = b_{t-1}^2 + c` is a rule for b, if the box also reads b itself."""
    items = [item for item in descend(outline.items) if type(item) is Scripted and item.sub and stem_of(item)]
    for place, line in enumerate(outline.lines):
        target, *values = split(trimmed(line.runs[0]), DEFINES) if line.cue is Cue.STEP else [()]
        square = only(target)
        if type(square) is not Scripted or whole_number(square.sup or ()) != 2 or len(values) != 1:
            continue
        own = [item for item in items if stem_of(item) == stem_of(square)]
        lags = any(stem_of(item) == stem_of(square) for item in descend(values[0]))
        if square.sub and lags and any(not item.sup for item in own) and not has(values[0], SEPARATORS):
            root = Root(extent(values[0]), values[0], None)
            outline.lines[place] = line._replace(runs=((replace(square, sup=None), line.runs[0][1], root),))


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
