r"""A reduction over j <= i, or over j >= i, is one running pass if its terms allow it.

\sum_{j \le i} q_i x_j          becomes    q * cumsum(x)
\sum_{j \le i} g^{i-j} x_j      becomes    h, where h_i = g h_{i-1} + x_i
"""

from __future__ import annotations

import math

from translator.ir.nodes import Axis, Const, Kernel, Node, Operand, Position, Reduce
from translator.ir.rebuild import rename
from translator.optimize.algebra import ZERO, Product, along, apply, factors, negative, total, without
from translator.optimize.decays import Run, along_the_terms, as_decay, as_run, newest, separately, shifted
from translator.optimize.exponentials import exponent
from translator.optimize.finiteness import is_finite
from translator.optimize.integers import flipped, length, polynomial, same_length
from translator.optimize.scope import Scope

# The kernel for each reduction, and the value of no terms at all.
_SCANS = {
    "sum": ("cumsum", 0),
    "mean": ("cumsum", 0),
    "prod": ("cumprod", 1),
    "max": ("cummax", -math.inf),
    "min": ("cummin", math.inf),
    "logsumexp": ("logcumsumexp", -math.inf),
}


def scans(node: Node, scope: Scope) -> Node | None:
    assert isinstance(node, Reduce)
    run = as_run(scope, node.mask, node.axes)
    if run is None or run.running not in node.operand.free:
        return None
    if run.end not in node.operand.free:
        return _cumulative(scope, node.reduction, node.operand, run)
    if node.reduction not in ("sum", "mean"):
        return None
    inside, outside = factors(scope, node.operand).along(run.running)
    weights, terms = inside.along(run.end)
    if node.reduction == "mean":
        return None if any(weights) else outside.times(_cumulative(scope, "mean", terms.node(), run))
    value = (
        _recurrence(scope, weights, terms, run)
        if any(weights)
        else _cumulative(scope, "sum", terms.node(), run)
    )
    return value and scaled_outside(scope, value, outside, run)


def _cumulative(scope: Scope, reduction: str, operand: Node, run: Run) -> Node:
    running, end, gap, forward = run
    kernel, empty = _SCANS[reduction]
    if forward:
        value: Node = along(kernel, shifted(scope, operand, running, end, 0, Const(empty)), end)
        value = shifted(scope, value, end, end, gap, Const(empty))
    else:
        value = flipped(scope, along(kernel, flipped(scope, operand, running), running), running)
        value = newest(scope, value, run, Const(empty))
    return apply("div", value, _count(scope, run)) if reduction == "mean" else value


def _count(scope: Scope, run: Run) -> Node:
    """How many terms the run has at each `end`."""
    position, terms = polynomial(scope, Position(run.end)), length(scope, run.running)
    count = (position + 1 - run.gap if run.forward else terms - position - run.gap).node()
    if not run.gap and same_length(scope, run.running, run.end):
        return count
    return apply("clip", count, ZERO, terms.node())


def scaled_outside(scope: Scope, value: Node, outside: Product, run: Run) -> Node:
    """A sum times the factors that all its terms share. With no terms it is 0, whatever those are."""
    is_never_empty = not run.gap and (run.forward or same_length(scope, run.running, run.end))
    if is_never_empty or is_finite(scope, outside.node()):
        return outside.times(value)
    return apply("where", apply("gt", _count(scope, run), ZERO), outside.times(value), ZERO)


def _recurrence(scope: Scope, weights: Product, terms: Product, written: Run) -> Node | None:
    run, weights = along_the_terms(scope, written, weights) or (written, Product([], []))
    decay = as_decay(scope, weights, run) if any(weights) else None
    if decay is None:
        return None
    x = decay.newest.times(newest(scope, terms.node(), run))
    operands = (Operand(turned(scope, part, run), (run.end,)) for part in (x, decay.step.node()))
    value = turned(scope, Kernel("recurrence", tuple(operands), (run.end,)), run)
    return shifted(scope, value, run.end, written.end)


def turned(scope: Scope, node: Node, run: Run) -> Node:
    """The node, reversed along `end` if the run goes backwards."""
    return node if run.forward or run.end not in node.free else flipped(scope, node, run.end)


def running_means(node: Node, scope: Scope) -> Node | None:
    """A running sum of exp(s) v over one of exp(s): each is scaled by its largest term so far.

    The softmax rule would make it stable too, but quadratic.
    """
    whole = factors(scope, node)
    for denominator in whole.below:
        below = scope.find(denominator, ("sum",), sole=True)
        for numerator in whole.above if isinstance(below, Reduce) else ():
            above = scope.find(numerator, ("sum",), sole=True)
            assert isinstance(below, Reduce)
            if isinstance(above, Reduce) and (scaled := _scaled_alike(scope, above, below)):
                rest = without(whole.above, numerator), without(whole.below, denominator)
                return Product([*rest[0], scaled[0]], [*rest[1], scaled[1]], whole.negated).node()
    return None


def _scaled_alike(scope: Scope, above: Reduce, below: Reduce) -> tuple[Node, Node] | None:
    run, score = as_run(scope, below.mask, below.axes), exponent(scope, below.operand)
    if run is None or score is None or not run.forward or len(above.axes) != 1:
        return None
    if run.running in above.free or not same_length(scope, above.axes[0], run.running):
        return None
    own: dict[Axis, Axis] = {above.axes[0]: run.running}
    terms = factors(scope, rename(above.operand, own))
    weight = next((factor for factor in terms.above if scope.numbering.same(factor, below.operand)), None)
    if weight is None or above.mask is None or as_run(scope, rename(above.mask, own), below.axes) != run:
        return None
    rest = terms._replace(above=without(terms.above, weight))
    earlier = separately(scope, score, run, lambda part: ZERO if run.end in part.free else part)
    later = separately(scope, score, run, lambda part: part if run.end in part.free else ZERO)
    if earlier is None or later is None or run.running not in earlier.free or run.gap:
        return None
    if any({run.running, run.end} <= set(factor.free) for factor in [*rest.above, *rest.below]):
        return None
    # A finite floor keeps a leading -inf, as in padding, from turning the whole run into NaN.
    largest = apply("maximum", _cumulative(scope, "max", earlier, run), Const(-1e30))
    scaled = apply("exp", total([score, negative(apply("stop_gradient", total([later, largest])))]))
    first, second = (
        scans(Reduce("sum", x, below.axes, below.mask), scope) for x in (rest.times(scaled), scaled)
    )
    return (first, second) if first and second else None
