"""Pieces of Python source, and the one table that decides where they need brackets."""

from __future__ import annotations

import ast
import math
import re
from functools import cache
from string import Formatter
from typing import NamedTuple, Protocol

from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Dimension, Node, Read, Size

# Loosest first. A SCALING is a PRODUCT of only * and /, which may follow a * without brackets.
CHOICE, NEGATION, COMPARISON, EITHER, BOTH, SUM, PRODUCT, SCALING, SIGN, POWER, ATOM = range(11)

_BINARY: dict[type[ast.operator], int] = {
    ast.BitOr: EITHER,
    ast.BitAnd: BOTH,
    ast.Add: SUM,
    ast.Sub: SUM,
    ast.Mult: PRODUCT,
    ast.Div: PRODUCT,
    ast.FloorDiv: PRODUCT,
    ast.Mod: PRODUCT,
    ast.MatMult: PRODUCT,
    ast.Pow: POWER,
}
_NAMED_NUMBERS = {math.pi: "math.pi", math.e: "math.e", math.inf: "math.inf"}
_SIMPLE = re.compile(r"-?[\w.]+")
_NAME_OR_STRING = re.compile(r'"[^"\n]*"|(?<![\w.])(scipy\.\w+|jax\.scipy\.\w+|[^\W\d]\w*)\b(?!=[^=])')


class Spelt(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def precedence(self) -> int: ...


class Code(NamedTuple):
    text: str
    precedence: int = ATOM


def at_least(code: Spelt, precedence: int) -> str:
    return code.text if code.precedence >= precedence else f"({code.text})"


def tuple_text(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 and items[0] != "..." else f"({', '.join(items)})"


def names_in(source: str) -> set[str]:
    """The variables and modules that some generated source mentions."""
    return set(_NAME_OR_STRING.findall(source))


def literal(value: int | float) -> Code:
    if value != value:
        return Code("math.nan")
    if value < 0:
        return Code(f"-{literal(-value).text}", SIGN)
    return Code(_NAMED_NUMBERS.get(value) or repr(value).replace("e-0", "e-").replace("e+", "e"))


class Template(NamedTuple):
    """Code with numbered holes for operands, and named holes for text that needs no brackets."""

    text: str
    precedence: int
    holes: tuple[int, ...]  # the loosest operand that each hole takes without brackets
    repeated: frozenset[int]

    def fill(self, *operands: Spelt, **texts: object) -> Code:
        filled = [at_least(operand, hole) for operand, hole in zip(operands, self.holes, strict=False)]
        if self.text == "{0} ** {1}" and all(map(_SIMPLE.fullmatch, filled)):
            return Code("**".join(filled), POWER)
        return Code(self.text.format(*filled, **texts), self.precedence)


@cache
def template(text: str) -> Template:
    fields = [name for _, name, _, _ in Formatter().parse(text) if name]
    numbers = [int(name) for name in fields if name.isdigit()]
    holes = [CHOICE] * (max(numbers, default=-1) + 1)
    root = ast.parse(re.sub(r"\{(\w+)\}", r"hole_\1", text), mode="eval").body
    for parent in ast.walk(root):
        for child, precedence in _demands(parent):
            if isinstance(child, ast.Name) and child.id.removeprefix("hole_").isdigit():
                number = int(child.id.removeprefix("hole_"))
                holes[number] = max(holes[number], precedence)
    if text == "{0}":
        holes = [ATOM]
    repeated = frozenset(number for number in numbers if numbers.count(number) > 1)
    return Template(text, _precedence(root), tuple(holes), repeated)


def _precedence(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp):
        return _BINARY[type(node.op)]
    if isinstance(node, ast.UnaryOp):
        return NEGATION if isinstance(node.op, ast.Not) else SIGN
    if isinstance(node, ast.Compare):
        return COMPARISON
    return CHOICE if isinstance(node, ast.IfExp) else ATOM


def _demands(node: ast.AST) -> list[tuple[ast.AST, int]]:
    own = _precedence(node)
    if isinstance(node, ast.BinOp):
        if own == POWER:
            return [(node.left, ATOM), (node.right, SIGN)]
        return [(node.left, own), (node.right, SIGN if own == PRODUCT else own + 1)]
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        return [(node.value, ATOM)]
    if own == ATOM:
        return []
    return [
        (child, ATOM if isinstance(node, ast.UnaryOp) else own + 1) for child in ast.iter_child_nodes(node)
    ]


def subtracted(node: Node) -> Node | None:
    """What a term of a sum takes away, if it is written with a minus sign."""
    if isinstance(node, Apply) and node.function == "neg":
        return node.arguments[0]
    return Const(-node.value) if isinstance(node, Const) and node.value < 0 else None


def is_static(node: Node) -> bool:
    """Whether the node is plain Python arithmetic on constants and sizes."""
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Apply) and FUNCTIONS[node.function].python:
            pending += node.arguments
        elif not isinstance(node, Const | Size):
            return False
    return True


def is_whole(node: Node) -> bool:
    """Whether static arithmetic is sure to give a Python int."""
    if isinstance(node, Apply):
        row = FUNCTIONS[node.function]
        if row.name == "pow":
            return all(map(is_whole, node.arguments))
        return row.name in ROUNDINGS or (row.result != "real" and all(map(is_whole, node.arguments)))
    return not isinstance(node, Const) or isinstance(node.value, int)


ROUNDINGS = frozenset({"floor", "ceil", "trunc"})


class SizePrinter:
    """Prints arithmetic on sizes. `spelling` renames inputs; `dimensions` spells an input's axis length."""

    def __init__(self, spelling: dict[str, str], dimension: str, ranks: dict[str, int]) -> None:
        self._spelling = spelling
        self._dimension = dimension
        self._ranks = ranks

    def integer(self, node: Node) -> Code:
        code = self.code(node)
        return code if is_whole(node) else Code(f"int({code.text})")

    def code(self, node: Node) -> Code:
        if isinstance(node, Const):
            return literal(node.value)
        if isinstance(node, Size | Read):
            return Code(self._spelling.get(node.name, node.name))
        if isinstance(node, Dimension):
            name = self._spelling.get(node.input, node.input)
            return Code(self._dimension.format(name, node.axis - self._ranks[node.input]))
        assert isinstance(node, Apply), node
        row = FUNCTIONS[node.function]
        spelt = template(row.code("python"))
        if row.arity != 2:
            return spelt.fill(*map(self.code, node.arguments))
        result = self.code(node.arguments[0])
        for argument in node.arguments[1:]:
            taken = subtracted(argument) if row.name == "add" else None
            result = (template("{0} - {1}") if taken else spelt).fill(result, self.code(taken or argument))
        return result
