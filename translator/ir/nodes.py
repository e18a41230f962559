r"""The typed program: scalar expressions over named axes.

A node stands for one number at each point of its `free` axes. `W x`, `\sum_j W_{ij} x_j` and
`\langle a, b \rangle` are all a `Contract`. Order of axes exists only where an array is read or
stored. The batch is implicit: a node has the batch axes if it reads anything that has them.
Nodes compare by identity, and one node may be shared by several parents.
"""

from __future__ import annotations

from dataclasses import field
from typing import TYPE_CHECKING, Literal, TypeAlias

from translator.diagnostics import NOWHERE, Span
from translator.frozen import by_identity, by_value

if TYPE_CHECKING:
    from translator.ir.blocks import Block


@by_identity
class Axis:
    """Positions 0 to size - 1. `name` is only a hint for printing, and need not be unique.

    `size` is built from Const, Size and Apply. It is None where only a supplied function's
    result can tell it.
    """

    name: str
    size: Node | None


def _union(*groups: tuple[Axis, ...], without: tuple[Axis, ...] = ()) -> tuple[Axis, ...]:
    if not any(groups):
        return ()
    return tuple({axis: None for group in groups for axis in group if axis not in without})


@by_identity
class Node:
    """`free` lists the axes that the value varies along, in order of first appearance."""

    free: tuple[Axis, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.free = self._free()  # type: ignore[misc]

    def _free(self) -> tuple[Axis, ...]:
        return ()


@by_identity
class Const(Node):
    """A number. `math.pi`, `math.e` and `math.inf` print by name.

    It may be complex, as `Const(1j)`, but only until `calculus` has run. So it is read as a real number.
    """

    value: int | float

    if TYPE_CHECKING:

        def __init__(self, value: complex) -> None: ...


@by_identity
class Size(Node):
    """A Python integer: one of the program's `sizes`, or an input with the role "size"."""

    name: str


@by_identity
class Dimension(Node):
    """The length of an input's axis, counted without batch axes. Only in a `SizeBinding`."""

    input: str
    axis: int


@by_identity
class Entry(Node):
    """A whole number in an input with the role "size", as in `stride[0]`. Only in a `SizeBinding`."""

    input: str
    position: int


@by_identity
class Position(Node):
    """The integer position along an axis, from 0."""

    axis: Axis

    def _free(self) -> tuple[Axis, ...]:
        return (self.axis,)


@by_identity
class Delta(Node):
    """The identity matrix: 1.0 where the positions along two distinct axes agree, else 0.0."""

    row: Axis
    column: Axis

    def _free(self) -> tuple[Axis, ...]:
        return (self.row, self.column)


@by_identity
class Read(Node):
    """An input or an earlier statement, with one axis for each of its own. A repeated axis is a diagonal."""

    name: str
    axes: tuple[Axis, ...] = ()

    def _free(self) -> tuple[Axis, ...]:
        return _union(self.axes)


@by_identity
class Take(Node):
    """`operand` with `axis` fixed at an integer `position`: an element, a slice, a window or a gather.

    `position` may share axes with `operand` (`x[n, y[n]]`) and may be batched. With `clamp` it can be
    out of bounds, but only at points that a mask discards, so any element will do there.
    """

    operand: Node
    axis: Axis
    position: Node
    clamp: bool = False

    def _free(self) -> tuple[Axis, ...]:
        groups = (self.position.free if axis is self.axis else (axis,) for axis in self.operand.free)
        return _union(*groups, self.position.free)


@by_identity
class Apply(Node):
    """A function of `ir.functions`, element by element. "add" and "mul" take any number of arguments.

    A difference is "add" with a "neg" argument.
    """

    function: str
    arguments: tuple[Node, ...]

    def _free(self) -> tuple[Axis, ...]:
        return _union(*[argument.free for argument in self.arguments])


@by_identity
class Contract(Node):
    """The sum over `axes` of the product of `factors`. With one factor it is a plain sum."""

    factors: tuple[Node, ...]
    axes: tuple[Axis, ...]

    def _free(self) -> tuple[Axis, ...]:
        return _union(*(factor.free for factor in self.factors), without=self.axes)


# "var" is the biased variance; "argmax" and "argmin" take one axis and give a position.
Reduction: TypeAlias = Literal[
    "sum", "mean", "var", "prod", "max", "min", "argmax", "argmin", "logsumexp", "median"
]


@by_identity
class Reduce(Node):
    """A reduction over the points where the boolean `mask` holds. A "sum" without a mask is a Contract.

    As in a Contract, the operand need not vary along every one of `axes`.
    """

    reduction: Reduction
    operand: Node
    axes: tuple[Axis, ...]
    mask: Node | None = None

    def _free(self) -> tuple[Axis, ...]:
        return _union(self.operand.free, self.mask.free if self.mask else (), without=self.axes)


@by_identity
class Operand:
    """An argument that is taken whole along `core`, in that order. It may be constant along some of them."""

    value: Node
    core: tuple[Axis, ...] = ()


def _outer(operands: tuple[Operand, ...]) -> tuple[Axis, ...]:
    return _union(*(_union(operand.value.free, without=operand.core) for operand in operands))


@by_identity
class Kernel(Node):
    """An operation of `ir.kernels` on whole axes, repeated over every other axis like a NumPy gufunc.

    The `result` axes are distinct from each other and from the repeated ones. They may reuse core axes.
    """

    name: str
    operands: tuple[Operand, ...]
    result: tuple[Axis, ...] = ()

    def _free(self) -> tuple[Axis, ...]:
        return _union(_outer(self.operands), self.result)


@by_value
class Link:
    """Marks a Call of a generated function in the same module.

    `field` picks one of several results. `uses` has the `usage.Use` that this result makes of each operand,
    or None for one that it does not depend on.
    """

    field: str
    uses: tuple[int | None, ...]


@by_identity
class Call(Node):
    """A function that the caller supplies. Axes other than the core ones reach it as leading axes.

    `groups` counts the operands in each argument, if any is a tuple. An operand that is "only"(mask, x) is x
    at just those positions of one core axis where the mask holds. Its length may vary, so the function is
    then called once for each position of the mask's other axes.

    `part` is (k, n) for the k-th of n results, from 0. They come as a tuple, or side by side in an array.
    """

    function: str
    operands: tuple[Operand, ...]
    result: tuple[Axis, ...] = ()
    groups: tuple[int, ...] = ()
    link: Link | None = None
    part: tuple[int, int] | None = None

    def _free(self) -> tuple[Axis, ...]:
        return _union(_outer(self.operands), self.result)


@by_identity
class Pullback(Call):
    """A derivative of a supplied function, which only `calculus` makes.

    Each of `places` turns a function into one that takes weights for its result as one more operand, and
    gives the gradient of the weighted sum by the operand at that place.
    """

    places: tuple[int, ...] = ()


@by_identity
class Derivative(Node):
    """The derivative of `operand` by the element at `axes` of `variable`, an input or an earlier statement.

    It follows the operand through the statements in between, for each sample on its own. The axes are
    distinct, and not free in the operand.
    """

    operand: Node
    variable: str
    axes: tuple[Axis, ...] = ()

    def _free(self) -> tuple[Axis, ...]:
        return _union(self.operand.free, self.axes)


@by_identity
class Dummy(Node):
    """The variable of the Integral or Series that holds this very node. `name` is a hint for printing."""

    name: str


@by_identity
class Integral(Node):
    """Of `operand`, as `variable` goes from `low` to `high`. Either may be an infinite Const."""

    operand: Node
    variable: Dummy
    low: Node
    high: Node

    def _free(self) -> tuple[Axis, ...]:
        return _union(self.operand.free, self.low.free, self.high.free)


@by_identity
class Series(Node):
    """The sum of `operand`, as `variable` goes from `low` in steps of 1 for ever."""

    operand: Node
    variable: Dummy
    low: Node

    def _free(self) -> tuple[Axis, ...]:
        return _union(self.operand.free, self.low.free)


Role: TypeAlias = Literal["data", "parameter", "constant", "size", "index", "function", "random"]
Dtype: TypeAlias = Literal["boolean", "integer", "real", "complex"]


@by_value
class Input:
    """An argument of the generated function. Only data is batched.

    A scalar of any role may arrive as a Python number. A `loose` input's shape is not checked, and no
    size is read from it: it broadcasts as it comes, or only goes to a supplied function, and may then
    be any object. A `row` was declared 1 × h, has the shape (h,) here, and is also accepted as (1, h).
    A `column` was declared h × 1, and is also accepted as (h, 1). One with a `default` may be left out, and
    is then filled with that number. The role "random" is a generator, which NumPy and PyTorch can do without.
    A `gradient`, an array or a function, is what an optimizer takes from its parameter. An `additive` one
    is added to scores as a mask is, though by way of a linked function.
    """

    name: str
    role: Role
    shape: tuple[Node, ...] = ()
    dtype: Dtype = "real"
    loose: bool = False
    row: bool = False
    column: bool = False
    default: float | None = None
    gradient: bool = False
    additive: bool = False
    real_only: bool = False  # a pass has counted on its being real, so the code refuses a complex value
    logarithm: bool = False  # the formula's symbol stands for its exponential
    stacked: int = 0  # how many of a parameter's first axes count layers, each of which starts on its own
    family: int = 0  # the rank of the stacked results, for a function that may come as a list of them

    @property
    def batched(self) -> bool:
        return self.role == "data"

    @property
    def may_be_none(self) -> bool:
        """An array that is left out arrives as None, and a scalar as its default."""
        return self.default is not None and bool(self.shape)


@by_value
class SizeBinding:
    """A named size, from Dimension, Entry, Const, Apply and earlier sizes."""

    name: str
    value: Node


@by_value
class Requirement:
    """A boolean on sizes that the checks enforce, beyond each input having its shape."""

    condition: Node
    message: str


@by_value
class Statement:
    """`name[axes] = value`. The value may be constant along some of the axes. Names are assigned once."""

    name: str
    axes: tuple[Axis, ...]
    value: Node
    span: Span = NOWHERE


@by_value
class Output:
    """`name` is the field of the result; `source` is the statement, named otherwise after `v = f(v)`."""

    name: str
    source: str


@by_value
class Program:
    """Every name is a distinct Python identifier outside `ir.reserved`. `latex` is the user's raw text.

    `remarks` are sentences for the docstring, which may quote it.
    """

    name: str
    latex: str
    inputs: tuple[Input, ...]
    sizes: tuple[SizeBinding, ...]
    requirements: tuple[Requirement, ...]
    statements: Block
    outputs: tuple[Output, ...]
    remarks: tuple[str, ...] = ()
