r"""A loop's state that is made of probabilities alone is carried as its logarithm.

    a = (A^\top a) \odot b_t   ->   a = exp(log_a);  log_a = \log((A^\top a) \odot b_t)

Nothing is gained until `logarithms` cancels these exponentials and logarithms.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from translator.ir.blocks import Block, Carry, Collected, Scan, Step
from translator.ir.nodes import Axis, Const, Node, Program, Read, Size, Statement
from translator.ir.steps import assigned, is_straight, with_blocks
from translator.ir.variables import Variables, dataflow
from translator.ir.walk import children
from translator.optimize.algebra import apply
from translator.optimize.scope import head

# The operands that must not be negative, for the result not to be.
_SIGN_KEEPING = {
    **dict.fromkeys(("add", "mul", "div", "maximum", "minimum", "Contract"), slice(None)),
    **dict.fromkeys(("pow", "sqrt", "sum", "mean", "prod", "max", "min", "Take"), slice(1)),
    "where": slice(1, None),
}


def with_logarithmic_states(program: Program) -> Program:
    if is_straight(program.statements):
        return program
    return replace(program, statements=_States(program).block(program.statements))


def _never_negative(program: Program) -> set[str]:
    """A state is taken to be so until a step shows otherwise."""
    flow = dataflow(program)
    names = {statement.name for statement in flow}

    @cache
    def holds(node: Node) -> bool:
        if isinstance(node, Read):
            return node.name in names
        if isinstance(node, Const | Size):
            return isinstance(node, Size) or (not node.value.imag and node.value.real >= 0)
        operands = _SIGN_KEEPING.get(head(node))
        return head(node) == "exp" or (operands is not None and all(map(holds, children(node)[operands])))

    while others := {s.name for s in flow if s.name in names and not holds(s.value)}:
        names -= others
        holds.cache_clear()
    return names


class _States:
    def __init__(self, program: Program) -> None:
        variables = Variables(program)
        self._axes = variables.axes
        self._chosen = {
            name
            for name in _never_negative(program)
            if variables.dtypes[name] == "real"
            and any(given.logarithm for given in variables.sources(variables.read(name)))
        }
        self._taken = {*assigned(program.statements), *variables.inputs, *(s.name for s in program.sizes)}

    def block(self, block: Block) -> Block:
        steps = [with_blocks(step, self.block) for step in block]
        return tuple(new for step in steps for new in self._loop(step))

    def _loop(self, step: Step) -> Block:
        # The condition of a While is worked out before its body, where no statement can stand.
        if not isinstance(step, Scan) or self._chosen.isdisjoint(carry.name for carry in step.carries):
            return (step,)
        first, last, after = [], [], []
        carries, collected = list(step.carries), list(step.collected)
        for place, carry in enumerate(step.carries):
            if carry.name in self._chosen:
                state, final = self._fresh(carry.name), self._fresh(carry.final)
                start, update = apply("log", carry.start), apply("log", carry.update)
                carries[place] = Carry(state, carry.axes, start, update, final)
                first.append(_exponential(carry.name, carry.axes, state))
                after.append(_exponential(carry.final, carry.axes, final))
        for place, (name, source) in enumerate((one.name, one.source) for one in step.collected):
            if source in self._chosen:
                collected[place] = stack = Collected(self._fresh(name), self._fresh(source))
                axes = self._axes[source]
                last.append(Statement(stack.source, axes, apply("log", Read(source, axes))))
                after.append(_exponential(name, (Axis(step.axis.name, step.axis.size), *axes), stack.name))
        body = (*first, *step.body, *last)
        return (replace(step, body=body, carries=tuple(carries), collected=tuple(collected)), *after)

    def _fresh(self, name: str) -> str:
        name = f"log_{name}"
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _exponential(name: str, axes: tuple[Axis, ...], logarithm: str) -> Statement:
    return Statement(name, axes, apply("exp", Read(logarithm, axes)))
