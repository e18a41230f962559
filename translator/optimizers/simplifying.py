"""Passes that bring a rule into the form in which it is printed."""

from __future__ import annotations

from dataclasses import replace

from translator.ir.blocks import Block, Draw, If, Merge, Step
from translator.ir.nodes import Apply, Axis, Const, Node, Read, Size, Statement
from translator.ir.steps import (
    all_nodes,
    all_steps,
    changed,
    names_read,
    reads,
    substituted,
    with_blocks,
    with_roots,
)
from translator.ir.walk import walk
from translator.optimizers.rule import Rule, needed_for, unsupported


def element_by_element(rule: Rule) -> Rule:
    """A rule for vectors or matrices that treats each element alone fits parameters of any shape.

    s[k] = s[k] + g[k] ** 2   ->   s = s + g ** 2
    """
    block = (*rule.opening, *rule.body)
    rank, measured = len(rule.parameter.axes), {binding.name for binding in rule.sizes}
    gradients = (n for n in all_nodes(block) if isinstance(n, Read) and n.name == rule.gradient)
    is_misshapen = any(len(read.axes) != rank for read in gradients)
    if not all(_is_pointwise(step, rank, measured) for step in all_steps(block)):
        if is_misshapen:
            help = r"declare both, as in \theta, g \in \mathbb{R}^n"
            raise unsupported("whose gradient is not shaped like its parameter", rule.span, help)
        return rule
    parameter, *states = (replace(state, axes=()) for state in rule.carried)
    opening, body = map(_without_axes, (rule.opening, rule.body))
    return replace(rule, parameter=parameter, states=tuple(states), sizes=(), opening=opening, body=body)


def _is_pointwise(step: Step, rank: int, sizes: set[str]) -> bool:
    if not isinstance(step, Statement | If):
        return isinstance(step, Draw) and len(step.axes) == rank and not any(p.free for p in step.parameters)
    found = []

    def note(root: Node, axes: tuple[Axis, ...]) -> Node:
        found.append(len(axes) in (0, rank))
        for node in walk(root):
            if isinstance(node, Read):
                found.append(node.axes in ((), axes))
            else:
                found.append(
                    isinstance(node, Const | Apply) or (type(node) is Size and node.name not in sizes)
                )
        return root

    with_roots(step, note)
    return all(found)


def _without_axes(block: Block) -> Block:
    def bare(node: Node) -> Node | None:
        return Read(node.name) if isinstance(node, Read) else None

    def stripped(step: Step) -> Step:
        if isinstance(step, If):
            step = replace(step, merges=tuple(replace(merge, axes=()) for merge in step.merges))
        elif isinstance(step, Statement | Draw):
            step = replace(step, axes=())
        return with_blocks(step, lambda inner: tuple(map(stripped, inner)))

    return tuple(map(stripped, changed(block, lambda root, _: substituted(root, bare))))


def with_lazy_branches(rule: Rule) -> Rule:
    """A case that plain numbers decide is a branch, which alone computes what only it needs.

    r = sqrt(rho - 4); u = where(rho > 4, r * m, m)   ->   if rho > 4: r = sqrt(rho - 4); u = r * m ...
    """
    updates = {state.update for state in rule.carried}
    return replace(rule, body=_sunk(_Branching(rule).block(rule.body), updates))


class _Branching:
    def __init__(self, rule: Rule) -> None:
        self._rule, self._names = rule, rule.new_names()

    def block(self, block: Block) -> Block:
        return tuple(new for step in block for new in self._step(step))

    def _step(self, step: Step) -> Block:
        if isinstance(step, If):
            return (with_blocks(step, self.block),)
        if not isinstance(step, Statement):
            return (step,)
        choice = next((node for node in walk(step.value) if self._is_decided(node)), None)
        if not isinstance(choice, Apply):
            return (step,)
        if choice is step.value:
            return (self._branch(choice, step),)
        axes = (
            *(axis for axis in step.axes if axis in choice.free),
            *(a for a in choice.free if a not in step.axes),
        )
        case = replace(step, name=self._names.first_free("case"), axes=axes)
        rest = substituted(step.value, lambda node: Read(case.name, axes) if node is choice else None)
        return (self._branch(choice, case), *self._step(replace(step, value=rest)))

    def _is_decided(self, node: Node) -> bool:
        if not isinstance(node, Apply) or node.function != "where":
            return False
        return not node.arguments[0].free and self._rule.is_number(node.arguments[0])

    def _branch(self, choice: Apply, target: Statement) -> If:
        condition, *values = choice.arguments
        arms = []
        for value in values:
            name = self._names.first_free(f"{target.name}_case")
            is_nested = any(map(self._is_decided, walk(value)))
            steps = self._step(replace(target, name=name, value=value)) if is_nested else ()
            arms.append((steps, Read(name, target.axes) if is_nested else value))
        (then, first), (otherwise, second) = arms
        return If(condition, then, otherwise, (Merge(target.name, target.axes, first, second),), target.span)


def _sunk(block: Block, wanted: set[str]) -> Block:
    """`wanted` are the names that are read after the block."""
    places = [place for place, step in enumerate(block) if isinstance(step, If)]
    if not places:
        return block
    before, branch, after = block[: places[-1]], block[places[-1]], block[places[-1] + 1 :]
    assert isinstance(branch, If)
    results = [names_read(*(getattr(m, arm) for m in branch.merges)) for arm in ("then", "otherwise")]
    needs = [reads(branch.then) | results[0], reads(branch.otherwise) | results[1]]
    later = wanted | reads(after) | names_read(branch.condition)
    arms = []
    for arm, result, other in zip((branch.then, branch.otherwise), results, needs[::-1], strict=True):
        steady = reads(tuple(step for step in before if not isinstance(step, Statement)))
        shared = needed_for(before, later | other | steady)
        own = tuple(step for step in before if isinstance(step, Statement) and step not in shared)
        before = tuple(step for step in before if step not in own)
        arms.append(_sunk((*own, *arm), result))
    branch = replace(branch, then=arms[0], otherwise=arms[1])
    return (*_sunk(before, later | reads((branch,))), branch, *after)
