"""The `slopes` column of the table of functions, as nodes.

"f * (1 - f)" at sigmoid(z)   ->   mul(sigmoid(z), add(1, neg(sigmoid(z))))
"""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Mapping
from functools import cache

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Node
from translator.optimize.algebra import apply, negative, number
from translator.python_trees import expression_tree

NONE, UNKNOWN = "0", "?"

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add", ast.Sub: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow",
    ast.And: "and", ast.Or: "or",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip


def written_slope(node: Apply, place: int) -> str:
    """A row of two arguments that has more treats the later ones like its second."""
    slopes = FUNCTIONS[node.function].slopes
    return slopes[min(place, len(slopes) - 1)]


def slope(node: Apply, place: int) -> Node:
    """The derivative by one argument, of a node that has as many as its row."""
    names = {"f": node, "pi": Const(math.pi), **dict(zip("xyz", node.arguments, strict=False))}
    return _number(_parsed(written_slope(node, place)), names)


@cache
def _parsed(text: str) -> ast.expr:
    return expression_tree(text)


def _number(tree: ast.expr, names: Mapping[str, Node]) -> Node:
    if isinstance(tree, ast.Name):
        return names[tree.id]
    if isinstance(tree, ast.Constant):
        assert isinstance(tree.value, int | float)
        return Const(tree.value)
    if isinstance(tree, ast.UnaryOp):
        return negative(_number(tree.operand, names))
    if isinstance(tree, ast.Call):
        return apply(ast.unparse(tree.func), *[_number(argument, names) for argument in tree.args])
    if isinstance(tree, ast.IfExp):
        condition, ways = _condition(tree.test, names), (tree.body, tree.orelse)
        if isinstance(condition, Const):
            return _number(ways[0] if condition.value else ways[1], names)
        return apply("where", condition, *[_number(way, names) for way in ways])
    if not isinstance(tree, ast.BinOp):
        condition = _condition(tree, names)
        return condition if isinstance(condition, Const) else apply("indicator", condition)
    left, right = _number(tree.left, names), _number(tree.right, names)
    node = apply(_OPERATORS[type(tree.op)], left, negative(right) if isinstance(tree.op, ast.Sub) else right)
    value = number(node) if node.function == "add" else None
    return node if value is None else Const(int(value) if value.is_integer() else value)


def _condition(tree: ast.expr, names: Mapping[str, Node]) -> Node:
    """A Const of 0 or 1, if the arguments settle it."""
    if isinstance(tree, ast.BoolOp):
        parts = [_condition(part, names) for part in tree.values]
        decisive = int(isinstance(tree.op, ast.Or))
        if any(number(part) == decisive for part in parts):
            return Const(decisive)
        unsettled = [part for part in parts if not isinstance(part, Const)] or parts[:1]
        return apply(_OPERATORS[type(tree.op)], *unsettled) if len(unsettled) > 1 else unsettled[0]
    assert isinstance(tree, ast.Compare)
    name, sides = _OPERATORS[type(tree.ops[0])], [_number(s, names) for s in (tree.left, *tree.comparators)]
    values = [number(side) for side in sides]
    return apply(name, *sides) if None in values else Const(int(getattr(operator, name)(*values)))
