"""From a loop that updates parameters by their gradient to the source of a torch.optim.Optimizer."""

from __future__ import annotations

from translator.ir.nodes import Program
from translator.optimizers.printing import class_source
from translator.optimizers.probing import with_asked_starts, with_first_step, with_iterates, with_step_size
from translator.optimizers.recognising import recognise
from translator.optimizers.rule import Rule
from translator.optimizers.simplifying import element_by_element, with_lazy_branches

__all__ = ["Rule", "class_source", "rule_of"]

_PASSES = (
    element_by_element,
    with_lazy_branches,
    with_first_step,
    with_asked_starts,
    with_step_size,
    with_iterates,
)


def rule_of(loop: Program) -> Rule:
    """Raises TranslationError if the program is no optimizer."""
    rule = recognise(loop)
    for each in _PASSES:
        rule = each(rule)
    return rule
