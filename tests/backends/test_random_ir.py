"""Any well-formed program lowers correctly: random ones agree with the interpreter, sample by sample.

LOWERING_PROGRAMS=5000 makes a longer run.
"""

import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from backends.running import BACKENDS, call, compiled

from translator.backends import generate, generate_many
from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Delta,
    Dimension,
    Input,
    Kernel,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Reduce,
    Size,
    SizeBinding,
    Statement,
    Take,
)

COUNT = int(os.environ.get("LOWERING_PROGRAMS", "200"))
FIRST = int(os.environ.get("LOWERING_FIRST", "0"))
BATCH = (2, 3)
SUPPLIED = {"f": lambda a, b: a * b + a, "g": lambda a: (a * a).sum(-1), "h": lambda a: 2 * a[..., :1] + a}


def op(function, *arguments):
    return Apply(function, arguments)


class Generator:
    """A few axes serve for everything, so that they often hide one another."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.lengths = dict(
            zip("nm", self.random.choice([(3, 4), (4, 2), (3, 3), (2, 3), (1, 3)]), strict=True)
        )
        self.axes = [Axis(name, Size(size)) for name, size in zip("ijkpq", "nnnmm", strict=True)]
        self.inputs, self.values, self.statements, self.made = [], {}, [], []
        self.name = f"case_{seed}"
        self.read([self.axes[0], self.axes[3]])

    def program(self):
        for _ in range(self.random.randint(1, 2)):
            axes = self.some(self.axes, 3)
            self.define(self.any(axes, self.random.randint(1, 4)), axes)
        names = {self.statements[-1].name: 0, self.random.choice(self.statements).name: 0}
        sizes = (SizeBinding("n", Dimension("a0", 0)), SizeBinding("m", Dimension("a0", 1)))
        outputs = tuple(Output(name, name) for name in names)
        return Program(self.name, "", tuple(self.inputs), sizes, (), tuple(self.statements), outputs)

    def some(self, axes, most):
        return self.random.sample(axes, self.random.randint(0, min(most, len(axes))))

    def length(self, axis):
        size = axis.size
        return size.value if isinstance(size, Const) else self.lengths[size.name]

    def read(self, axes, dtype="real", high=2):
        name, role = f"a{len(self.inputs)}", self.random.choice(["data", "data", "parameter", "constant"])
        batch = self.random.choice([(), (3,), (2, 1), BATCH]) if role == "data" else ()
        shape = (*batch, *map(self.length, axes))
        value = (
            self.numbers.uniform(-1, 1, shape) if dtype == "real" else self.numbers.integers(high, size=shape)
        )
        value = np.asarray(value, dtype=bool if dtype == "boolean" else None)
        self.values[name] = value.item() if not shape and self.random.random() < 0.7 else value
        self.inputs.append(Input(name, role, tuple(axis.size for axis in axes), dtype))
        return Read(name, tuple(axes))

    def define(self, value, axes):
        self.statements.append(Statement(f"s{len(self.statements)}", tuple(axes), value))
        return Read(self.statements[-1].name, tuple(axes))

    def any(self, axes, depth):
        """A real expression that varies along some of the axes."""
        fitting = [node for node in self.made if set(node.free) <= set(axes)]
        if fitting and self.random.random() < 0.1:
            return self.random.choice(fitting)
        rules = [self.leaf] if depth <= 0 else self.rules()
        self.made.append(self.random.choice(rules)(list(dict.fromkeys(axes)), depth - 1))
        return self.made[-1]

    def rules(self):
        common = [self.arithmetic, self.contraction, self.contraction]
        rarer = [
            self.cases,
            self.reduction,
            self.take,
            self.along,
            self.matrix,
            self.join,
            self.call,
            self.named,
        ]
        return 2 * common + rarer

    def leaf(self, axes, depth):
        roll = self.random.random()
        if roll < 0.08:
            return Const(self.random.choice([2, -3, 0.5, math.pi]))
        if roll < 0.14 and axes:
            return op("div", Position(self.random.choice(axes)), Size("n"))
        if roll < 0.18 and len(axes) > 1:
            return Delta(*self.random.sample(axes, 2))
        if roll < 0.22 and axes:
            return self.read(self.random.choices(axes, k=3))
        return self.read(self.some(axes, 3) if roll < 0.5 else self.random.sample(axes, min(len(axes), 3)))

    def positive(self, axes, depth):
        return op("add", op("abs", self.any(axes, depth)), Const(0.5))

    def arithmetic(self, axes, depth):
        def part():
            return self.any(axes, depth)

        return self.random.choice(
            [
                lambda: op("add", part(), op("neg", part()), part()),
                lambda: op("add", part(), part()),
                lambda: op("mul", *[part() for _ in range(self.random.randint(2, 3))]),
                lambda: op("div", part(), self.positive(axes, depth)),
                lambda: op("pow", self.positive(axes, depth), Const(self.random.choice([2, 3, -1, 0.5]))),
                lambda: op(self.random.choice(["tanh", "neg", "silu", "relu", "stop_gradient"]), part()),
                lambda: op(self.random.choice(["maximum", "minimum", "leaky_relu"]), part(), part()),
                lambda: op("clip", part(), Const(-0.5), self.positive(axes, 0)),
            ]
        )()

    def condition(self, axes):
        roll = self.random.random()
        if roll < 0.35 and len(axes) > 1:
            return op(self.random.choice(["le", "ne"]), *map(Position, self.random.sample(axes, 2)))
        if roll < 0.55:
            return self.read(self.some(axes, 2), "boolean")
        if roll < 0.7:
            return op(
                self.random.choice(["and", "or"]), op("not", self.condition(axes)), self.condition(axes)
            )
        return op("gt", self.read(self.some(axes, 2)), Const(0))

    def cases(self, axes, depth):
        if self.random.random() < 0.2:
            return op("indicator", self.condition(axes))
        if self.random.random() < 0.5:
            return op("where", self.condition(axes), self.any(axes, depth), self.any(axes, depth))
        tested = self.read(self.some(axes, 2))
        return op("where", op("gt", tested, Const(0)), op("log", tested), self.any(axes, depth))

    def contraction(self, axes, depth):
        summed = self.some(self.axes, 1) or self.random.sample(self.axes, self.random.randint(1, 2))
        count = self.random.choice([1, 2, 2, 2, 3])
        factors = [self.any([*self.some(axes, 2), *summed], depth - 1) for _ in range(count)]
        return Contract(tuple(factors), tuple(summed))

    def reduction(self, axes, depth):
        name = self.random.choice(["sum", "mean", "var", "prod", "max", "min", "logsumexp", "median"])
        over = self.random.sample(self.axes, self.random.randint(1, 2))
        inner = list(dict.fromkeys([*axes, *over]))
        mask = None
        if name == "sum" or self.random.random() < 0.5:
            mask = op("or", self.condition(inner), op("eq", Position(over[0]), Const(0)))
        return Reduce(name, op("tanh", self.any(inner, depth)), tuple(over), mask)

    def take(self, axes, depth):
        roll, target = self.random.random(), self.random.choice(axes or [None])
        if roll < 0.35 and target:
            step, start, spare = (self.random.randint(low, 2) for low in (1, 0, 0))
            source = Axis("t", Const(step * (self.length(target) - 1) + start + 1 + spare))
            if step == 1 and not start + spare:
                source = Axis("t", target.size)
            position = op("add", op("mul", Const(step), Position(target)), Const(start))
            return Take(self.any([*self.some(axes, 2), source], depth), source, position)
        source = self.random.choice(self.axes)
        operand = self.any([*axes, source], depth)
        if roll < 0.5:
            return Take(operand, source, self.random.choice([Const(0), op("add", source.size, Const(-1))]))
        if roll < 0.6:
            return Take(
                operand, source, Reduce("argmax", self.read([*self.some(axes, 1), source]), (source,))
            )
        if roll < 0.7 and axes:
            return Take(operand, source, op("add", Const(-1), *map(Position, self.some(axes, 2))), clamp=True)
        return Take(operand, source, self.read(self.some(axes, 2), "integer", self.length(source)))

    def along(self, axes, depth):
        core = self.random.choice(self.axes)
        operand = Operand(self.any([*axes, core], depth), (core,))
        results = [axis for axis in axes if axis.size == core.size or axis is core]
        if results and self.random.random() < 0.6:
            name = self.random.choice(["softmax", "log_softmax", "cumsum", "cummax", "layer_norm"])
            return Kernel(name, (operand, Operand(Const(0.1)))[: 1 + (name == "layer_norm")], (results[0],))
        order = self.random.choice(
            [Const(1), Const(2), Const(math.inf), self.positive(self.some(axes, 1), 0)]
        )
        if self.random.random() < 0.2:
            return Kernel("kth_largest", (operand, Operand(Const(1))))
        return Kernel("vector_norm", (operand, Operand(order)))

    def matrix(self, axes, depth):
        row, column = self.random.sample(self.axes[:3], 2)
        entries = op("tanh", self.any([*axes, row, column], depth))
        matrix = Operand(op("add", entries, op("mul", Const(5), Delta(row, column))), (row, column))
        name = self.random.choice(["trace", "determinant", "frobenius_norm", "log_determinant", "", "", ""])
        if name:
            return Kernel(name, (matrix,))
        result = (Axis("r", Size("n")), Axis("c", Size("n")))
        right = Operand(self.any([*axes, row], depth - 1), (row,))
        power = op("add", Position(self.random.choice(axes)), Const(1)) if axes else Const(2)
        node = self.random.choice(
            [
                Kernel(self.random.choice(["inverse", "matrix_exp"]), (matrix,), result),
                Kernel("matrix_power", (matrix, Operand(power)), result),
                Kernel("diag", (right,), result),
                Kernel("solve", (matrix, right), result[:1]),
                Kernel("solve", (matrix, Operand(self.any([*axes, row, column], 0), (row, column))), result),
            ]
        )
        return self.weighted(node, node.result)

    def weighted(self, node, axes):
        return Contract((node, self.read(axes)), tuple(axes))

    def join(self, axes, depth):
        cores = self.random.sample(self.axes, 2)
        name = self.random.choice(["concatenate", "stack", "flatten"])
        if name == "flatten":
            operands, length = [Operand(self.any([*axes, *cores], depth), tuple(cores))], math.prod
        elif name == "stack":
            operands, length = [Operand(self.any(axes, depth)) for _ in cores], len
        else:
            operands, length = [Operand(self.any([*axes, core], depth), (core,)) for core in cores], sum
        result = Axis("c", Const(length([self.length(core) for core in cores])))
        return self.weighted(Kernel(name, tuple(operands), (result,)), [result])

    def call(self, axes, depth):
        name, core = self.random.choice("fgh"), self.random.choice(self.axes)
        if name not in self.values:
            self.inputs.append(Input(name, "function"))
            self.values[name] = SUPPLIED[name]
        if name == "f":
            return Call(name, (Operand(self.any(axes, depth)), Operand(self.read(self.some(axes, 2)))))
        operand = Operand(self.any([*axes, core], depth), (core,))
        if name == "g":
            return Call(name, (operand,))
        result = Axis("u", None)
        return Reduce("mean", op("mul", Call(name, (operand,), (result,)), Position(result)), (result,))

    def named(self, axes, depth):
        own = self.some(axes, 3)
        return self.define(self.any(own, depth), own)


def expected(program, values):
    """Each output over the whole batch, from the interpreter's value for each sample."""
    ranks = {argument.name: len(argument.shape) for argument in program.inputs if argument.batched}

    def sample(name, point):
        value = values[name]
        if name not in ranks:
            return value
        shape = np.shape(value)
        return np.broadcast_to(value, (*BATCH, *shape[len(shape) - ranks[name] :]))[point]

    each = [interpret(program, {name: sample(name, point) for name in values}) for point in np.ndindex(BATCH)]
    return [
        np.reshape([one[o.name] for one in each], (*BATCH, *each[0][o.name].shape)) for o in program.outputs
    ]


def single(value):
    return value.astype(np.float32) if isinstance(value, np.ndarray) and value.dtype == float else value


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("backend", BACKENDS)
def test_random_programs_agree_with_the_interpreter(backend):
    # JAX compiles every operation that it meets, which is slow.
    for seed in range(FIRST, FIRST + COUNT // (20 if backend == "jax" else 1)):
        generator = Generator(seed)
        program, values = generator.program(), generator.values
        optimize = bool(seed % 2)
        source = f"seed {seed}\n{generate(program, backend, optimize=optimize, checks=False)}"
        function = compiled(program, backend, optimize=optimize)
        for ours, wanted in zip(call(function, backend, values), expected(program, values), strict=True):
            rank = wanted.ndim - len(BATCH)
            assert ours.shape[ours.ndim - rank :] == wanted.shape[len(BATCH) :], source
            np.testing.assert_allclose(
                np.broadcast_to(ours, wanted.shape), wanted, 1e-7, 1e-9, err_msg=source
            )


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_single_precision_stays_single(backend):
    for seed in range(FIRST, FIRST + COUNT):
        generator = Generator(seed)
        program = generator.program()
        for ours in call(
            compiled(program, backend), backend, {k: single(v) for k, v in generator.values.items()}
        ):
            assert ours.dtype != float or not ours.shape, (
                f"seed {seed}\n{generate(program, backend, checks=False)}"
            )


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_code_passes_ruff(backend):
    source = generate_many([(Generator(seed).program(), "") for seed in range(100)], backend)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E4,E7,E9,F,W,I,B", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[:3000]
