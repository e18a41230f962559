"""Lowering an `If`: a real branch where the condition is one truth value, and else a choice for each sample.

taken = s > 0
if taken.any():
    s_taken = _kept_to(taken, s, rank=0)       # only where the branch could do harm
    y_then = f(np.sqrt(s_taken))
else:
    y_then = np.asarray(0.0)
y = np.where(taken, y_then, s)
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.backends.blocks.carries import either, fitted
from translator.backends.blocks.draws import keys_for, split_off
from translator.backends.blocks.flow import Flow, packed
from translator.backends.code import Code
from translator.backends.scope import Line
from translator.backends.statements import lower_alone
from translator.backends.values import ARRAY, NUMBER, Value
from translator.ir.blocks import Block, If, Merge
from translator.ir.nodes import Const, Node
from translator.ir.steps import names_read, reads
from translator.optimize.blocks.harm import can_be_masked, is_harmless


class _Side(NamedTuple):
    lines: list[Line]
    values: list[Value]


def lower_if(flow: Flow, branch: If, needed: set[str]) -> None:
    scope = flow.scope
    test = lower_alone(scope, branch.condition)
    thens, otherwises = [m.then for m in branch.merges], [m.otherwise for m in branch.merges]
    if not test.batch:
        sides = (
            _side(flow, branch.then, thens, branch.merges),
            _side(flow, branch.otherwise, otherwises, branch.merges),
        )
        _branch(flow, test, [merge.name for merge in branch.merges], sides, branch.then + branch.otherwise)
        return
    taken = scope.named(scope.array(test)._replace(loose=False), "taken")
    skipped = taken.spelt(scope.spell("~{0}", taken))
    thens = _for_those(flow, taken, branch.then, thens, branch.merges, "then")
    otherwises = _for_those(flow, skipped, branch.otherwise, otherwises, branch.merges, "else")
    for merge, then, otherwise in zip(branch.merges, thens, otherwises, strict=True):
        flow.define(merge.name, scope.assign(merge.name, flow.selected(taken, then, otherwise, merge.axes)))


def _side(
    flow: Flow, block: Block, nodes: list[Node], merges: Sequence[Merge], mask: Value | None = None
) -> _Side:
    with flow.nested() as lines:
        if mask:
            flow.keep_to(mask, reads(block) | names_read(*nodes), "taken")
        flow.block(block, names_read(*nodes))
        values = [lower_alone(flow.scope, node, m.axes) for node, m in zip(nodes, merges, strict=True)]
    return _Side(lines, values)


def _for_those(
    flow: Flow, mask: Value, block: Block, nodes: list[Node], merges: Sequence[Merge], suffix: str
) -> list[Node]:
    """One side's values, which are right for the samples in the mask, and harmless for the others."""
    scope = flow.scope
    if is_harmless(block) and all(map(can_be_masked, nodes)):
        flow.block(block, names_read(*nodes))
        return nodes
    side = _side(flow, block, nodes, merges, mask)
    with flow.nested() as lines:
        unused = [_placeholder(flow, value, merge) for value, merge in zip(side.values, merges, strict=True)]
    names = [scope.names.fresh(f"{merge.name}_{suffix}") for merge in merges]
    _branch(
        flow,
        Value(scope.spell("{0}.any()", mask).text, kind="boolean"),
        names,
        (side, _Side(lines, unused)),
        block,
    )
    return [flow.operand(scope.variables[name]) for name in names]


def _placeholder(flow: Flow, like: Value, merge: Merge) -> Value:
    if like.kind == "boolean" and not merge.axes:
        return Value("False", kind="boolean", form=NUMBER)
    return lower_alone(flow.scope, Const(0), merge.axes)


def _branch(flow: Flow, test: Value, names: list[str], sides: tuple[_Side, _Side], steps: Block) -> None:
    scope = flow.scope
    variables = [either(flow, *parts) for parts in zip(names, sides[0].values, sides[1].values, strict=True)]
    is_traced = flow.is_traced and test.form != NUMBER
    if is_traced:
        variables = [variable._replace(form=ARRAY) for variable in variables]
    codes = [
        [fitted(scope, *pair).text for pair in zip(side.values, variables, strict=True)] for side in sides
    ]
    if is_traced:
        keys = keys_for(flow, steps)
        functions = [
            flow.function(stem, keys, side.lines, packed(results)).text
            for stem, side, results in zip(("then", "otherwise"), sides, codes, strict=True)
        ]
        arguments = ", ".join([test.text, *functions, *(split_off(flow) for _ in keys)])
        scope.lines.append(Line(", ".join(names), scope.spell("_cond({0})", Code(arguments)).text))
    else:
        for head, side, results in zip((f"if {test.text}:", "else:"), sides, codes, strict=True):
            flow.write(head, [*side.lines, *map(Line, names, results)])
    for variable in variables:
        flow.define(variable.text, variable)
