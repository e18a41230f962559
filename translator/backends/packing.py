"""Products of one sequence with several weights go to one helper, which can do them as one product.

Q = X @ W_Q; K = X @ W_K; V = X @ W_V    becomes    Q, K, V = _products(X, W_Q, W_K, W_V)
"""

from __future__ import annotations

from collections import defaultdict

from translator.backends.arranging import arranged, compact
from translator.backends.code import Code
from translator.backends.scope import Line, Projection, Scope
from translator.backends.values import Value
from translator.ir.nodes import Contract, Kernel, Node, Read, Statement
from translator.ir.walk import walk

_FEWEST = 3  # Two products gain too little to be worth the longer spelling.


def packs(scope: Scope, statements: list[Statement], nodes: list[Node]) -> dict[Node, list[Projection]]:
    """For each product that is in a pack, all of that pack's products."""
    apart = set(walk(*[n for n in nodes if isinstance(n, Kernel) and n.name in ("choose", "tiled")]))
    defined = {statement.value: statement for statement in statements}
    groups: dict[str, list[Projection]] = defaultdict(list)
    for node in nodes:
        if node not in apart and (found := _projection(scope, node)):
            if node in defined and defined[node].axes == found.axes:
                found = found._replace(name=defined[node].name)
            groups[found.array.name].append(found)
    return {one.node: group for group in groups.values() if len(group) >= _FEWEST for one in group}


def _projection(scope: Scope, node: Node) -> Projection | None:
    """The product, if it takes the last axis of an array with rows through an unbatched input matrix."""
    if not isinstance(node, Contract) or len(node.factors) != 2 or len(node.axes) != 1:
        return None
    for array, weight in (node.factors, node.factors[::-1]):
        if not isinstance(array, Read) or not isinstance(weight, Read) or weight.name not in scope.inputs:
            continue
        columns = [axis for axis in weight.free if axis not in array.free]
        is_matrix = len(weight.axes) == 2 and len(columns) == 1 and node.axes[0] in weight.free
        has_rows = len(array.free) == len(array.axes) > 1 and array.axes[-1:] == node.axes
        if is_matrix and has_rows and not scope.inputs[weight.name].batched:
            return Projection(node, array, weight, (*array.axes[:-1], *columns))
    return None


def lower_pack(scope: Scope, node: Contract) -> Value:
    """Computes the whole pack, and gives this product's part of it."""
    group = scope.packs[node]
    array = scope.lower_real(group[0].array)
    array = arranged(scope, compact(scope, array), group[0].array.axes)
    weights = [
        arranged(scope, scope.lower_real(one.weight), (*one.node.axes, one.axes[-1])).text for one in group
    ]
    names = [one.name or scope.names.fresh(f"{one.array.name}_{one.weight.name}") for one in group]
    scope.lines.append(
        Line(", ".join(names), scope.call("products", array, Code(", ".join(weights))).text, "")
    )
    for one, name in zip(group, names, strict=True):
        scope.known[one.node] = array.spelt(Code(name), one.axes)
    return scope.known[node]
