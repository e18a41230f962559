r"""A running sum whose terms hold an inner product of the two positions takes linear time.

    o_i = \sum_{j \le i} (q_i \cdot k_j) v_j    is    q_i \cdot \sum_{j \le i} k_j v_j^\top

The first form is quadratic in the length, and the second stores a matrix for each position. The kernel
uses the first within a chunk of positions and the second between chunks.
"""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Apply, Axis, Contract, Kernel, Node, Operand, Reduce
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import Product, apply, factors, is_real, number, without
from translator.optimize.costs import is_long
from translator.optimize.decays import Run, along_the_terms, as_decay, as_run, newest, shifted
from translator.optimize.integers import lag
from translator.optimize.scans import scaled_outside, turned
from translator.optimize.scope import Scope

_MAX_FACTORS = 16


class _RunningSum(NamedTuple):
    """The sum of `terms` over the run, where `mask` says so, and over all of the `inner` axes."""

    terms: Product
    run: Run
    mask: Node
    inner: tuple[Axis, ...] = ()


def causal_products(node: Node, scope: Scope) -> Node | None:
    if isinstance(node, Reduce):
        found = _written(scope, node)
    else:
        assert isinstance(node, Contract)
        found = _masked_matrix(scope, node) or _read_out(scope, node)
    if found is None:
        return None
    terms, run, mask, inner = _opened(scope, found)
    own, outside = terms.split(lambda factor: not {run.running, *inner}.isdisjoint(factor.free))
    sources, queries = own.along(run.running)
    weights, sources = sources.along(run.end)
    if not any(sources) or not is_long(scope, run.end):
        return None
    if as_decay(scope, weights, run) is None:
        return None
    if len(inner) == 1 and (kernel := _kernel(scope, queries, sources, weights, run, inner[0])):
        return scaled_outside(scope, kernel, outside, run)
    # Otherwise the rule for scans takes the running sum, with the inner product after it.
    if (isinstance(node, Reduce) and not inner) or (inner and not any(queries)):
        return None
    state = Reduce("sum", weights.joined(sources).node(), (run.running,), mask)
    value = Contract((queries.node(), state), inner) if inner else state
    return scaled_outside(scope, value, outside, run)


def _written(scope: Scope, node: Reduce) -> _RunningSum | None:
    run = as_run(scope, node.mask, node.axes)
    if run is None or node.mask is None:
        return None
    return _RunningSum(factors(scope, node.operand, sole=True), run, node.mask)


def _masked_matrix(scope: Scope, node: Contract) -> _RunningSum | None:
    """A product with a matrix that the formula defines to be 0 on one side of the diagonal."""
    whole = factors(scope, *node.factors, sole=True)
    for factor in whole.above:
        found = _triangle(scope, factor)
        if found and (run := as_run(scope, found[0], node.axes)):
            rest = whole._replace(above=without(whole.above, factor))
            return _RunningSum(rest.joined(factors(scope, *found[1:])), run, found[0])
    return None


def _triangle(scope: Scope, node: Node) -> tuple[Node, ...] | None:
    """The condition, and the value where it holds if that is not 1."""
    found = scope.find(node, ("where", "indicator")) if len(node.free) > 1 else None
    if not isinstance(found, Apply) or found.function == "indicator":
        return found.arguments if isinstance(found, Apply) else None
    condition, value, otherwise = found.arguments
    # Cases that cover everything without an "otherwise" end in a branch that is never taken.
    last = scope.arguments(otherwise, "where")
    if last and lag(scope, condition) == lag(scope, apply("not", last[0])):
        otherwise = last[1]
    if number(otherwise) == 0:
        return condition, value
    return (apply("not", condition), otherwise) if number(value) == 0 else None


def _read_out(scope: Scope, node: Contract) -> _RunningSum | None:
    """A product with a running sum of matrices that nothing else needs."""
    for state in node.factors if len(node.factors) <= 2 else ():
        found, others = scope.find(state, ("sum",), sole=True), Product(without(node.factors, state), [])
        written = _written(scope, found) if isinstance(found, Reduce) else None
        if written is None or written.run.end in node.axes:
            continue
        if written.run.running not in (*others.node().free, *node.axes):
            return written._replace(terms=written.terms.joined(others), inner=node.axes)
    return None


def _opened(scope: Scope, found: _RunningSum) -> _RunningSum:
    """With each inner product that has both of the run's axes taken apart."""
    terms, run, _, inner = found
    for factor in terms.above if len(terms.above) < _MAX_FACTORS else ():
        product = scope.find(factor, ("Contract",)) if {run.running, run.end} <= set(factor.free) else None
        if isinstance(product, Contract):
            own = {axis: fresh(axis) for axis in product.axes}
            parts = factors(scope, *[rename(part, own) for part in product.factors], sole=True)
            rest = terms._replace(above=without(terms.above, factor))
            return _opened(scope, found._replace(terms=parts.joined(rest), inner=(*inner, *own.values())))
    return found


def _kernel(
    scope: Scope, queries: Product, sources: Product, weights: Product, written: Run, depth: Axis
) -> Node | None:
    moved = along_the_terms(scope, written, weights)
    if moved is None or written.end not in queries.node().free:
        return None
    run, weights = moved
    decay = as_decay(scope, weights, run)
    assert decay is not None
    keys, values = sources.along(depth)
    query = shifted(scope, queries.node(), written.end, run.end)
    key, value, step = keys.node(), values.node(), decay.step.node()
    columns = [axis for axis in value.free if axis not in (*query.free, *key.free, *weights.node().free)]
    if not columns or depth in weights.node().free or not all(depth in part.free for part in (query, key)):
        return None
    if run.running not in value.free:
        return None
    if not all(is_real(scope, part) for part in (query, key, value)):
        return None
    rows = run.running
    if run.gap or any(decay.newest) or not run.forward:
        rows, key, value = run.end, newest(scope, key, run), decay.newest.times(newest(scope, value, run))
    operands: list[tuple[Node, tuple[Axis, ...]]]
    operands = [(query, (run.end, depth)), (key, (rows, depth)), (value, (rows, columns[-1]))]
    operands += [(step, (run.end,))] if any(decay.step) else []
    whole = tuple([Operand(turned(scope, part, run), core) for part, core in operands])
    kernel = turned(scope, Kernel("causal_product", whole, (run.end, columns[-1])), run)
    return shifted(scope, kernel, run.end, written.end)
