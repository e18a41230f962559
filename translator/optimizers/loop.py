"""Finding the loop whose body is one step, and freeing that body from the loop's axis.

for e: for t: x = x - alpha[t] * g[t] / (t + 1)   ->   x = x - alpha * g / step

An optimizer sees one step at a time, so a sequence that is passed in stands for its present value.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from translator.backends.sizes import SizePrinter, sizes_in
from translator.ir.blocks import Block, Scan, While
from translator.ir.nodes import Apply, Axis, Const, Input, Node, Position, Program, Read, Statement, Take
from translator.ir.rebuild import with_children
from translator.ir.steps import all_nodes, all_steps, changed, results, substituted, written_out
from translator.ir.walk import children, walk
from translator.optimizers.rule import mentioned, name_of, not_an_optimizer, unsupported

Loop = Scan | While
_KEEP_IT = "keep what a later step needs in a variable that the loop updates"


def training_loop(program: Program) -> Loop:
    gradients = {given.name for given in program.inputs if given.gradient} & mentioned(program.statements)
    if not gradients:
        raise not_an_optimizer("it uses no gradient", help=r"write the gradient as \nabla_\theta L or as g_t")
    loops = [step for step in program.statements if isinstance(step, Loop)]
    found = [loop for loop in loops if gradients & mentioned(loop.body)]
    if not found:
        raise not_an_optimizer("no loop of it takes a gradient")
    loop, *others = found
    if others:
        raise unsupported("of two loops", others[0].span, "give each loop as a box of its own")
    while inner := [s for s in all_steps(loop.body) if isinstance(s, Loop) and gradients & mentioned(s.body)]:
        loop = _without_epochs(loop, inner[0])
    if isinstance(loop, Scan) and loop.backwards:
        raise unsupported("that counts down", loop.span, "number the steps from the first")
    return loop


def _without_epochs(outer: Loop, inner: Loop) -> Loop:
    """An outer loop that only runs the inner one again is the caller's."""
    handed = {(carry.name, name_of(carry.update)): carry.start for carry in outer.carries}
    starts = [handed.get((name_of(carry.start), carry.final)) for carry in inner.carries]
    axes = {loop.axis for loop in (outer, inner) if isinstance(loop, Scan)}
    counts = any(isinstance(node, Position) and node.axis in axes for node in all_nodes(inner.body))
    looks_back = not mentioned(inner.body).isdisjoint(carry.name for carry in outer.carries)
    if outer.body != (inner,) or not all(starts) or counts or looks_back:
        help = "one call of step() takes one gradient: write the steps as a single loop"
        raise unsupported("that takes gradients in an inner loop", inner.span, help)
    carries = (replace(c, start=start or c.start) for c, start in zip(inner.carries, starts, strict=True))
    finals = {name_of(carry.update): carry.final for carry in outer.carries}
    return replace(inner, carries=tuple(replace(carry, final=finals[carry.final]) for carry in carries))


class Present:
    """Rewrites a loop in terms of `counter`. `sequences` are the inputs that lose their first axis."""

    def __init__(self, program: Program, loop: Loop, counter: str) -> None:
        self._inputs = {given.name: given for given in program.inputs}
        self._before = {step.name: step for step in program.statements if isinstance(step, Statement)}
        self._span = loop.span
        self._moving = {counter, *(carry.name for carry in loop.carries)}
        self._moving |= {name for step in all_steps(loop.body) for name in results(step)}
        self.sequences: dict[str, str] = {}  # each with the position at which it is read
        self.steady: set[str] = set()  # those that a step reads at several positions
        position = Apply("add", (Read(counter), Const(-1)))
        now = partial(self._at, axis=loop.axis, position=position) if isinstance(loop, Scan) else None

        def change(root: Node, _: tuple[Axis, ...]) -> Node:
            return folded(substituted(now(root) if now else root, self._element))

        (rewritten,) = changed((loop,), change)
        assert isinstance(rewritten, Loop)
        self.loop = rewritten
        steps = set(sizes_in(loop.axis.size)) if isinstance(loop, Scan) and loop.axis.size else set()
        axes = {axis for node in all_nodes((rewritten,)) for axis in node.free}
        if not steps.isdisjoint(sizes_in(*(axis.size for axis in axes if axis.size))):
            raise unsupported("that goes over all its earlier steps", loop.span, _KEEP_IT)

    def at_first(self, block: Block) -> Block:
        """What precedes the loop may read the first element of a sequence, which the first step is given."""

        def first(node: Node) -> Node | None:
            if not isinstance(node, Take) or name_of(node.operand) not in self.sequences:
                return None
            assert isinstance(node.operand, Read)
            is_first = _whole(folded(node.position)) == 0 and node.operand.axes[0] is node.axis
            return Read(node.operand.name, node.operand.axes[1:]) if is_first else None

        return changed(block, lambda root, _: substituted(root, first))

    def _element(self, node: Node) -> Node | None:
        """An element that the step picks, of what is given or computed for all steps at once."""
        if not isinstance(node, Take) or not self._moves(node.position) or self._moves(node.operand):
            return None
        return substituted(self._at(node.operand, node.axis, node.position), self._element)

    def _moves(self, node: Node) -> bool:
        return any(isinstance(part, Read) and part.name in self._moving for part in walk(node))

    def _at(self, root: Node, axis: Axis, position: Node) -> Node:
        def fixed(node: Node) -> Node | None:
            if axis not in node.free:
                return node
            if isinstance(node, Position):
                return position
            if not isinstance(node, Read):
                return None
            if node.name in self._before:
                return self._at(written_out(node, self._before[node.name]), axis, position)
            self._note(self._inputs.get(node.name), node, axis, position)
            return Read(node.name, node.axes[1:])

        return substituted(root, fixed)

    def _note(self, given: Input | None, read: Read, axis: Axis, position: Node) -> None:
        is_plain = all(isinstance(part, Read | Const | Apply) for part in walk(position))
        place = SizePrinter().code(folded(position)).text if is_plain else ""
        is_sequence = given and place and read.axes[0] is axis and axis not in read.axes[1:]
        moves = is_sequence and self.sequences.setdefault(read.name, place) != place
        if not given or not is_sequence or (moves and given.gradient):
            raise unsupported(f"that reads {read.name} at another step", self._span, _KEEP_IT)
        self.steady.update([read.name] if moves else [])


def folded(node: Node) -> Node:
    """With the whole numbers of each sum added up: `(step - 1) + 1` is `step`."""

    def fold(node: Node) -> Node | None:
        if not isinstance(node, Apply) or node.function != "add":
            return None
        terms = [folded(child) for child in children(node)]
        spread = [part for term in terms for part in (children(term) if _is_offset(term) else (term,))]
        numbers = [whole for term in spread if (whole := _whole(term)) is not None]
        if len(numbers) < 2:
            return with_children(node, terms)
        kept = [term for term in spread if _whole(term) is None]
        kept += [Const(sum(numbers))] if sum(numbers) or not kept else []
        return Apply("add", tuple(kept)) if len(kept) > 1 else kept[0]

    return substituted(node, fold)


def _is_offset(node: Node) -> bool:
    return isinstance(node, Apply) and node.function == "add" and _whole(node.arguments[-1]) is not None


def _whole(node: Node) -> int | None:
    if isinstance(node, Apply) and node.function == "neg":
        inner = _whole(node.arguments[0])
        return None if inner is None else -inner
    return node.value if isinstance(node, Const) and isinstance(node.value, int) else None
