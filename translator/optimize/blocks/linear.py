"""A carry that is linear in itself leaves its loop, for a kernel that need not go step by step.

for t: h = a[t] h + u[t]; y = C h        ->      h = linear_scan(u, a)
                                                 for t: y = C h[t]

for t: s = s + x[t] x[t]^T                       ->      s = X^T X

for t: S = a[t] S + k[t] v[t]^T; o = q[t] S      ->      o = causal_product(q, k, v, a)
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from translator.ir.blocks import Block, Carry, Scan, Step
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import (
    Apply,
    Axis,
    Const,
    Contract,
    Kernel,
    Node,
    Operand,
    Position,
    Read,
    Statement,
    Take,
)
from translator.ir.rebuild import rename
from translator.ir.steps import all_steps, own_reads, written_out
from translator.optimize.blocks.editing import Editor
from translator.optimize.blocks.items import items_of
from translator.optimize.blocks.outside import Outside

_ZERO, _ONE = Const(0), Const(1)
_DEEPEST = 12


class _Affine(NamedTuple):
    """decay * state + drive, with both outside the loop."""

    decay: Node
    drive: Node


class _Parts:
    """Takes a carry's update apart. A `where` is not linear here: a decay of 0 would not drop a NaN."""

    def __init__(self, scan: Scan, carry: Carry, outside: Outside) -> None:
        self._carry = carry
        self._outside = outside
        self._statements = {step.name: step for step in scan.body if isinstance(step, Statement)}

    def of(self, node: Node, depth: int = 0) -> _Affine | None:
        if (value := self._outside.of(node)) is not None:
            return _Affine(_ZERO, value)
        if isinstance(node, Read) and node.name == self._carry.name:
            return _Affine(_ONE, _ZERO) if node.axes == self._carry.axes else None
        if depth > _DEEPEST:
            return None
        if isinstance(node, Read) and node.name in self._statements:
            return self.of(written_out(node, self._statements[node.name]), depth + 1)
        if not isinstance(node, Apply) or node.function not in ("add", "neg", "mul", "div"):
            return None
        parts = []
        for argument in node.arguments:
            if (part := self.of(argument, depth + 1)) is None:
                return None
            parts.append(part)
        return _combined(node.function, parts)


def _combined(function: str, parts: list[_Affine]) -> _Affine | None:
    decays, drives = [part.decay for part in parts], [part.drive for part in parts]
    if function == "add":
        return _Affine(_sum(decays), _sum(drives))
    if function == "neg":
        return _Affine(_product([Const(-1), decays[0]]), _product([Const(-1), drives[0]]))
    places = [place for place, decay in enumerate(decays) if decay is not _ZERO]
    if len(places) != 1 or (function == "div" and places != [0]):
        return None
    others = [drive for place, drive in enumerate(drives) if place != places[0]]
    if function == "div":
        return _Affine(*(part if part is _ZERO else Apply("div", (part, *others)) for part in parts[0]))
    return _Affine(*(_product([*others, part]) for part in parts[places[0]]))


def _sum(terms: list[Node]) -> Node:
    terms = [term for term in terms if term is not _ZERO] or [_ZERO]
    return Apply("add", tuple(terms)) if terms[1:] else terms[0]


def _product(factors: list[Node]) -> Node:
    factors = [_ZERO] if _ZERO in factors else [factor for factor in factors if factor is not _ONE] or [_ONE]
    return Apply("mul", tuple(factors)) if factors[1:] else factors[0]


def _affine(editor: Editor, scan: Scan, carry: Carry, outside: Outside) -> _Affine | None:
    if editor.variables.dtypes.get(carry.name) not in FLOATS or scan.axis.size is None:
        return None
    parts = _Parts(scan, carry, outside).of(carry.update)
    if parts is None or any(map(outside.is_loose, (*parts, carry.start))):
        return None
    return parts if outside.saves_work(Apply("add", (*parts, Position(scan.axis)))) else None


def _with_items(scan: Scan, carry: Carry, items: list[Statement]) -> Scan:
    """The loop without the carry, and with these items in place of any statements of their names."""
    names, old = {item.name for item in items}, items_of(scan)
    rest = [s for s in scan.body[len(old) :] if not (isinstance(s, Statement) and s.name in names)]
    carries = tuple(other for other in scan.carries if other is not carry)
    return replace(scan, body=(*old, *items, *rest), carries=carries)


def _new_state(scan: Scan, carry: Carry) -> Statement | None:
    """The statement of the body that the update reads, if it is no more than that."""
    update = carry.update
    if not isinstance(update, Read) or update.axes != carry.axes:
        return None
    body = scan.body[len(items_of(scan)) :]
    return next((s for s in body if isinstance(s, Statement) and s.name == update.name), None)


def as_sum(editor: Editor, scan: Scan, carry: Carry) -> tuple[Block, Scan] | None:
    """What comes before the loop, and what is left of it, if the carry only adds up terms for afterwards."""
    new = _new_state(scan, carry)
    readers = _readers(scan, carry, carry.name) + (_readers(scan, carry, new.name) if new else [])
    if any(reader is not new for reader in readers):
        return None
    parts = _affine(editor, scan, carry, _OuterProducts(scan, editor.variables))
    if parts is None or parts.decay is not _ONE:
        return None
    total = Contract(tuple(_factors(parts.drive)), (scan.axis,))
    final = editor.for_every_step(carry.final, carry.axes, _from_the_start(carry, total))
    left = _with_items(scan, carry, [])
    return (final,), replace(left, body=tuple(step for step in left.body if step is not new))


def _starts_at_zero(carry: Carry) -> bool:
    return isinstance(carry.start, Const) and carry.start.value == 0


def _from_the_start(carry: Carry, terms: Node) -> Node:
    return terms if _starts_at_zero(carry) else Apply("add", (carry.start, terms))


def as_running_sum(editor: Editor, scan: Scan, carry: Carry) -> tuple[Block, Scan] | None:
    """The same, if the carry only adds up terms, and is read at each step."""
    parts = _affine(editor, scan, carry, Outside(scan, editor.variables))
    is_sum = parts is not None and parts.decay is _ONE and not scan.backwards
    return as_linear_scan(editor, scan, carry) if is_sum else None


def as_linear_scan(editor: Editor, scan: Scan, carry: Carry) -> tuple[Block, Scan] | None:
    """The same, if the carry is linear element by element."""
    outside, t = Outside(scan, editor.variables), scan.axis
    if scan.collected and len(scan.carries) == 1:  # To be rid of the loop is worth the room for every state.
        outside.make_room(carry.name)
    parts = _affine(editor, scan, carry, outside)
    if parts is None or parts.decay is _ZERO or t.size is None:
        return None
    kernel = _states(scan, carry, parts)
    if len(kernel.free) <= len(carry.axes) or not outside.fits(kernel):
        return None
    new, axes = _new_state(scan, carry), (t, *carry.axes)
    stack = next((one for one in scan.collected if new and one.source == new.name), None)
    stem = (new.name if new else carry.name).rpartition("_")[0] or carry.name
    name = stack.name if stack else editor.names.first_free(stem, f"all_{stem}")
    states = editor.for_every_step(name, axes, kernel)
    final = editor.for_every_step(carry.final, carry.axes, _last(scan, carry, name))
    earlier = editor.for_every_step(
        editor.names.first_free(f"{stem}_before"), axes, _earlier(scan, carry, name)
    )
    items = [Statement(carry.name, carry.axes, Read(earlier.name, axes))]
    items += [replace(new, axes=carry.axes, value=Read(name, axes))] if new else []
    left = replace(
        _with_items(scan, carry, items), collected=tuple(c for c in scan.collected if c is not stack)
    )
    return (states, final, earlier), left


def _states(scan: Scan, carry: Carry, parts: _Affine) -> Node:
    t = scan.axis
    drive = Operand(parts.drive, (t,))
    if parts.decay is _ONE and not scan.backwards:
        return _from_the_start(carry, Kernel("cumsum", (drive,), (t,)))
    settings = Operand(carry.start), Operand(Const(int(scan.backwards)))
    return Kernel("linear_scan", (drive, Operand(parts.decay, (t,)), *settings), (t,))


def _last(scan: Scan, carry: Carry, states: str) -> Node:
    """With no steps it is the start, which an empty sum gives the batch axes of the states."""
    t = scan.axis
    assert t.size is not None
    read = Read(states, (t, *carry.axes))
    last = Take(read, t, _ZERO if scan.backwards else Apply("add", (t.size, Const(-1))))
    ways = Apply("gt", (t.size, _ZERO)), last, _from_the_start(carry, Contract((read,), (t,)))
    return Kernel("choose", tuple(map(Operand, ways)))


def _earlier(scan: Scan, carry: Carry, states: str) -> Node:
    """The state that each step finds."""
    t = scan.axis
    assert t.size is not None
    first = Apply("add", (t.size, Const(-1))) if scan.backwards else _ZERO
    steps = Operand(Const(-1 if scan.backwards else 1))
    shifted = Kernel("shifted", (Operand(Read(states, (t, *carry.axes)), (t,)), steps, Operand(_ZERO)), (t,))
    return Apply("where", (Apply("eq", (Position(t), first)), carry.start, shifted))


def as_causal_product(editor: Editor, scan: Scan, carry: Carry) -> tuple[Block, Scan] | None:
    """The same, if the carry adds up outer products, and all that reads it is its product with a vector."""
    new, t = _new_state(scan, carry), scan.axis
    if new is None or len(carry.axes) != 2 or scan.backwards or carry.final in editor.read:
        return None
    readers = _readers(scan, carry, new.name)
    if _readers(scan, carry, carry.name) != [new] or len(readers) != 1 or readers[0] not in scan.body:
        return None
    (reader,) = readers
    outside = Outside(scan, editor.variables)
    parts = _affine(editor, scan, carry, _OuterProducts(scan, editor.variables))
    found = _query(reader, new.name, carry, outside) if isinstance(reader, Statement) else None
    if not isinstance(reader, Statement) or not parts or not found or set(parts.decay.free) - {t}:
        return None
    query, depth, column = found
    if editor.variables.dtypes.get(reader.name) == "complex":  # the kernel is for real numbers
        return None
    factors = _factors(parts.drive)
    keys, values = ([f for f in factors if (column in f.free) == side] for side in (False, True))
    if any(depth in factor.free for factor in values) or not keys or not values:
        return None
    arrays = [(query, depth), (_product(keys), depth), (_product(values), column)]
    operands = [Operand(array, (t, axis)) for array, axis in arrays]
    decays = [] if parts.decay is _ONE else [Operand(parts.decay, (t,))]
    value: Node = Kernel("causal_product", (*operands, *decays), (t, column))
    if not _starts_at_zero(carry):
        left_of_it = [_decay_so_far(decay.value, t) for decay in decays]
        value = _sum([value, _product([*left_of_it, Contract((query, carry.start), (depth,))])])
    name = editor.names.first_free(f"all_{reader.name}")
    products = editor.for_every_step(name, (t, column), value, reader.span)
    left = _with_items(scan, carry, [replace(reader, value=Read(name, (t, *reader.axes)))])
    return (products,), replace(left, body=tuple(step for step in left.body if step is not new))


def _decay_so_far(decay: Node, t: Axis) -> Node:
    if t in decay.free:
        return Kernel("cumprod", (Operand(decay, (t,)),), (t,))
    return Apply("pow", (decay, Apply("add", (Position(t), _ONE))))


class _OuterProducts(Outside):
    """Has room for the products that a matrix adds up, since they will not be built."""

    def fits(self, node: Node) -> bool:
        return (isinstance(node, Apply) and node.function == "mul") or super().fits(node)


def _readers(scan: Scan, carry: Carry, name: str) -> list[Step]:
    """The steps that read the name, apart from the carry's own update."""
    others = replace(scan, carries=tuple(other for other in scan.carries if other is not carry))
    return [step for step in all_steps((others,)) if name in own_reads(step)]


def _query(reader: Statement, state: str, carry: Carry, outside: Outside) -> tuple[Node, Axis, Axis] | None:
    """The vector that multiplies the state, with the carry's axis that is summed and the one left."""
    product = reader.value
    if not isinstance(product, Contract) or len(product.factors) != 2 or len(product.axes) != 1:
        return None
    for matrix, vector in (product.factors, product.factors[::-1]):
        query = outside.of(vector)
        if not isinstance(matrix, Read) or matrix.name != state or query is None:
            continue
        if (
            vector.free == product.axes
            and set(matrix.axes) == {*product.axes, *reader.axes}
            and len(reader.axes) == 1
        ):
            own = dict(zip(matrix.axes, carry.axes, strict=True))
            return rename(query, own), own[product.axes[0]], own[reader.axes[0]]
    return None


def _factors(node: Node) -> list[Node]:
    if isinstance(node, Apply) and node.function == "mul":
        return [factor for argument in node.arguments for factor in _factors(argument)]
    return [node]
