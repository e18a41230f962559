r"""The reverse of linear algebra, as rules like those in `kernels`. For Y = A^{-1}:

-Y^\top G Y^\top
"""

from __future__ import annotations

from typing import NamedTuple

from translator.calculus.arithmetic import Arithmetic
from translator.calculus.kernels import Along, KernelRule
from translator.ir.nodes import Axis, Const, Delta, Kernel, Node, Operand, Position, Take
from translator.ir.rebuild import fresh, rename
from translator.optimize.algebra import ZERO, apply, negative, total


class _Matrix(NamedTuple):
    do: Arithmetic
    value: Node
    row: Axis
    column: Axis

    @property
    def T(self) -> _Matrix:
        return self._replace(row=self.column, column=self.row)

    def at(self, row: Axis, column: Axis) -> Node:
        return rename(self.value, {self.row: row, self.column: column})

    def __matmul__(self, other: _Matrix) -> _Matrix:
        row, inner, column = fresh(self.row), fresh(self.column), fresh(other.column)
        terms = self.do.times(self.at(row, inner), other.at(inner, column))
        return _Matrix(self.do, self.do.summed(terms, [inner]), row, column)

    def plus(self, other: _Matrix) -> _Matrix:
        return self._replace(value=self.do.plus(self.value, other.at(self.row, self.column)))

    def times(self, factor: Node) -> _Matrix:
        return self._replace(value=self.do.times(factor, self.value))

    def from_identity(self) -> _Matrix:
        return self._replace(value=total([Delta(self.row, self.column), negative(self.value)]))

    def symmetric_part(self) -> _Matrix:
        return self.plus(self.T).times(Const(0.5))

    def operand(self) -> Operand:
        return Operand(self.value, (self.row, self.column))

    def through(self, name: str, *others: Operand) -> _Matrix:
        """A kernel that gives a matrix of this one's shape."""
        axes = fresh(self.row), fresh(self.column)
        return _Matrix(self.do, Kernel(name, (self.operand(), *others), axes), *axes)

    def along(self) -> Along:
        return self.value, (self.row, self.column)


def _parts(do: Arithmetic, node: Kernel, g: Node) -> tuple[_Matrix, _Matrix, _Matrix]:
    """The first operand, the result and its cotangent."""
    return _first(do, node), _Matrix(do, node, *node.result), _Matrix(do, g, *node.result)


def _first(do: Arithmetic, node: Kernel) -> _Matrix:
    return _Matrix(do, node.operands[0].value, *node.operands[0].core[-2:])


def _determinant(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    scale = do.times(g, node) if node.name == "determinant" else g
    return _first(do, node).through("inverse").T.times(scale).along()


def _inverse(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    _, Y, G = _parts(do, node, g)
    return (Y.T @ G @ Y.T).times(Const(-1)).along()


def _pseudo_inverse(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    """For as long as the rank stays the same."""
    A, Y, G = _parts(do, node, g)
    left, right = (A @ Y).from_identity() @ G.T @ Y @ Y.T, Y.T @ Y @ G.T @ (Y @ A).from_identity()
    return left.plus(right).plus((Y.T @ G @ Y.T).times(Const(-1))).along()


def _cholesky(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    _, L, G = _parts(do, node, g)
    P = L.T @ G
    lower = apply("indicator", apply("ge", Position(P.row), Position(P.column)))
    P = P.times(total([lower, negative(apply("div", Delta(P.row, P.column), Const(2)))]))
    inverse = L.through("inverse")
    return (inverse.T @ P @ inverse).symmetric_part().along()


def _by_a_block_matrix(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along | None:
    """The corner of f([[A^T, G], [0, A^T]]), which holds for any power series f."""
    A, _, G = _parts(do, node, g)
    size = A.row.size
    if size is None or place:
        return None
    row, column = fresh(A.row), fresh(A.row)
    rows, columns = (Axis(axis.name, apply("mul", Const(2), size)) for axis in (row, column))
    blocks = (A.T.at(row, column), G.at(row, column)), (ZERO, A.T.at(row, column))
    halves = [
        Kernel("concatenate", tuple(Operand(b, (column,)) for b in pair), (columns,)) for pair in blocks
    ]
    whole = Kernel("concatenate", tuple(Operand(half, (row,)) for half in halves), (rows,))
    value = Kernel(node.name, (Operand(whole, (rows, columns)), *node.operands[1:]), (rows, columns))
    return Take(Take(value, rows, Position(row)), columns, total([Position(column), size])), (row, column)


def _real_power(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    A, _, G = _parts(do, node, g)
    exponent = node.operands[1]
    if place == 1:
        change = A.through(f"{node.name}_by_exponent", exponent).at(G.row, G.column)
        return do.summed(do.times(g, change), node.result), ()
    return A.through(f"{node.name}_slope", G.operand(), exponent).along()


def _singular_values(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    name = "nuclear_norm_slope" if node.name == "nuclear_norm" else "spectral_norm_slope"
    return _first(do, node).through(name).times(g).along()


def _ordered_product(do: Arithmetic, node: Kernel, g: Node, place: int) -> Along:
    A, _, G = _parts(do, node, g)
    turn = node.operands[0].core[0]
    own = fresh(turn)

    def others(comparison: str) -> _Matrix:
        is_in = apply(comparison, Position(turn), Position(own))
        factors = Operand(apply("where", is_in, A.value, Delta(A.row, A.column)), node.operands[0].core)
        axes = fresh(A.row), fresh(A.column)
        return _Matrix(do, Kernel("ordered_product", (factors,), axes), *axes)

    value, axes = (others("lt").T @ G @ others("gt").T).along()
    return value, (own, *axes)


RULES: dict[str, KernelRule] = {
    **dict.fromkeys(("determinant", "log_determinant", "log_abs_determinant"), _determinant),
    **dict.fromkeys(("matrix_exp", "matrix_power"), _by_a_block_matrix),
    **dict.fromkeys(("symmetric_power", "principal_power"), _real_power),
    **dict.fromkeys(("nuclear_norm", "matrix_norm"), _singular_values),
    "inverse": _inverse,
    "pseudo_inverse": _pseudo_inverse,
    "cholesky": _cholesky,
    "ordered_product": _ordered_product,
}
