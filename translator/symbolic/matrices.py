"""A node with at most two axes as a matrix expression. A vector is a column."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions import HadamardPower, HadamardProduct

from translator.ir.calls import grouped
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Contract,
    Delta,
    Integral,
    Kernel,
    Node,
    Operand,
    Program,
    Pullback,
    Read,
    Series,
)
from translator.ir.walk import children, walk
from translator.symbolic.definitions import written_out
from translator.symbolic.elements import Elements, Indices

_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "trace": sympy.Trace,
    "determinant": sympy.Determinant,
    "inverse": lambda matrix: sympy.MatPow(matrix, -1).doit(deep=False),
    "matrix_power": sympy.MatPow,
    "symmetric_power": sympy.MatPow,
    "principal_power": sympy.MatPow,
}
_MAX_LISTED = 64


def _ones(rows: Any, columns: Any) -> Any:
    """Listed where that is short, since SymPy does not multiply out a OneMatrix once numbers are put in."""
    entries = sympy.sympify(rows * columns)
    is_short = entries.is_Integer and entries <= _MAX_LISTED
    return sympy.ImmutableMatrix.ones(rows, columns) if is_short else sympy.OneMatrix(rows, columns)


def _takes_a_matrix(node: Node) -> bool:
    if isinstance(node, Call):
        return any(operand.core for operand in node.operands)
    return isinstance(node, Kernel) and node.name in _OF_MATRICES and node.name != "trace"


class NoMatrixForm(Exception):
    """The value needs indices."""


class Matrices(Elements):
    """Its elements are those of `MatrixSymbol`s, so that they can stand beside an inverse."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._matrices: dict[tuple[Node, Axis | None, Axis | None], Any] = {}

    def needed_for(self, name: str) -> bool:
        """Whether the statement draws on something that has no form with indices alone."""
        wanted = {name}
        for statement in reversed(self._statements.values()):
            for node in walk(statement.value) if statement.name in wanted else ():
                if isinstance(node, Read):
                    wanted.add(node.name)
                elif _takes_a_matrix(node):
                    return True
        return False

    def statement(self, name: str) -> Any:
        axes = self._statements[name].axes
        if len(axes) > 2:
            raise NoMatrixForm
        row, column = (*axes, None, None)[:2]
        return self._matrix(Read(name, axes), row, column) if axes else self._scalar(Read(name))

    def _input(self, name: str, indices: list[Any]) -> Any:
        return super()._input(name, indices) if len(indices) > 2 else self._symbol(name)[(*indices, 0)[:2]]

    def _symbol(self, name: str) -> Any:
        shape = [self.element(size, {}) for size in self._inputs[name].shape]
        return sympy.MatrixSymbol(name, *(*shape, 1)[:2])

    def _whole_axes(self, node: Kernel | Call, at: Indices) -> Any:
        if isinstance(node, Kernel) and node.name in _OF_MATRICES:
            value = _OF_MATRICES[node.name](*(self._operand(operand, at) for operand in node.operands))
            indices = [at[axis] for axis in node.result]
            return sympy.matrices.expressions.matexpr.MatrixElement(value, *indices) if indices else value
        if isinstance(node, Call) and _gives_a_number(node):
            # Unless it is told, SymPy takes a function of a matrix for something that does not commute.
            facts = {"real": True} if any(operand.core for operand in node.operands) else {}
            operands = [self._operand(part, at) for part in node.operands]
            return sympy.Function(node.function, **facts)(*grouped(node, operands, sympy.Tuple.fromiter))
        return super()._whole_axes(node, at)

    def _operand(self, operand: Operand, at: Indices) -> Any:
        if not operand.core:
            return self.element(operand.value, at)
        row, column = (*operand.core, None)[:2]
        try:
            return self._matrix(operand.value, row, column)
        except NoMatrixForm:
            inner = self._bind(operand.core, at)
            indices = (inner[operand.core[0]], inner[column] if column else sympy.Dummy())
            entry = sympy.Lambda(indices, self.element(operand.value, inner))
            return sympy.FunctionMatrix(self.length(row), self.length(column), entry)

    def _scalar(self, node: Node) -> Any:
        return self._form(node, None, None)

    def _matrix(self, node: Node, row: Axis | None, column: Axis | None) -> Any:
        """Rows along `row` and columns along `column`, repeated where the node does not vary."""
        if any(axis is not row and axis is not column for axis in node.free):
            raise NoMatrixForm
        if not node.free:
            return self._scalar(node) * _ones(self.length(row), self.length(column))
        if row is None:
            return self._matrix(node, column, None).T
        if row not in node.free:
            return _ones(self.length(row), 1) * self._matrix(node, None, column)
        if column is not None and column not in node.free:
            return self._matrix(node, row, None) * _ones(1, self.length(column))
        return self._form(node, row, column)

    def _form(self, node: Node, row: Axis | None, column: Axis | None) -> Any:
        """`row` and `column` are exactly the node's axes. With neither, the form is a scalar."""
        if (node, row, column) not in self._matrices:
            self._matrices[node, row, column] = self._new_form(node, row, column)
        return self._matrices[node, row, column]

    def _new_form(self, node: Node, row: Axis | None, column: Axis | None) -> Any:
        if isinstance(node, Read):
            return self._read_whole(node, row, column)
        if isinstance(node, Delta) and self.length(row) == self.length(column):
            return sympy.Identity(self.length(row))
        if isinstance(node, Contract):
            return self._product(node, row, column)
        if isinstance(node, Apply):
            return self._elementwise(node, row, column)
        if isinstance(node, Pullback) and row is not None:
            raise NoMatrixForm
        if isinstance(node, Call) and row is not None and [part.core for part in node.operands] == [()]:
            if not node.result:
                return self._matrix(node.operands[0].value, row, column).applyfunc(
                    sympy.Function(node.function)
                )
        elif isinstance(node, Kernel):
            return self._kernel(node, row, column)
        elif row is None and (isinstance(node, Call | Integral | Series) or not children(node)):
            return self.element(node, {})
        raise NoMatrixForm

    def _read_whole(self, node: Read, row: Axis | None, column: Axis | None) -> Any:
        if len(node.axes) != len(node.free):
            raise NoMatrixForm
        statement, outer = self._statements.get(node.name), self._span
        if statement is None:
            value = self._symbol(node.name) if node.axes else sympy.Symbol(node.name)
        else:
            self._span = statement.span
            own = (*statement.axes, None)[:2]
            value = self._matrix(statement.value, *own) if node.axes else self._scalar(statement.value)
            self._span = outer
        return value.T if column is not None and node.axes[0] is column else value

    def _product(self, node: Contract, row: Axis | None, column: Axis | None) -> Any:
        # A sum of one term after another was written with indices, and stays so.
        if len(node.factors) != 2 or len(node.axes) > 2:
            raise NoMatrixForm
        left, right = node.factors
        if not node.axes:
            return self._elementwise(Apply("mul", node.factors), row, column)
        if row is None:
            axes = (*node.axes, None)[:2]
            return sympy.Trace(self._matrix(left, *axes).T * self._matrix(right, *axes))
        if len(node.axes) > 1:
            raise NoMatrixForm
        if row not in left.free:
            left, right = right, left
        return self._matrix(left, row, node.axes[0]) * self._matrix(right, node.axes[0], column)

    def _elementwise(self, node: Apply, row: Axis | None, column: Axis | None) -> Any:
        name = node.function
        if row is None:
            return self._apply(name, [self._scalar(argument) for argument in node.arguments])
        if name == "add":
            return sympy.MatAdd(*(self._matrix(term, row, column) for term in node.arguments)).doit(
                deep=False
            )
        arrays = [argument for argument in node.arguments if argument.free]
        if name == "mul":
            scale = sympy.Mul(*(self._scalar(part) for part in node.arguments if not part.free))
            by_axes = {part.free: part for part in arrays}
            if len(arrays) == 2 and set(by_axes) == {(row,), (column,)} and column is not None:
                return (
                    scale
                    * self._matrix(by_axes[row,], row, None)
                    * self._matrix(by_axes[column,], None, column)
                )
            return scale * reduce(HadamardProduct, (self._matrix(part, row, column) for part in arrays))
        first, last = node.arguments[0], node.arguments[-1]
        if name == "neg":
            return -self._matrix(first, row, column)
        if name == "div" and not last.free:
            return self._matrix(first, row, column) / self._scalar(last)
        if name == "div":
            inverse = HadamardPower(self._matrix(last, row, column), -1)
            return (
                HadamardProduct(self._matrix(first, row, column), inverse)
                if first.free
                else self._scalar(first) * inverse
            )
        if name == "pow" and not last.free:
            return HadamardPower(self._matrix(first, row, column), self._scalar(last))
        if len(arrays) > 1 or name in ("where", "indicator") or FUNCTIONS[name].result == "boolean":
            raise NoMatrixForm
        entry = sympy.Dummy("x")
        body = self._apply(name, [entry if part.free else self._scalar(part) for part in node.arguments])
        return self._matrix(arrays[0], row, column).applyfunc(sympy.Lambda(entry, body))

    def _kernel(self, node: Kernel, row: Axis | None, column: Axis | None) -> Any:
        first = node.operands[0]
        is_whole = len(node.free) == len(node.result)
        if node.name == "diag" and is_whole:
            return sympy.DiagMatrix(self._matrix(first.value, first.core[0], None))
        if node.name in _OF_MATRICES and is_whole:
            powers = [self._scalar(operand.value) for operand in node.operands[1:]]
            value = _OF_MATRICES[node.name](self._matrix(first.value, *first.core), *powers)
            return value.T if node.result and node.result[0] is column else value
        if node.name in ("stack", "concatenate"):
            return self._joined(node, row, column)
        definition = written_out(node)
        if definition is None:
            raise NoMatrixForm
        return self._scalar(definition) if row is None else self._matrix(definition, row, column)

    def _joined(self, node: Kernel, row: Axis | None, column: Axis | None) -> Any:
        across = column if node.result[0] is row else row
        if not any(part.core or part.value.free for part in node.operands) and across is None:
            return sympy.ImmutableMatrix([self._scalar(part.value) for part in node.operands])
        blocks = [self._matrix(part.value, next(iter(part.core), None), across) for part in node.operands]
        if all(isinstance(block, sympy.MatrixBase) for block in blocks):
            joined = sympy.ImmutableMatrix.vstack(*blocks)
        else:
            joined = sympy.BlockMatrix([[block] for block in blocks])
        return joined if node.result[0] is row else joined.T


def _gives_a_number(call: Call) -> bool:
    """Of nothing larger than matrices."""
    return not call.result and not call.part and all(len(operand.core) <= 2 for operand in call.operands)
