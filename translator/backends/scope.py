"""The state of one function while it is lowered: its lines, its names and what its operands need."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from translator.backends.code import ATOM, CHAIN, Code, Spelt, subtracted, template, tuple_text
from translator.backends.libraries import Library
from translator.backends.names import Globals, Names, names_of
from translator.backends.precision import Precision
from translator.backends.sizes import SizePrinter, measured_in
from translator.backends.values import ARRAY, EITHER, NUMBER, Layout, Value
from translator.ir.calls import unmeasured
from translator.ir.complexes import has_complex_values
from translator.ir.dtypes import FLOATS
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Contract,
    Delta,
    Dtype,
    Kernel,
    Node,
    Position,
    Program,
    Read,
    Reduce,
    Take,
)
from translator.ir.usage import Usage
from translator.ir.variables import Variables
from translator.ir.walk import walk

# Longer code is set aside under a name, since Python limits how deep an expression may nest.
LONGEST_OPERAND = 240
_PLAIN_SIZES = SizePrinter()
_STEMS = {
    "add": "total", "mul": "product", "div": "ratio", "neg": "negated", "pow": "power", "abs": "magnitude",
    "where": "chosen", "sqrt": "root", "max": "largest", "min": "smallest", "sum": "total",
    "softmax": "weights", "log_softmax": "log_weights", "concatenate": "joined", "stack": "stacked",
    "recurrence": "running", "causal_product": "product", "cross_entropy": "losses", "tiled": "reduced",
    "solve": "solution", "choose": "product", "vector_norm": "norm", "frobenius_norm": "norm",
}  # fmt: skip
_LEAF_STEMS: dict[type[Node], str] = {Take: "part", Delta: "identity", Position: "positions"}


class Line(NamedTuple):
    """`name = code`, or with `parameters` a function of that name which runs `body` and returns `code`.

    Without a name, `code` is a whole statement, or the head of a loop or a branch that holds `body`.
    """

    name: str
    code: str
    shape: str = ""
    parameters: tuple[str, ...] | None = None
    body: tuple[Line, ...] = ()

    def rows(self) -> list[tuple[str, str]]:
        """Each row of source, with its comment."""
        inner = [row for line in self.body for row in line.rows()]
        if self.parameters is None:
            return [(f"{self.name} = {self.code}" if self.name else self.code, self.shape), *_indented(inner)]
        header = f"def {self.name}({', '.join(self.parameters)}):"
        return [(header, ""), *_indented([*inner, (f"return {self.code}", self.shape)]), ("", "")]

    def text(self) -> str:
        is_simple = self.parameters is None and not self.body
        return self.code if is_simple else "\n".join(code for code, _ in self.rows())


def _indented(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(f"    {code}" if code else "", comment) for code, comment in rows]


class Projection(NamedTuple):
    """A product of an array with a weight, with the order of its axes and its name in the formula."""

    node: Contract
    array: Read
    weight: Read
    axes: tuple[Axis, ...]
    name: str = ""


class Options(NamedTuple):
    library: Library
    checks: bool
    optimize: bool


Rule = Callable[["Scope", Any, Layout], Value]


class Scope:
    def __init__(
        self,
        program: Program,
        options: Options,
        module: Globals,
        rules: Mapping[type[Node], Rule],
        spelling: dict[str, str],
        held: dict[str, str] | None,
    ) -> None:
        self.library, self.checks, self.optimize = options
        self.module = module
        self.usage = Usage(program)
        called = [node.function for node in self.usage.nodes if isinstance(node, Call)]
        self.names = Names([*names_of(program), *called])
        self.sizes = SizePrinter(program.inputs, spelling)
        self.spelling = spelling
        self._held = held or {}
        self.inputs = {argument.name: argument for argument in program.inputs}
        sure = replace(program, inputs=tuple(a for a in program.inputs if not a.may_be_none))
        self.has_complex = has_complex_values(program, self.usage.nodes)
        self.real_only: set[str] = set()  # the inputs for which the code refuses a complex value
        self.wide_nodes: set[Node] = set()  # the real ones that will be cast to the inputs' dtype
        self.precision = Precision(sure, self.usage, self.library, module, self.names, held)
        self.returned = {output.source for output in program.outputs}
        self.lines: list[Line] = []
        self.variables: dict[str, Value] = {}
        self.shared: set[Node] = set()
        self.known: dict[Node, Value] = {}
        self.measures: dict[Axis, list[Node]] = {}  # nodes that can tell the length of an axis with no size
        self.packs: dict[Node, list[Projection]] = {}
        self.given_names: dict[Node, str] = {}  # of definitions that have moved into a branch
        self.texts: dict[Node, str] = {}  # of the current statement's nodes
        self.ranges: dict[str, str] | None = None  # names for the code of ranges, if several are needed
        self.batches: dict[str, str] = {}  # names for the code of batch shapes
        # Names for each supplied function, by what is asked of its result, as arguments of `_returning`.
        self.aliases: dict[str, dict[tuple[str, ...], str]] = {}
        self._rules = rules
        self._program = program

    @cached_property
    def dataflow(self) -> Variables:
        return Variables(self._program)

    @cached_property
    def measured(self) -> set[str]:
        """The inputs that a size is read from, so that their rank is checked."""
        return {name for binding in self._program.sizes for name in measured_in(binding.value)}

    def lower(self, node: Node, hint: Layout = ()) -> Value:
        """The node's value. `hint` is the layout that its user would like, which is not binding."""
        return self.narrowed(self.lower_wide(node, hint))

    def narrowed(self, value: Value) -> Value:
        operation = "to_complex" if value.kind == "complex" else "narrow"
        return value.spelt(self.call(operation, value), kind=value.kind) if value.wide else value

    def lower_wide(self, node: Node, hint: Layout = ()) -> Value:
        """The same, for a user that can take more precision than the inputs have."""
        value = self.known.get(node)
        if value is None:
            value = self.lower_in_place(node, hint)
            worth_a_name = value.form != NUMBER or len(value.text) > 24
            if node in self.given_names:
                self.known[node] = value = self.assign(self.given_names[node], value)
            elif (node in self.shared and worth_a_name) or len(value.text) > LONGEST_OPERAND:
                self.known[node] = value = self.named(value, name_for(node, value))
            self.texts[node] = value.text
        return value

    def lower_in_place(self, node: Node, hint: Layout) -> Value:
        value = self._rules[type(node)](self, node, hint)
        if self.has_complex and isinstance(node, Read):
            self.dataflow.note_dtype(node.name, value.kind)
        if self.has_complex and value.kind in FLOATS:  # A rule only knows that its result holds floats.
            value = value._replace(kind="complex" if self.dataflow.is_complex(node) else "real")
        if value.wide and value.kind == "real":
            self.wide_nodes.add(node)
        return value

    def forget(self, lines: int, known: int) -> None:
        """Go back to when there were only so many lines and known nodes."""
        while len(self.lines) > lines:
            name = self.lines.pop().name
            if name not in self.given_names.values():
                self.names.release(name)
        while len(self.known) > known:
            self.known.popitem()

    def lower_real(self, node: Node, hint: Layout = ()) -> Value:
        return self.real(self.lower(node, hint))

    def named(self, value: Value, stem: str = "term") -> Value:
        """The value, in a form that can be mentioned twice without being computed twice."""
        if value.text.replace(".", "_").isidentifier() or value.text.isdigit():
            return value
        return self.assign(self.names.fresh(stem), value)

    def assign(self, name: str, value: Value) -> Value:
        self.lines.append(Line(name, value.text, self.shape_text(value) if _has_shape(value) else ""))
        return value._replace(text=name, precedence=ATOM, linear=None)

    def spell(self, code: str, *operands: Spelt, **texts: object) -> Code:
        """Fill a template of ours."""
        spelt = template(self.module.respell(code))
        if spelt.repeated:
            operands = tuple(
                self.named(operand, "product" if operand.precedence == CHAIN else "term")
                if n in spelt.repeated and isinstance(operand, Value)
                else operand
                for n, operand in enumerate(operands)
            )
        for hole in ("like", "dtype", "wide", "device"):
            if f"{{{hole}}}" in code:
                texts[hole] = getattr(self.precision, hole)()
        filled = spelt.fill(*operands, **texts)
        if "" in texts.values():
            return filled._replace(
                text=filled.text.replace(", )", ")").replace("(, ", "(").replace(", , ", ", ")
            )
        return filled

    def call(self, operation: str, *operands: Spelt, **texts: object) -> Code:
        """Spell one of the library's operations."""
        return self.spell(self.library.spellings[operation], *operands, **texts)

    def is_held(self, name: str) -> bool:
        """Whether the input is an attribute of a layer rather than an argument."""
        return name in self._held

    def along(self, *positions: int, keep: bool = False) -> str:
        axes = str(positions[0] if len(positions) == 1 else positions)
        return f"{self.library.axis}={axes}" + (f", {self.library.keepdims}=True" if keep else "")

    def size(self, axis: Axis) -> Code:
        if axis.size is not None:
            return self.sizes.integer(axis.size)
        nodes = self.measures.get(axis, [])
        ready = [n for n in nodes if all(r.name in self.variables for r in walk(n) if isinstance(r, Read))]
        if not ready:
            raise unmeasured()
        node = next((n for n in ready if isinstance(n, Read) or n in self.known), ready[0])
        self.measures[axis] = [n for n in nodes if n is not node]  # It cannot tell a size that it needs.
        value = self.lower(node)
        self.known[node] = value = self.named(value, name_for(node, value))
        self.measures[axis] = nodes
        return Code(f"{value.text}.shape[{value.position(axis)}]")

    def positions(self, axis: Axis, kind: Dtype) -> Value:
        size = self.size(axis)
        code = self.call("real_positions" if kind == "real" else "positions", size).text
        if self.ranges is not None and axis.size is not None:
            if code not in self.ranges:
                stem = "positions" if kind == "real" else "range"
                self.ranges[code] = self.names.fresh(
                    f"{stem}_{size.text}" if size.text.isidentifier() else "positions"
                )
            code = self.ranges[code]
        return Value(code, layout=(axis,), kind=kind, wide=kind == "real" and self.precision.may_be_half)

    def shape_text(self, value: Value) -> str:
        sizes = [self.size_text(axis.size) if axis else "1" for axis in value.layout]
        return tuple_text(["..."] * bool(value.batch) + sizes)

    def size_text(self, size: Node | None) -> str:
        return "?" if size is None else _PLAIN_SIZES.code(size).text

    def real(self, value: Value) -> Value:
        """Integers and booleans as reals, in the inputs' dtype rather than the one the library would pick."""
        if value.kind in FLOATS:
            return value
        if value.form == NUMBER and value.kind == "boolean":
            return value._replace(text=f"float({value.text})", precedence=ATOM, kind="real")
        if value.kind == "integer" and value.form != ARRAY and not value.batch:
            return value._replace(kind="real")
        return value.spelt(self.call("to_real", self.array(value)), kind="real")

    def wide_real(self, value: Value, node: Node) -> Value:
        """The same, but integers keep their digits where the inputs have half precision."""
        if isinstance(node, Position):
            return self.positions(node.axis, "real")
        if value.kind != "integer" or (value.form != ARRAY and not value.batch):
            return self.real(value)
        value = value.spelt(self.call("to_wide", self.array(value)), kind="real")
        return value._replace(wide=self.precision.may_be_half)

    def array(self, value: Value) -> Value:
        """The value, made sure to be an array."""
        if value.form == ARRAY:
            return value
        # A constant stays a Python number for as long as it can: 1 - 0.999 is 0 in bfloat16.
        if value.scalars and (value.batch or not self.precision.keeps_constants):
            self.precision.convert(value.scalars)
            return value._replace(form=ARRAY)
        if value.kind == "complex":
            return value.spelt(self.call("to_complex", value))
        if value.kind != "real":
            return value.spelt(self.call("scalar", value))
        if value.form == EITHER and not self.library.takes_numbers:
            return value.spelt(Code(self.precision.tensor(value.text)))
        return value.spelt(self.call("real_scalar", value))

    def argument(self, value: Value) -> Value:
        """The value, made fit for one of the library's functions to set the dtype by."""
        library = self.library
        if value.form == ARRAY or library.numbers_keep_dtype:
            return value
        if library.takes_numbers and (value.kind not in FLOATS or self.precision.sets_dtype(value.scalars)):
            return value
        return self.array(value)


def _has_shape(value: Value) -> bool:
    return bool(value.layout or (value.batch and not value.loose))


def name_for(node: Node, value: Value) -> str:
    if value.kind == "boolean":
        return "mask"
    if isinstance(node, Apply):
        if node.function == "add" and len(node.arguments) == 2 and subtracted(node.arguments[1]):
            return "difference"
        return _STEMS.get(node.function, node.function)
    if isinstance(node, Contract):
        names = [factor.name for factor in node.factors if isinstance(factor, Read)]
        return "total" if len(node.factors) == 1 else "_".join(names) if len(names) == 2 else "product"
    if isinstance(node, Reduce):
        return _STEMS.get(node.reduction, node.reduction)
    if isinstance(node, Kernel):
        return _STEMS.get(node.name, node.name)
    if isinstance(node, Call):
        return f"{node.function}_value"
    return _LEAF_STEMS.get(type(node), "term")
