"""A rule that works element by element, as `torch._foreach` operations that each give a new value.

x - a * (m / d + w * x)   ->   x_1 = mul(x, 1 - a * w);  x_2 = addcdiv(x_1, m, d, value=-a)

Plain numbers are multiplied out in Python, so that each term of a sum costs one pass over the tensors.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, TypeAlias

from translator.backends.code import subtracted
from translator.backends.sizes import SizePrinter
from translator.ir.blocks import Block, If
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Node, Read, Size, Statement
from translator.ir.steps import all_steps, roots
from translator.ir.walk import children, walk
from translator.optimizers.rule import Rule, State

_UNARY = (
    "abs",
    "sign",
    "sqrt",
    "rsqrt",
    "exp",
    "expm1",
    "log",
    "log1p",
    "tanh",
    "sigmoid",
    "sin",
    "cos",
    "erf",
)
_BOUNDS = {
    "maximum": "clamp_min",
    "minimum": "clamp_max",
}  # with a number; with tensors they keep their names
_ARITHMETIC = ("add", "neg", "mul", "div", "pow", "clip")


@dataclass(frozen=True, eq=False)
class Tensors:
    """One value for each parameter. `name` is a hint for printing."""

    name: str


@dataclass(frozen=True)
class Operation:
    """`result = torch._foreach_<method>(*arguments)`. An argument that is text is a number's code."""

    result: Tensors
    method: str
    arguments: tuple[Tensors | str, ...]


@dataclass(frozen=True)
class Branch:
    """Each of `merges` is a result, with its value from each arm."""

    condition: str
    arms: tuple[list[Instruction], list[Instruction]]
    merges: list[tuple[Tensors, Tensors, Tensors]]


Instruction: TypeAlias = Operation | Branch | str  # text assigns a number


class _Term(NamedTuple):
    """A signed product. The first two lists hold numbers."""

    factors: tuple[Node, ...] = ()
    divisors: tuple[Node, ...] = ()
    above: tuple[Tensors, ...] = ()
    below: tuple[Tensors, ...] = ()
    negative: bool = False

    def times(self, other: _Term) -> _Term:
        return _Term(
            self.factors + other.factors,
            self.divisors + other.divisors,
            self.above + other.above,
            self.below + other.below,
            self.negative != other.negative,
        )

    @property
    def inverse(self) -> _Term:
        return _Term(self.divisors, self.factors, self.below, self.above, self.negative)

    @property
    def is_scaled(self) -> bool:
        return bool(self.factors or self.divisors or self.negative)

    @property
    def is_plain(self) -> bool:
        return len(self.above) == 1 and not self.below

    def weight(self, signed: bool = True) -> Node:
        first, *rest = self.factors or (Const(1),)
        first = Apply("neg", (first,)) if self.negative and signed else first
        product = Apply("mul", (first, *rest)) if rest else first
        return Apply("div", (product, *self.divisors)) if self.divisors else product


def suits_foreach(rule: Rule) -> bool:
    if rule.parameter.axes:
        return False
    for step in all_steps(rule.body):
        if not isinstance(step, Statement | If) or (
            isinstance(step, If) and not rule.is_number(step.condition)
        ):
            return False
        if not all(_is_spelt(node, rule) for node in walk(*roots(step))):
            return False
    return True


def _is_spelt(node: Node, rule: Rule) -> bool:
    if not isinstance(node, Apply):
        return isinstance(node, Const | Size | Read)
    if rule.is_number(node):
        return bool(FUNCTIONS[node.function].python)
    return node.function in (*_ARITHMETIC, *_UNARY, *_BOUNDS)


def _code(number: Node) -> str:
    return SizePrinter().code(number).text


@dataclass
class Lowering:
    """`values` holds the arguments at first, and the result of every statement afterwards."""

    rule: Rule
    values: dict[str, Tensors]
    instructions: list[Instruction] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._states = {state.update: state.name for state in self.rule.carried}
        nodes = [node for step in all_steps(self.rule.body) for node in _occurrences(roots(step))]
        self._uses = Counter(node.name for node in nodes if isinstance(node, Read))
        self._postponed: dict[str, Node] = {}  # read once, and so computed as a part of what reads it
        self._old: Tensors | None = None  # the state whose next value is being computed
        self._hint = ""

    def block(self, block: Block) -> None:
        for step in block:
            if isinstance(step, If):
                self._branch(step)
            elif isinstance(step, Statement):
                self._statement(step.name, step.value)

    def _statement(self, name: str, value: Node) -> None:
        if name not in self.rule.tensors:
            self.instructions.append(f"{name} = {_code(value)}")
        elif self._uses[name] == 1 and name not in self._states and self._is_product(value):
            self._postponed[name] = value
        else:
            self.values[name] = self._result(name, value)

    def result(self, state: State) -> Tensors:
        return self._result(state.update, Read(state.update))

    def _is_product(self, node: Node) -> bool:
        return isinstance(node, Apply) and node.function in ("mul", "div", "neg")

    def _result(self, name: str, value: Node) -> Tensors:
        state = self._states.get(name)
        self._hint, self._old = ("term", self.values.get(state)) if state else (name, None)
        return self.tensors(value)

    def _branch(self, branch: If) -> None:
        outer, arms, results = self.instructions, [], []
        merged = [merge for merge in branch.merges if merge.name in self.rule.tensors]
        for arm in ("then", "otherwise"):
            self.instructions = []
            self.block(getattr(branch, arm))
            for merge in (merge for merge in branch.merges if merge not in merged):
                self._statement(merge.name, getattr(merge, arm))
            results.append([self._result(merge.name, getattr(merge, arm)) for merge in merged])
            arms.append(self.instructions)
        self.values |= {merge.name: Tensors(merge.name) for merge in merged}
        merges = list(zip((self.values[merge.name] for merge in merged), *results, strict=True))
        self.instructions = [*outer, Branch(_code(branch.condition), (arms[0], arms[1]), merges)]

    def _emit(self, method: str, *arguments: Tensors | str) -> Tensors:
        result = Tensors(self._hint)
        self.instructions.append(Operation(result, method, arguments))
        return result

    def _seen_through(self, node: Node) -> Node:
        return self._postponed.get(node.name, node) if isinstance(node, Read) else node

    def _operand(self, node: Node) -> Tensors | str:
        return _code(node) if self.rule.is_number(node) else self.tensors(node)

    def tensors(self, node: Node) -> Tensors:
        node = self._seen_through(node)
        if self.rule.is_number(node):
            return self._emit("full_like", self.values[self.rule.parameter.name], _code(node))
        if isinstance(node, Read):
            return self.values[node.name]
        assert isinstance(node, Apply)
        if node.function == "add":
            return self._sum(self._terms(node))
        if self._is_product(node) or _is_square(node):
            return self._product(self._term(node))
        if node.function in _BOUNDS:
            first, *others = sorted(node.arguments, key=self.rule.is_number)
            return self._bounded(first, [(node.function, other) for other in others])
        if node.function == "clip":
            first, low, high = node.arguments
            return self._bounded(first, [("maximum", low), ("minimum", high)])
        return self._emit(
            node.function, self.tensors(node.arguments[0]), *map(self._operand, node.arguments[1:])
        )

    def _bounded(self, node: Node, bounds: list[tuple[str, Node]]) -> Tensors:
        result = self.tensors(node)
        for function, bound in bounds:
            method = _BOUNDS[function] if self.rule.is_number(bound) else function
            result = self._emit(method, result, self._operand(bound))
        return result

    def _term(self, node: Node) -> _Term:
        node = self._seen_through(node)
        function = node.function if isinstance(node, Apply) else ""
        if (positive := subtracted(node)) is not None:
            return _Term(negative=True).times(self._term(positive))
        if self.rule.is_number(node):
            return _Term() if isinstance(node, Const) and node.value == 1 else _Term((node,))
        if _is_square(node):
            return _Term(above=(self.tensors(children(node)[0]),) * 2)
        if function not in ("mul", "div"):
            return _Term(above=(self.tensors(node),))
        first, *rest = children(node)
        return reduce(
            _Term.times, map(self._term if function == "mul" else self._divisor, rest), self._term(first)
        )

    def _divisor(self, node: Node) -> _Term:
        hint, self._hint = self._hint, "denominator"
        term, self._hint = self._term(node), hint
        return term.inverse

    def _terms(self, node: Node) -> list[_Term]:
        """A number is multiplied into a sum, unless that is a difference and could cancel."""
        node = self._seen_through(node)
        if not isinstance(node, Apply) or self.rule.is_number(node):
            return [self._term(node)]
        if node.function == "add":
            return [term for argument in node.arguments for term in self._terms(argument)]
        if node.function == "neg":
            return [term.times(_Term(negative=True)) for term in self._terms(node.arguments[0])]
        parts = [part for part in node.arguments if not self.rule.is_number(part)]
        if node.function != "mul" or len(parts) > 1 or any(map(subtracted, children(parts[0]))):
            return [self._term(node)]
        scale = _Term(tuple(part for part in node.arguments if part is not parts[0]))
        return [scale.times(term) for term in self._terms(parts[0])]

    def _product(self, term: _Term) -> Tensors:
        above, below = list(term.above), list(term.below)
        result = above.pop(0) if above else self._emit("reciprocal", below.pop(0))
        for method, operands in (("mul", above), ("div", below)):
            for operand in operands:
                result = self._emit(method, result, operand)
        if term.divisors and not term.factors and not term.negative:
            return self._emit("div", result, _code(term.inverse.weight()))
        return self._emit("mul", result, _code(term.weight())) if term.is_scaled else result

    def _sum(self, terms: list[_Term]) -> Tensors:
        numbers = [term for term in terms if not term.above and not term.below]
        alike: dict[tuple[tuple[Tensors, ...], ...], list[_Term]] = {}
        for term in (term for term in terms if term.above or term.below):
            alike.setdefault((term.above, term.below), []).append(term)
        first, *rest = sorted(map(_collected, alike.values()), key=self._cost_as_first)
        if rest and first.is_plain and rest[0].is_plain and (weight := _interpolation(first, rest[0])):
            result = self._emit("lerp", first.above[0], rest.pop(0).above[0], weight)
        else:
            result = self._product(first)
        for term in rest:
            result = self._added(result, term)
        return self._emit("add", result, _code(_collected(numbers).weight())) if numbers else result

    def _cost_as_first(self, term: _Term) -> int:
        """A state's own term lets it be updated in place, and a bare one needs no pass of its own."""
        if term.is_plain and term.above[0] is self._old:
            return 0
        return 1 if term.is_plain and not term.is_scaled else 2

    def _added(self, total: Tensors, term: _Term) -> Tensors:
        weight = _code(term.weight())
        if term.above and term.below:
            operands = (self._product(_Term(above=part)) for part in (term.above, term.below))
            return self._emit("addcdiv", total, *operands, *[f"value={weight}"] * term.is_scaled)
        if len(term.above) > 1:
            most = self._product(_Term(above=term.above[:-1]))
            return self._emit("addcmul", total, most, term.above[-1], *[f"value={weight}"] * term.is_scaled)
        operand = self._product(_Term(above=term.above, below=term.below))
        if term.factors or term.divisors:
            return self._emit("add", total, operand, f"alpha={weight}")
        return self._emit("sub" if term.negative else "add", total, operand)


def _occurrences(nodes: tuple[Node, ...]) -> list[Node]:
    """Every node, as often as it is reached."""
    return [part for node in nodes for part in (node, *_occurrences(children(node)))]


def _is_square(node: Node) -> bool:
    return isinstance(node, Apply) and node.function == "pow" and getattr(node.arguments[1], "value", 0) == 2


def _collected(terms: list[_Term]) -> _Term:
    """Multiples of one product as a single one."""
    if len(terms) == 1:
        return terms[0]
    weights = [Apply("neg", (t.weight(signed=False),)) if t.negative else t.weight() for t in terms]
    return _Term((Apply("add", tuple(weights)),), above=terms[0].above, below=terms[0].below)


def _interpolation(first: _Term, second: _Term) -> str:
    """The second's weight, if the two add up to one."""
    for one, other in ((first, second), (second, first)):
        if _code(Apply("add", (Const(1), Apply("neg", (one.weight(),))))) == _code(other.weight()):
            return _code(second.weight())
    return ""
