"""Random programs, rich in what the rewrites look for and in reused axes, keep their value."""

import math
import os
import random

import numpy as np
import pytest
from backends.running import call as run
from backends.running import compiled

from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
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
from translator.ir.rebuild import rename
from translator.optimize import REWRITES, optimize
from translator.optimize.scope import Scope

PROGRAMS = int(os.environ.get("REWRITE_PROGRAMS", "200"))


def call(function, *arguments):
    return Apply(function, arguments)


def minus(left, right):
    return call("add", left, call("neg", right))


class Generator:
    """Few axes serve for everything, so that they often hide one another."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lengths = dict(zip("nm", self.random.choice([(3, 4), (4, 2), (3, 3), (1, 3)]), strict=True))
        self.axes = [Axis(name, Size(size)) for name, size in zip("ijkpq", "nnnmm", strict=True)]
        self.inputs, self.values, self.statements = {}, {}, []
        self.numbers = np.random.default_rng(seed)
        self.read([self.axes[0], self.axes[3]], "x")

    def program(self):
        axes = self.random.sample(self.axes, self.random.randint(0, 3))
        self.named(self.any(axes, 3))
        extra = self.random.choice(self.statements).name
        outputs = tuple(Output(name, name) for name in dict.fromkeys([self.statements[-1].name, extra]))
        unknown = [SizeBinding(name, Dimension("x_nm", place)) for place, name in enumerate("nm")]
        known = [SizeBinding(name, Const(length)) for name, length in self.lengths.items()]
        sizes = tuple(self.random.choice([unknown, known]))
        return Program("f", "", tuple(self.inputs.values()), sizes, (), tuple(self.statements), outputs)

    def read(self, axes, letter=None):
        letter = letter or self.random.choice("xyw")
        name = f"{letter}_{''.join(axis.size.name for axis in axes)}"
        if name not in self.inputs:
            role = "parameter" if letter == "w" else "data"
            self.inputs[name] = Input(name, role, tuple(axis.size for axis in axes))
            self.values[name] = self.numbers.normal(size=[self.lengths[axis.size.name] for axis in axes])
        return Read(name, tuple(axes))

    def named(self, value):
        own = {axis: Axis(axis.name, axis.size) for axis in self.random.sample(value.free, len(value.free))}
        name = f"s{len(self.statements)}"
        self.statements.append(Statement(name, tuple(own.values()), rename(value, own)))
        return Read(name, tuple(own))

    def maybe_named(self, value):
        return self.named(value) if self.random.random() < 0.25 else value

    def some(self, axes):
        return [axis for axis in dict.fromkeys(axes) if self.random.random() < 0.7]

    def like(self, axis):
        return self.random.choice([other for other in self.axes if other.size.name == axis.size.name])

    def unlike(self, axis):
        return self.random.choice([a for a in self.axes if a.size.name == axis.size.name and a is not axis])

    def any(self, axes, depth):
        axes = list(dict.fromkeys(axes))
        if depth <= 0:
            return self.read(self.random.sample(axes, len(axes)) + axes[: self.random.random() < 0.05])
        forms = [
            self.arithmetic,
            self.contraction,
            self.contraction,
            self.logistic,
            self.repeated,
            self.trace,
        ]
        forms += (
            [self.softmax, self.norm, self.masked, self.linear_algebra, self.attention, self.chain]
            if axes
            else []
        )
        forms += (
            [self.decayed, self.causal, self.lagged, self.pairwise, self.mixture, self.scaled] if axes else []
        )
        return self.maybe_named(self.random.choice(forms)(axes, depth - 1))

    def small(self, axes, depth):
        return self.maybe_named(call("tanh", self.any(axes, depth)))

    def arithmetic(self, axes, depth):
        left, right = self.any(self.some(axes), depth), self.any(self.some(axes), depth)
        positive = call("add", Const(2), call("sin", right))
        return self.random.choice([minus(left, right), call("mul", left, right), call("div", left, positive)])

    def contraction(self, axes, depth):
        summed = self.random.sample(self.axes, self.random.choice([1, 1, 1, 2]))
        count = self.random.choice([1, 2, 2, 2, 3])
        factors = [
            self.any(self.some(axes)[:1] + summed[:1] + self.some(summed), depth) for _ in range(count)
        ]
        if self.random.random() < 0.7:
            return Contract(tuple(factors), tuple(summed))
        product = call("mul", Const(0.5), *factors)
        mean = call("div", Contract((product,), tuple(summed)), summed[0].size)
        return self.random.choice([Reduce("mean", product, tuple(summed)), mean])

    def chain(self, axes, depth):
        row = self.random.choice(axes)
        inner, column = self.random.sample([axis for axis in self.axes if axis is not row], 2)
        left, right = self.any([row, inner], depth - 1), self.any([inner, column], 0)
        matrix = self.maybe_named(Contract((left, right), (inner,)))
        outer = call("mul", Const(2), self.any([row], 0), self.any([column], 0))
        whole = call("add", self.read([row, column]), self.random.choice([matrix, call("neg", outer)]))
        matrix = self.maybe_named(self.random.choice([matrix, whole, call("div", matrix, self.read([]))]))
        factors = [matrix, self.any([column, *self.some(axes)[:1]], depth)]
        return Contract(tuple(self.random.sample(factors, 2)), (column,))

    def logistic(self, axes, depth):
        x = self.small(axes, depth)
        power, other = call("exp", x), self.random.choice([Const(1), call("exp", self.small(axes, 0))])
        whole = self.maybe_named(call("add", other, power))
        ratio = self.maybe_named(call("div", self.random.choice([power, other]), whole))
        logarithm = call("log", self.random.choice([ratio, whole, minus(Const(1), ratio)]))
        return self.random.choice([ratio, logarithm, call("mul", x, ratio)])

    def repeated(self, axes, depth):
        value = self.any(axes, depth)
        renaming = {axis: self.like(axis) for axis in value.free}
        swapped = {old: new for old, new in renaming.items() if new in axes}
        return call("add", call("sin", value), rename(value, swapped))

    def trace(self, axes, depth):
        row = self.random.choice(self.axes)
        core = (row, self.unlike(row))
        return Kernel("trace", (Operand(self.any([*core, *self.some(axes)[:1]], depth), core),))

    def mask(self, summed, end):
        shifted = call("add", Position(end), Const(self.random.choice([0, 0, 0, 1, -1])))
        return call(self.random.choice(["le", "le", "lt", "ge", "gt", "ne"]), Position(summed), shifted)

    def softmax(self, axes, depth):
        own = self.random.choice(axes)
        summed, power = self.like(own), self.maybe_named(call("exp", self.small(axes, depth)))
        whole = self.maybe_named(Contract((rename(power, {own: summed}),), (summed,)))
        ratio = self.maybe_named(call("div", power, whole))
        weighted = Contract((power, self.any([own, *self.some(axes)], 0)), (own,))
        logarithm = minus(call("log", power), call("log", whole))
        return self.random.choice([ratio, call("log", ratio), logarithm, call("div", weighted, whole)])

    def norm(self, axes, depth):
        own = self.random.choice(axes)
        x, summed = self.any(axes, depth), self.like(own)
        centred = self.maybe_named(
            minus(x, self.maybe_named(Reduce("mean", rename(x, {own: summed}), (summed,))))
        )
        variance = Reduce("mean", call("pow", centred, Const(2)), (self.random.choice([own, own, summed]),))
        ratio = self.maybe_named(call("div", centred, call("sqrt", call("add", variance, Const(0.1)))))
        return call("add", call("mul", self.read([own]), ratio), self.read(self.some(axes), "w"))

    def masked(self, axes, depth):
        end = self.random.choice(axes)
        summed = self.random.choice([axis for axis in self.axes if axis is not end])
        others = [axis for axis in axes if axis is not end]
        operand = call("mul", self.small([summed, *others], depth), self.any(self.some([end, summed]), 0))
        reduction = self.random.choice(["sum", "sum", "sum", "prod", "max", "logsumexp"])
        return call("tanh", Reduce(reduction, operand, (summed,), self.mask(summed, end)))

    def linear_algebra(self, axes, depth):
        row = self.random.choice(axes)
        column = self.unlike(row)
        core = (row, column)
        diagonal = Kernel("diag", (Operand(call("exp", self.small([row], 0)), (row,)),), core)
        dominant = call("add", call("mul", Const(9), Delta(*core)), self.small(core, depth))
        matrix = self.maybe_named(self.random.choice([diagonal, dominant]))
        if self.random.random() < 0.6:
            matrix = self.maybe_named(
                Kernel("inverse", (Operand(matrix, core),), self.random.choice([core, core[::-1]]))
            )
        return Contract((matrix, self.any([column, *self.some(axes)], depth)), (column,))

    def attention(self, axes, depth):
        query = self.random.choice(axes)
        key, inner = self.unlike(query), self.random.choice(self.axes)
        dot = Contract((self.small([query, inner], 0), self.small([key, inner], depth)), (inner,))
        scores = self.maybe_named(
            call("div", dot, self.random.choice([Const(2), call("exp", self.read([]))]))
        )
        causal = call(self.random.choice(["le", "ge"]), Position(key), Position(query))
        biases = [self.read([query, key]), call("where", causal, Const(0), Const(-math.inf))]
        scores = call("add", scores, self.random.choice(biases)) if self.random.random() < 0.7 else scores
        weights = self.maybe_named(Kernel("softmax", (Operand(scores, (key,)),), (key,)))
        values = self.any([key, *(axis for axis in axes if axis is not query)], 0)
        first = Take(values, key, Const(0))
        return call("add", first, Contract((weights, values), (key,)))

    def other(self, *taken):
        return self.random.choice([axis for axis in self.axes if axis not in taken])

    def decay(self, summed, end, rest):
        i, j, between = Position(end), Position(summed), self.other(summed, end)
        lag = minus(*self.random.sample([i, j], 2))
        times = self.small([summed, *self.some(rest)], 0)
        interval = call("and", self.mask(summed, between), self.mask(between, end))
        forms = [
            call("pow", call("sigmoid", self.read(self.some(rest))), call("add", lag, Const(1))),
            call("exp", call("div", lag, Const(3))),
            call("exp", call("mul", Const(0.5), minus(times, self.small([end], 0)))),
            Reduce("prod", self.small([between, *self.some(rest)], 0), (between,), interval),
        ]
        return self.maybe_named(self.random.choice(forms))

    def decayed(self, axes, depth):
        end = self.random.choice(axes)
        summed, rest = self.other(end), [axis for axis in axes if axis is not end]
        decay, mask = self.decay(summed, end, rest), self.mask(summed, end)
        terms = call("mul", decay, self.small([summed, *rest], depth), self.any(self.some([end]), 0))
        if self.random.random() < 0.7:
            return Reduce("sum", terms, (summed,), mask)
        mask = call("le", Position(summed), Position(end))
        weight = call("exp", call("add", self.small([summed], 0), minus(Position(summed), Position(end))))
        above = Reduce("sum", call("mul", weight, self.any([summed, *rest], 0)), (summed,), mask)
        return call("div", above, Reduce("sum", weight, (summed,), mask))

    def causal(self, axes, depth):
        end = self.random.choice(axes)
        summed, rest = self.other(end), [axis for axis in axes if axis is not end]
        inner, mask = self.other(end, summed), self.mask(summed, end)
        query, key = self.any([end, inner], depth), self.any([summed, inner, *self.some(rest)[:1]], 0)
        value = self.any([summed, *rest], 0)
        decay = self.random.choice([Const(0.5), self.decay(summed, end, self.some(rest))])
        scores = self.maybe_named(Contract((query, key), (inner,)))
        state = self.maybe_named(Reduce("sum", call("mul", key, value, decay), (summed,), mask))
        forms = [
            Reduce("sum", call("mul", scores, decay, value), (summed,), mask),
            Contract((call("mul", scores, call("where", mask, decay, Const(0))), value), (summed,)),
            Contract((state, query), (inner,)),
        ]
        return self.random.choice(forms)

    def lagged(self, axes, depth):
        end = self.random.choice(axes)
        lag, source = self.other(end), self.like(end)
        steps = self.random.choice([Position(lag), call("neg", Position(lag))])
        place = call("add", Position(end), steps, Const(self.random.choice([0, 0, 1, -1])))
        bounds = [call("ge", place, Const(0)), call("lt", place, source.size)]
        bounds += self.random.choice([[], [self.mask(lag, end)]])
        term = Take(self.any([source, *self.some(axes)], depth), source, place, clamp=True)
        return Reduce(
            "sum", call("mul", call("pow", Const(0.5), Position(lag)), term), (lag,), call("and", *bounds)
        )

    def pairwise(self, axes, depth):
        row, column = self.random.choice(axes), self.random.choice(axes)
        inner = self.other(row, column)
        mapped = self.like(inner)
        left, right = self.any([*self.some([row]), inner], depth), self.any([column, inner], 0)
        difference = self.maybe_named(minus(left, right))
        weight = self.any([*self.some([row, column]), inner], 0)
        through = Contract((difference, self.read([inner, mapped])), (inner,))
        forms = [
            Contract((call("pow", difference, Const(2)),), (inner,)),
            Contract((difference, weight, difference), (inner,)),
            Contract((through, rename(difference, {inner: mapped})), (mapped,)),
            Kernel("vector_norm", (Operand(through, (mapped,)), Operand(Const(self.random.choice([1, 2]))))),
            Contract((call("tanh", difference), weight), (inner,)),
            Reduce("max", call("abs", difference), (inner,)),
        ]
        return call("tanh", self.random.choice(forms))

    def mixture(self, axes, depth):
        own = self.random.choice(axes)
        summed, power = self.like(own), self.maybe_named(call("exp", self.small(axes, depth)))
        weight = call("sigmoid", self.any([own, *self.some(self.some(axes))], 0))
        whole = self.maybe_named(rename(Contract((power, weight), (own,)), {own: summed}))
        share = self.maybe_named(call("div", call("mul", weight, power), whole))
        mean = call("div", Contract((weight, power, self.any([own], 0)), (own,)), whole)
        return self.random.choice([call("log", whole), share, call("log", call("div", power, whole)), mean])

    def scaled(self, axes, depth):
        row, column = self.random.choice(axes), self.random.choice(axes)
        inner = self.other(row, column)
        scales = [call("exp", self.small([axis], 0)) for axis in (row, self.random.choice([column, inner]))]
        scale = self.random.choice([call("mul", *scales), call("sqrt", call("mul", *scales))])
        left, right = self.any([row, inner], depth), self.any([column, inner], 0)
        if inner in scale.free:
            return Contract((self.maybe_named(call("div", left, scale)), right), (inner,))
        return call("div", self.maybe_named(Contract((left, right), (inner,))), scale)


def generated(seed):
    generator = Generator(seed)
    return generator.program(), generator.values


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_random_programs_keep_their_value(backend):
    for seed in range(PROGRAMS):
        program, values = generated(seed)
        expected, found = interpret(program, values), interpret(optimize(program, backend), values)
        for name, value in expected.items():
            np.testing.assert_allclose(found[name], value, 1e-7, 1e-8, err_msg=f"seed {seed}")
            assert found[name].shape == value.shape


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_their_code_gives_that_value(backend):
    for seed in range(PROGRAMS):
        program, values = generated(seed)
        values = {name: np.asarray(x) for name, x in values.items()}
        data = [given.name for given in program.inputs if given.batched]
        other = values | {name: values[name] / 2 for name in data}
        batch = values | {name: np.stack([values[name], other[name]]) for name in data}
        samples = [interpret(program, sample).values() for sample in (values, other)]
        with np.errstate(all="ignore"):
            results = run(compiled(optimize(program, backend), backend), backend, batch)
        for found, *wanted in zip(results, *samples, strict=True):
            assert found.shape in (wanted[0].shape, np.shape(wanted)), f"seed {seed}"
            np.testing.assert_allclose(
                np.broadcast_to(found, np.shape(wanted)), wanted, 1e-6, 1e-7, err_msg=f"seed {seed}"
            )


def test_random_programs_reach_most_rewrites():
    fired = set()
    for seed in range(300):
        scope = Scope(generated(seed)[0])
        for rewrite in REWRITES:
            before, scope = scope, scope.rewritten(rewrite.at, rewrite.rule)
            fired |= {rewrite.rule.__name__} if scope is not before else set()
    assert fired >= {"sigmoid", "softmax", "logarithms", "normalisation", "scans", "masked_sums", "diagonals"}
    assert fired >= {"traces", "pairing", "attention", "order", "solve"}
    assert fired >= {"lags", "running_means", "causal_products", "distances", "tiles"}
    assert fired >= {"weighted_softmax", "out_of_an_operand"}
