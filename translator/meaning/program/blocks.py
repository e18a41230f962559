"""Statements, each of which knows its loops and branches, nested into the IR's blocks."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby
from typing import TypeAlias, cast

from translator.ir.blocks import Block, Carry, Collected, Distribution, Draw, If, Merge, Scan, Step, While
from translator.ir.nodes import Apply, Read, Statement
from translator.ir.rebuild import rename
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.vocabulary.control import Control, Duty
from translator.meaning.vocabulary.definitions import Assignment
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import Noise

Built: TypeAlias = tuple[Assignment, Statement]


def nested(built: list[Built], context: Elaborator, depth: int = 0) -> Block:
    def control_of(pair: Built) -> Control | None:
        regions = pair[0].definition.regions
        return regions[depth].control if len(regions) > depth else None

    steps: list[Step] = []
    for control, group in groupby(built, key=control_of):
        if control is None:
            steps += [_plain(*pair) for pair in group]
        else:
            steps.append(_controlled(control, list(group), context, depth + 1))
    return tuple(steps)


def _plain(assignment: Assignment, statement: Statement) -> Step:
    noise = assignment.bodies[0]
    if type(noise) is not Noise:
        return statement
    parameters = cast(Apply, statement.value).arguments
    return Draw(
        statement.name, statement.axes, cast(Distribution, noise.distribution), parameters, statement.span
    )


def _controlled(control: Control, built: list[Built], context: Elaborator, depth: int) -> Step:
    duties: dict[Duty, dict[Name, Statement]] = defaultdict(dict)
    arms: dict[bool, list[Built]] = {False: [], True: []}
    for assignment, statement in built:
        definition = assignment.definition
        if definition.duty is Duty.VALUE or len(definition.regions) > depth:
            arms[definition.regions[depth - 1].otherwise].append((assignment, statement))
        else:
            key = definition.partner if definition.duty is Duty.UPDATE else None
            duties[definition.duty][key or assignment.name] = statement
    body, otherwise = (nested(arms[arm], context, depth) for arm in (False, True))
    carries = tuple(_carry(start, duties[Duty.UPDATE][name]) for name, start in duties[Duty.CARRY].items())
    if control.index:
        collected = (Collected(s.name, cast(Read, s.value).name) for s in duties[Duty.COLLECT].values())
        return Scan(
            context.index_axis(control.index),
            body,
            carries,
            tuple(collected),
            control.backwards,
            control.span,
        )
    (condition,) = duties[Duty.CONDITION].values()
    if control.repeats:
        return While(condition.value, body, carries, control.span)
    merges = (Merge(s.name, s.axes, *cast(Apply, s.value).arguments[1:]) for s in duties[Duty.MERGE].values())
    return If(condition.value, body, otherwise, tuple(merges), control.span)


def _carry(start: Statement, update: Statement) -> Carry:
    over = dict(zip(update.axes, start.axes, strict=True))
    return Carry(start.name, start.axes, start.value, rename(update.value, over), update.name)
