"""Programs with blocks, built in the IR, each with inputs and a reference written as a plain loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from translator.ir.blocks import Carry, Collected, Draw, If, Merge, Scan, While
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Dimension,
    Input,
    Kernel,
    Node,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Size,
    SizeBinding,
    Statement,
    Take,
)

LENGTHS = {"T": 5, "n": 4, "m": 3, "L": 2}
t, s, layer = Axis("t", Size("T")), Axis("s", Size("T")), Axis("l", Size("L"))
i, k, j, p = Axis("i", Size("m")), Axis("k", Size("m")), Axis("j", Size("n")), Axis("p", Size("n"))


def op(function, *arguments):
    return Apply(function, tuple(a if isinstance(a, Node) else Const(a) for a in arguments))


def minus(a, b):
    return op("add", a, op("neg", b))


def read(name, *axes):
    return Read(name, axes)


def dot(a, b, axis):
    return Contract((a, b), (axis,))


def given(name, sizes="", role="data", **fields):
    return Input(name, role, tuple(map(Size, sizes)), **fields)


def program(inputs, statements, outputs, name="f", remarks=()):
    sizes = {}
    for argument in sorted(inputs, key=lambda argument: argument.default is not None):
        for axis, size in enumerate(argument.shape):
            if isinstance(size, Size) and size.name not in [a.name for a in inputs]:
                sizes.setdefault(size.name, SizeBinding(size.name, Dimension(argument.name, axis)))
    results = tuple(Output(output, output) for output in outputs.split())
    return Program(name, "", tuple(inputs), tuple(sizes.values()), (), tuple(statements), results, remarks)


class Case(NamedTuple):
    """`reference` takes one sample's inputs, and gives a list of the outputs. `fixed` are not drawn."""

    program: Program
    reference: Callable
    fixed: dict

    def values(self, batch=(), seed=0, **lengths):
        random, lengths = np.random.default_rng(seed), LENGTHS | lengths
        drawn = {
            a.name: random.uniform(0.2, 1, (*batch * a.batched, *[lengths[size.name] for size in a.shape]))
            for a in self.program.inputs
            if a.name not in self.fixed
        }
        return {name: np.asarray(value) for name, value in drawn.items()} | self.fixed


CASES = {}


def case(inputs, statements, outputs, **fixed):
    def register(reference):
        built = program(inputs, statements, outputs, reference.__name__)
        CASES[reference.__name__] = Case(built, reference, fixed)

    return register


WEIGHTS = [given("W", "mn", "parameter"), given("U", "mm", "parameter"), given("b", "m", "parameter")]
DRIVEN = op("add", dot(read("W", i, j), read("x", t, j), j), dot(read("U", i, k), read("h_tm1", k), k))


@case(
    [given("x", "Tn"), *WEIGHTS, given("h_0", "m", default=0.0)],
    [
        Scan(
            t,
            (Statement("h_t", (i,), op("tanh", op("add", DRIVEN, read("b", i)))),),
            (Carry("h_tm1", (i,), read("h_0", i), read("h_t", i), "h_T"),),
            (Collected("h", "h_t"),),
        )
    ],
    "h h_T",
)
def elman(x, W, U, b, h_0):
    h = h_0
    return [np.reshape([h := np.tanh(W @ x_t + U @ h + b) for x_t in x], (len(x), len(b))), h]


@case(
    [given("delta", "T"), given("gamma", role="constant", loose=True)],
    [
        Scan(
            t,
            (Statement("A_t", (), op("add", read("delta", t), op("mul", read("gamma"), read("A_tp1")))),),
            (Carry("A_tp1", (), Const(0), read("A_t"), "A_1"),),
            (Collected("A", "A_t"),),
            backwards=True,
        )
    ],
    "A",
    gamma=0.9,
)
def advantages(delta, gamma):
    return [np.array([delta[n:] @ gamma ** np.arange(len(delta) - n) for n in range(len(delta))])]


@case(
    [given("a", "Tm"), given("u", "Tm"), given("C", "nm", "parameter")],
    [
        Scan(
            t,
            (
                Statement("h_t", (i,), op("add", op("mul", read("a", t, i), read("g", i)), read("u", t, i))),
                Statement("y_t", (j,), dot(read("C", j, i), minus(read("h_t", i), read("g", i)), i)),
            ),
            (Carry("g", (i,), Const(1), read("h_t", i), "h_T"),),
            (Collected("y", "y_t"),),
        )
    ],
    "y h_T",
)
def gated(a, u, C):
    states = [np.ones(C.shape[1])]
    for a_t, u_t in zip(a, u, strict=True):
        states.append(a_t * states[-1] + u_t)
    return [np.diff(states, axis=0) @ C.T, states[-1]]


@case(
    [given("x", "T")],
    [
        Scan(
            t,
            (Statement("y_t", (), op("add", read("x", t), read("y_tm1"), op("sin", read("y_tm2")))),),
            (
                Carry("y_tm1", (), Const(1), read("y_t"), "y_T"),
                Carry("y_tm2", (), Const(2), read("y_tm1"), "y_Tm1"),
            ),
            (Collected("y", "y_t"), Collected("late", "y_tm2")),
        )
    ],
    "y late",
)
def lags(x):
    y = [2.0, 1.0]
    for x_t in x:
        y.append(x_t + y[-1] + np.sin(y[-2]))
    return [np.array(y[2:]), np.array(y[:-2])]


@case(
    [given("a", "m"), given("b", "m"), given("K", role="size")],
    [
        Scan(
            Axis("k", Size("K")),
            (),
            (
                Carry("a_2", (i,), read("a", i), read("b_2", i), "a_3"),
                Carry("b_2", (i,), read("b", i), op("mul", 2, read("a_2", i)), "b_3"),
            ),
        )
    ],
    "a_3 b_3",
    K=3,
)
def swaps(a, b, K):
    for _ in range(K):
        a, b = b, 2 * a
    return [a, b]


@case(
    [given("x", "m"), given("W", "Lmm", "parameter"), given("b", "Lm", "parameter")],
    [
        Scan(
            layer,
            (
                Statement("z", (i,), dot(read("W", layer, i, k), read("h_lm1", k), k)),
                Statement("h_l", (i,), op("tanh", op("add", read("z", i), read("b", layer, i)))),
            ),
            (Carry("h_lm1", (i,), read("x", i), read("h_l", i), "h_L"),),
        ),
        Statement("y", (i,), read("h_L", i)),
    ],
    "y",
)
def stack(x, W, b):
    for weight, bias in zip(W, b, strict=True):
        x = np.tanh(weight @ x + bias)
    return [x]


_BEFORE = Take(read("x", s, i), s, op("add", Position(t), -1))
_MODEL = Call("model", (Operand(read("z_2", i), (i,)), Operand(op("add", Position(t), 1))), (i,))


@case(
    [given("x", "Tm"), given("z", "m"), given("model", role="function")],
    [
        Scan(
            t,
            (
                If(
                    op("gt", Position(t), 0),
                    (Statement("d_2", (i,), op("div", _BEFORE, Position(t))),),
                    (),
                    (Merge("d", (i,), read("d_2", i), Const(0)),),
                ),
                Statement("z_new", (i,), op("add", _MODEL, read("d", i))),
            ),
            (Carry("z_2", (i,), read("z", i), read("z_new", i), "z_3"),),
            backwards=True,
        )
    ],
    "z_3",
    model=lambda z, t: z * z / (1 + t),
)
def sampler(x, z, model):
    for n in range(len(x), 0, -1):
        z = model(z, n) + (x[n - 2] / (n - 1) if n > 1 else 0)
    return [z]


_GAP = op("abs", minus(op("mul", read("r"), read("r")), read("a")))


@case(
    [given("a", loose=True), given("tolerance", role="constant", default=1e-3)],
    [
        While(
            op("gt", _GAP, read("tolerance")),
            (Statement("r_new", (), op("div", op("add", read("r"), op("div", read("a"), read("r"))), 2)),),
            (
                Carry("r", (), Const(1), read("r_new"), "root"),
                Carry("count", (), Const(0), op("add", read("count"), 1), "steps"),
            ),
        )
    ],
    "root steps",
    tolerance=1e-3,
)
def newton(a, tolerance):
    r, count = 1.0, 0
    while abs(r * r - a) > tolerance:
        r, count = (r + a / r) / 2, count + 1
    return [r, count]


_SPARE = minus(Contract((read("x", i),), (i,)), 1.8)


@case(
    [given("x", "m"), given("w", "m", "parameter")],
    [
        Statement("spare", (), _SPARE),
        If(
            op("gt", read("spare"), 0),
            (
                Statement("q", (), op("sqrt", read("spare"))),
                While(
                    op("lt", read("c"), 1),
                    (),
                    (Carry("c", (), read("q"), op("add", read("c"), read("q")), "c_2"),),
                ),
            ),
            (Statement("q_2", (), op("log", op("neg", read("spare")))),),
            (
                Merge(
                    "y",
                    (i,),
                    op("mul", read("c_2"), read("w", i), read("q")),
                    op("mul", read("q_2"), read("x", i), read("w", i)),
                ),
            ),
        ),
    ],
    "y",
)
def branches(x, w):
    spare = x.sum() - 1.8
    if spare > 0:
        return [np.ceil(1 / np.sqrt(spare)) * spare * w]
    return [np.log(-spare) * x * w]


_SET = op("where", op("eq", Position(k), Position(i)), op("add", read("total"), read("v", i)), read("w", k))
_ROW = Scan(
    i,
    (Statement("total", (), op("mul", read("x", t, i), Contract((read("w", k),), (k,)))),),
    (Carry("w", (k,), read("v", k), _SET, "w_2"),),
)


@case(
    [given("x", "Tm")],
    [Scan(t, (_ROW,), (Carry("v", (k,), Const(0.1), op("tanh", read("w_2", k)), "v_2"),))],
    "v_2",
)
def elements(x):
    v = np.full(x.shape[1], 0.1)
    for row in x:
        for n, factor in enumerate(row):
            v[n] += factor * v.sum()
        v = np.tanh(v)
    return [v]


_OUTER = op("mul", read("key", t, i), read("value", t, j))


@case(
    [given("query", "Tm"), given("key", "Tm"), given("value", "Tn"), given("a", "T")],
    [
        Scan(
            t,
            (
                Statement("S_t", (i, j), op("add", op("mul", read("a", t), read("S_tm1", i, j)), _OUTER)),
                Statement("o_t", (j,), dot(read("query", t, i), read("S_t", i, j), i)),
            ),
            (Carry("S_tm1", (i, j), Const(0), read("S_t", i, j), "S_T"),),
            (Collected("o", "o_t"),),
        )
    ],
    "o",
)
def linear_attention(query, key, value, a):
    S, rows = 0, []
    for q, k, v, decay in zip(query, key, value, a, strict=True):
        S = decay * S + np.outer(k, v)
        rows.append(q @ S)
    return [np.reshape(rows, value.shape)]


_WEIGHTS = Kernel("softmax", (Operand(read("x", s), (s,)),), (t,))


@case(
    [given("x", "T"), given("v", "m")],
    [
        Scan(
            t,
            (Statement("y_t", (i,), op("mul", _WEIGHTS, read("v", i), Contract((read("x", t),), (t,)))),),
            (),
            (Collected("y", "y_t"),),
        )
    ],
    "y",
)
def for_each(x, v):
    return [np.outer(np.exp(x) / np.exp(x).sum(), v) * x.sum()]


def drawing(distribution, *parameters):
    """The sum of T draws, and the draws themselves."""
    body = (Draw("e", (i,), distribution, tuple(map(Const, parameters))),)
    carry = Carry("z", (i,), read("x", i), op("add", read("z", i), read("e", i)), "total")
    inputs = [given("x", "m"), given("T", role="size"), given("rng", role="random")]
    return program(inputs, [Scan(t, body, (carry,), (Collected("draws", "e"),))], "total draws")
