"""Passes over loops and branches. `plain` gives the form that back ends take; the others only save time."""

from __future__ import annotations

from translator.ir.nodes import Program
from translator.ir.steps import is_straight
from translator.optimize.blocks.copies import without_copies
from translator.optimize.blocks.items import with_items
from translator.optimize.blocks.pruning import pruned


def plain(program: Program) -> Program:
    """The program without copies or dead steps, and with each loop's axis only in its items."""
    if is_straight(program.statements):
        return program
    return pruned(with_items(without_copies(pruned(program))))
