"""Each loop, innermost first, gives up all that can be computed for its steps at once."""

from __future__ import annotations

from dataclasses import replace

from translator.ir.blocks import Block, Draw, If, Scan, Step, While
from translator.ir.nodes import Apply, Program, Statement
from translator.ir.steps import with_blocks
from translator.optimize.blocks.editing import Editor
from translator.optimize.blocks.harm import can_be_masked, is_harmless
from translator.optimize.blocks.hoisting import Reach, hoisted
from translator.optimize.blocks.linear import as_causal_product, as_linear_scan, as_running_sum, as_sum


def moved_out_of_loops(program: Program, backend: str) -> Program:
    editor = Editor(program)

    def visit(block: Block) -> Block:
        return tuple(new for step in block for new in _thinned(editor, with_blocks(step, visit), backend))

    statements = visit(program.statements)
    return replace(program, inputs=editor.inputs(), statements=statements)


def _thinned(editor: Editor, step: Step, backend: str) -> Block:
    if not isinstance(step, Scan | While):
        return (step,)
    if isinstance(step, Scan) and not step.carries:
        body = _without_branches(step.body)
        if all(isinstance(inner, Statement | Draw) for inner in body):
            before, left = hoisted(editor, replace(step, body=body), Reach.EVERYTHING)
            return (*before, left)
    # Parts of statements move last, since those of a linear carry need no names of their own.
    before, left = hoisted(editor, step, Reach.STATEMENTS)
    while isinstance(left, Scan) and (found := _without_a_carry(editor, left, backend)):
        more, left = hoisted(editor, found[1], Reach.STATEMENTS)
        before += found[0] + more
    more, left = hoisted(editor, left, Reach.PARTS)
    return (*before, *more, left)


def _without_a_carry(editor: Editor, scan: Scan, backend: str) -> tuple[Block, Scan] | None:
    # NumPy has no GPU, and gains too little on a CPU to give up the loop that anyone can read.
    rules = (as_causal_product, as_sum, as_running_sum if backend == "numpy" else as_linear_scan)
    return next(filter(None, (rule(editor, scan, carry) for carry in scan.carries for rule in rules)), None)


def _without_branches(block: Block) -> Block:
    """Each branch that does no harm where it is not taken, as statements and a `where`."""
    steps: list[Step] = []
    for step in block:
        step = with_blocks(step, _without_branches) if isinstance(step, If) else step
        if isinstance(step, If) and _can_always_run(step):
            steps += [*step.then, *step.otherwise]
            for one in step.merges:
                value = Apply("where", (step.condition, one.then, one.otherwise))
                steps.append(Statement(one.name, one.axes, value, step.span))
        else:
            steps.append(step)
    return tuple(steps)


def _can_always_run(branch: If) -> bool:
    values = [value for merge in branch.merges for value in (merge.then, merge.otherwise)]
    return is_harmless(branch.then + branch.otherwise) and all(map(can_be_masked, values))
