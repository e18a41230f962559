"""Passes over loops and branches. `plain` gives the form that back ends take; the others only save time."""

from __future__ import annotations

from translator.ir.nodes import Program
from translator.ir.steps import is_straight
from translator.optimize.blocks.copies import without_copies
from translator.optimize.blocks.items import with_items
from translator.optimize.blocks.joining import joined
from translator.optimize.blocks.layers import with_stacks_marked
from translator.optimize.blocks.moving import moved_out_of_loops
from translator.optimize.blocks.pruning import pruned
from translator.optimize.blocks.rewriting import Pass, in_each_run
from translator.optimize.blocks.starts import with_firm_starts


def plain(program: Program) -> Program:
    """The program without copies or dead steps, and with each loop's axis only in its items."""
    if is_straight(program.statements):
        return program
    return _tidied(program)


def optimized(program: Program, backend: str, recognise: Pass, rewrite: Pass, share: Pass) -> Program:
    """`recognise` has the rewrites that must see a body whole, before any of it leaves the loop."""
    program = _tidied(joined(in_each_run(_tidied(program), recognise)))
    program = _tidied(moved_out_of_loops(with_firm_starts(program), backend))
    return in_each_run(program, rewrite, share)


def _tidied(program: Program) -> Program:
    return with_stacks_marked(pruned(with_items(without_copies(pruned(program)))))
