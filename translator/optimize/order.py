"""A chain of products is bracketed in the cheapest way, also across a sum: (W + B A) x is W x + B (A x)."""

from __future__ import annotations

from translator.ir.nodes import Apply, Axis, Contract, Node, Read
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import factors, scaled, terms, total
from translator.optimize.costs import Cost, work
from translator.optimize.diagonals import as_diagonal, without_diagonal
from translator.optimize.pairing import join, paired
from translator.optimize.scope import Scope

# The batch size is unknown, so a new order may lose this much at one extreme if it gains more at the other.
_MAX_LOSS = 2.1
_MIN_GAIN = 1.2
_MIN_GUESSED_GAIN = 4
_MAX_STEPS = 24


def order(node: Node, scope: Scope) -> Node | None:
    return _improved(scope, node, _MAX_STEPS)


def _improved(scope: Scope, node: Node, steps: int) -> Node | None:
    if not isinstance(node, Contract) or len(node.factors) != 2 or not steps:
        return None
    for first, second in (node.factors, node.factors[::-1]):
        array, scale = scaled(scope, first)
        found = scope.find(array, ("Contract", "add"), sole=True)
        if isinstance(found, Contract):
            better = _rotated(scope, node, found, second, isinstance(array, Read), steps)
        else:
            better = found and _distributed(scope, node, found, second, steps)
        if better is not None:
            return scale.times(better)
    return None


def rotations(outer: Contract, inner: Contract, other: Node) -> list[tuple[Node, Node, tuple[Axis, ...]]]:
    """The two other ways to bracket `inner` times `other`: what stays out, the new inner pair, all axes."""
    renaming = {axis: fresh(axis) for axis in inner.axes if axis in other.free or axis in outer.axes}
    axes = outer.axes + tuple(renaming.get(axis, axis) for axis in inner.axes)
    parts = [rename(factor, renaming) for factor in inner.factors]
    if len(parts) != 2 or not all(any(axis in part.free for part in [*parts, other]) for axis in axes):
        return []
    step = 1 if outer.factors[1] is other else -1
    return [(apart, join([part, other][::step], [apart], axes), axes) for apart, part in (parts, parts[::-1])]


def _rotated(
    scope: Scope, outer: Contract, inner: Contract, other: Node, named: bool, steps: int
) -> Node | None:
    old = work(scope, Contract((inner, other), outer.axes), [*inner.factors, other])
    # Two weights that meet before the data does are usually a low-rank pair.
    weights_first = not named and not scope.batched(inner) and scope.batched(other)
    step = 1 if outer.factors[1] is other else -1
    best: tuple[float, Node, Node, tuple[Axis, ...]] | None = None
    for apart, pair, axes in rotations(outer, inner, other):
        new = work(scope, join([apart, pair], [], axes), [apart, *_parts(pair)])
        gain = _gain(old, new) or (weights_first and old.guessed and _is_tie(old, new))
        if gain and (best is None or gain > best[0]):
            best = (gain, apart, pair, axes)
    if best is None:
        return None
    _, apart, pair, axes = best
    pair = _improved(scope, pair, steps // 2) or pair
    result = join([apart, pair][::step], [], axes)
    return _improved(scope, result, steps - 1) or result


def _parts(pair: Node) -> tuple[Node, ...]:
    assert isinstance(pair, Contract | Apply)
    return pair.factors if isinstance(pair, Contract) else pair.arguments


def _gain(old: Cost, new: Cost) -> float:
    """0 unless the new way is clearly the better one."""
    ratios = old.ratios(new)
    gain = max(ratios) * min(*ratios, 1)
    needed = _MIN_GUESSED_GAIN if old.guessed else _MIN_GAIN
    return gain if gain >= needed and min(ratios) * _MAX_LOSS >= 1 else 0


def _is_tie(old: Cost, new: Cost) -> bool:
    single, batch = old.ratios(new)
    return single >= 1 and batch * _MAX_LOSS >= 1


def _distributed(scope: Scope, outer: Contract, whole: Node, other: Node, steps: int) -> Node | None:
    step = 1 if outer.factors[1] is other else -1
    given = [other]
    built: list[Node] = []
    results: list[Node] = []
    plain: list[Node] = []
    for term in terms(scope, whole, sole=True):
        array, scale = scaled(scope, term)
        inner = scope.find(array, ("Contract", "mul", "div", "neg"), sole=True) or array
        contraction = Contract((inner, other)[::step], outer.axes)
        if not all(axis in term.free for axis in outer.axes):
            return None
        if isinstance(inner, Contract):
            cheaper, parts = _improved(scope, contraction, steps // 2), list(inner.factors)
        elif diagonal := as_diagonal(scope, inner):
            cheaper, parts = without_diagonal(scope, contraction), [diagonal.value]
        else:
            above, below, _ = factors(scope, inner, sole=True)
            cheaper, parts = paired(scope, contraction.factors, outer.axes), [*above, *below]
        if cheaper is None:
            plain.append(term)
            given.append(term)
        else:
            results.append(scale.times(cheaper))
            built.append(inner)
            given += parts
    if not results:
        return None
    result = total([Contract((total(plain), other)[::step], outer.axes), *results] if plain else results)
    old = work(scope, Contract((total(plain + built), other), outer.axes), given)
    return result if _gain(old, work(scope, result, given)) else None
