"""Calls of supplied functions: functions and tuples as arguments, parts of an axis, and unknown sizes."""

import traceback

import jax
import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call, compiled

import translator
from translator.backends import generate
from translator.ir.interpreter import interpret
from translator.ir.nodes import (
    Apply,
    Axis,
    Call,
    Const,
    Contract,
    Dimension,
    Input,
    Kernel,
    Operand,
    Output,
    Position,
    Program,
    Read,
    Size,
    SizeBinding,
    Statement,
)
from translator.optimize import optimize
from translator.symbolic import to_sympy

T, D = Size("T"), Size("d")
t, j, u, c = Axis("t", T), Axis("j", T), Axis("u", T), Axis("c", D)
here, there = Position(t), Position(j)
INPUTS = {
    "x": Input("x", "data", (T, D)),
    "A": Input("A", "data", (T, T)),
    "k": Input("k", "index", dtype="integer"),
    "s": Input("s", "data", (T, D), loose=True),
    "theta": Input("theta", "parameter", loose=True),
    "f": Input("f", "function"),
    "g": Input("g", "function"),
}
random = np.random.default_rng(0)
X = random.normal(size=(2, 5, 3))
EDGES = (random.random((5, 5)) < 0.5) * (np.arange(5)[:, None] != 2) * 1.0
backends = pytest.mark.parametrize("backend", BACKENDS)


def op(function, *arguments):
    return Apply(function, tuple(Const(a) if isinstance(a, int | float) else a for a in arguments))


def program(value, names):
    sizes = (SizeBinding("T", Dimension("x", 0)), SizeBinding("d", Dimension("x", 1)))
    inputs = tuple(INPUTS[name] for name in ["x", *names.split()])
    return Program("h", "", inputs, sizes, (), (Statement("y", value.free, value),), (Output("y", "y"),))


def rows(mask, source=None):
    return Operand(op("only", mask, source or Read("x", (j, c))), (j, c))


ROW = Operand(Read("x", (t, c)), (c,))


def score(row, others):
    """It depends on the order of the other rows, and on their number."""
    return sum((n + 1) * (row * others[..., n, :]).sum(-1) for n in range(others.shape[-2])) + row.sum(-1)


def agrees(built, backend, values, wanted):
    """On a batch of x, with and without the rewrites, and in the interpreter."""
    for version in (built, optimize(built, backend)):
        (found,) = call(compiled(version, backend), backend, {"x": X, **values})
        np.testing.assert_allclose(found, [wanted(x) for x in X])
        np.testing.assert_allclose(interpret(version, {"x": X[0], **values})["y"], wanted(X[0]))


@backends
def test_a_function_is_passed_on_as_the_callers_own_object(backend):
    def twice(x):
        return 2 * x

    function = translator.translate("y = L(G) + G(x)").compile(backend)
    values = {"x": np.arange(3.0), "G": twice, "L": lambda given: 10.0 * (given is twice)}
    assert call(function, backend, values)[0].tolist() == [10, 12, 14]


def test_a_layer_and_the_interpreter_pass_on_a_function():
    formula = translator.translate("y = L(G) + G(x)")
    functions = {"G": torch.nn.Identity(), "L": lambda given: 10.0 * isinstance(given, torch.nn.Identity)}
    assert formula.module(**functions)(torch.ones(2)).tolist() == [11, 11]
    assert interpret(formula._analysis.program, {"x": 1.0, **functions})["y"] == 11


@backends
def test_grouped_operands_arrive_as_a_tuple(backend):
    def loss(theta, pair):
        assert type(pair) is tuple
        return len(theta) * pair[0].sum(-1) + pair[1]

    operands = (Operand(Read("theta")), ROW, Operand(here))
    built = program(Call("f", operands, groups=(1, 2)), "theta f")
    agrees(built, backend, {"theta": "abc", "f": loss}, lambda x: 3 * x.sum(-1) + np.arange(5))


def test_calls_that_differ_only_in_their_groups_stay_apart():
    first, second = (Call("f", (ROW, ROW, ROW), groups=groups) for groups in ((1, 2), (2, 1)))
    built = program(op("add", first, second), "f")
    f = {"f": lambda a, b: a.sum(-1) if type(b) is tuple else 10 * b.sum(-1)}
    agrees(built, "numpy", f, lambda x: 11 * x.sum(-1))


def test_sympy_shows_a_group_and_refuses_a_part():
    grouped = Call("f", (Operand(Read("theta")), Operand(Const(1)), Operand(Const(2))), groups=(1, 2))
    assert str(to_sympy(program(grouped, "theta f"))) == "f(theta, (1, 2))"
    with pytest.raises(translator.TranslationError):
        to_sympy(program(Contract((Call("f", (rows(op("lt", there, here)),)),), (t,)), "f"))


DISTANCE = op("add", there, op("neg", here))
PARTS = {
    "before": (op("lt", op("add", there, 1), op("add", here, 1)), lambda j, t: j < t, "x[..., :t, :]"),
    "up to": (op("ge", here, there), lambda j, t: j <= t, "x[..., : t + 1, :]"),
    "after": (op("gt", there, here), lambda j, t: j > t, "x[..., t + 1 :, :]"),
    "well before": (op("le", there, op("add", here, -3)), lambda j, t: j <= t - 3, ": max(t - 2, 0)"),
    "the last two": (
        op("and", op("ge", DISTANCE, -2), op("lt", there, here)),
        lambda j, t: t - 2 <= j < t,
        "max(t - 2, 0) : t",
    ),
    "near": (op("le", op("abs", DISTANCE), 1), lambda j, t: abs(j - t) <= 1, "max(t - 1, 0) : t + 2"),
    "all but one": (op("ne", there, here), lambda j, t: j != t, "[x[..., :t, :], x[..., t + 1 :, :]]"),
    "around": (
        op("and", op("ne", DISTANCE, 0), op("lt", op("abs", DISTANCE), 3)),
        lambda j, t: 0 < abs(j - t) < 3,
        "max(t - 2, 0) : min(t + 3, t)",
    ),
    "from the end": (op("lt", there, op("add", T, op("neg", here))), lambda j, t: j < 5 - t, "T - t"),
    "every other": (
        op("eq", op("mod", DISTANCE, 2), 0),
        lambda j, t: (j - t) % 2 == 0,
        "x[..., mask[:, t], :]",
    ),
}


@backends
@pytest.mark.parametrize("name", PARTS)
def test_a_function_gets_the_positions_that_a_comparison_picks(backend, name):
    mask, holds, spelt = PARTS[name]
    built = program(Call("f", (ROW, rows(mask))), "f")
    assert spelt in generate(built, backend)

    def wanted(x):
        return [score(x[t], x[[j for j in range(5) if holds(j, t)]]) for t in range(5)]

    agrees(built, backend, {"f": score}, wanted)


def test_slices_can_be_traced_and_differentiated():
    built = program(Contract((Call("f", (ROW, rows(op("ne", there, here)))),), (t,)), "f")
    function = compiled(built, "jax")
    theirs = jax.jit(jax.grad(lambda x: function(x, score)))(X[0])
    x = torch.tensor(X[0], requires_grad=True)
    compiled(built, "torch")(x, score).backward()
    np.testing.assert_allclose(x.grad, theirs, atol=1e-5)


@backends
@pytest.mark.parametrize("k", [0, 3])
def test_a_prefix_up_to_an_argument_is_one_call(backend, k):
    built = program(Call("f", (rows(op("lt", there, op("add", Read("k"), -1))),), (c,)), "k f")
    agrees(built, backend, {"k": k, "f": lambda x: x.sum(-2)}, lambda x: x[: max(k - 1, 0)].sum(0))


@backends
def test_neighbours_are_picked_by_a_mask_from_data(backend):
    own = Axis("e", None)
    built = program(Call("f", (rows(op("nonzero", Read("A", (t, j)))),), (own,)), "A f")
    values = {"A": EDGES, "f": lambda x: x.sum(-2)[..., :2]}
    agrees(built, backend, values, lambda x: (EDGES @ x)[:, :2])
    with pytest.raises(ValueError, match=r"elements for f has the batch axes \(2,\)"):
        call(compiled(built, backend), backend, {**values, "x": X, "A": np.stack([EDGES, EDGES.T])})


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_what_is_left_out_does_no_harm():
    edge = Read("A", (t, j))
    built = program(Call("f", (rows(op("gt", edge, 0), op("div", Read("x", (j, c)), edge)),), (c,)), "A f")
    x = torch.tensor(X[0], requires_grad=True)
    compiled(built, "torch")(x, torch.tensor(EDGES), lambda x: x.sum(-2)).sum().backward()
    np.testing.assert_allclose(x.grad, EDGES.T @ np.ones((5, 3)))
    agrees(built, "numpy", {"A": EDGES, "f": lambda x: x.sum(-2)}, lambda x: EDGES @ x)


@backends
def test_other_axes_lead_and_each_axis_of_a_mask_is_a_loop(backend):
    def wanted(holds):
        return lambda x: [[score(x[u], x[holds(np.arange(5), t, u)]) for t in range(5)] for u in range(5)]

    other = Operand(Read("x", (u, c)), (c,))
    before = op("lt", there, here)
    between = op("and", before, op("ge", there, Position(u)))
    for mask, holds in ((before, lambda j, t, u: j < t), (between, lambda j, t, u: (j < t) & (j >= u))):
        agrees(program(Call("f", (other, rows(mask))), "f"), backend, {"f": score}, wanted(holds))


@backends
def test_a_part_that_two_calls_share_stays_with_each(backend):
    part = rows(op("lt", there, here), op("tanh", Read("x", (j, c))))
    value = op("mul", Call("f", (ROW, part)), Call("g", (part,)))
    values = {"f": score, "g": lambda x: x.sum(-1).sum(-1)}

    def wanted(x):
        return [score(x[t], np.tanh(x[:t])) * np.tanh(x[:t]).sum() for t in range(5)]

    agrees(program(value, "f g"), backend, values, wanted)


@pytest.mark.parametrize("depth", [58, 59, 60])
def test_a_part_stays_with_its_call_in_a_deep_expression(depth):
    source = Read("x", (j, c))
    for _ in range(depth):
        source = op("abs", source)
    built = program(Call("f", (ROW, rows(op("lt", there, here), source))), "f")
    agrees(built, "numpy", {"f": score}, lambda x: [score(x[t], abs(x[:t])) for t in range(5)])


@backends
def test_token_ids_stay_integers(backend):
    def count(token, earlier):
        assert "int" in str(token.dtype) and "int" in str(earlier.dtype)
        return (earlier == token[..., None, :]).sum(-1).sum(-1)

    function = compiled(program(Call("f", (ROW, rows(op("lt", there, here)))), "f"), backend)
    assert call(function, backend, {"x": np.array([[7], [8], [7], [7]]), "f": count})[0].tolist() == [
        0,
        0,
        1,
        2,
    ]


@backends
def test_an_unchecked_argument_must_have_the_axis_that_is_stepped_along(backend):
    state = Operand(Read("s", (t, c)), (c,))
    built = program(Call("f", (state, rows(op("le", there, here)))), "s f")
    agrees(built, backend, {"s": X[1], "f": score}, lambda x: [score(X[1, t], x[: t + 1]) for t in range(5)])
    with pytest.raises(ValueError, match=r"s has shape \(6, 5\), expected 5 along axis -2"):
        call(compiled(built, backend), backend, {"x": X, "s": np.ones((6, 5)), "f": score})


@backends
def test_a_result_of_unknown_length_can_be_encoded_and_joined(backend):
    latex = r"\mathbf{p} = \mathbf{r}(\mathbf{x}), \quad \mathbf{y} = "
    latex += (
        r"[\sin(\mathbf{p}), \cos(\mathbf{p}), \dots, \sin(2^{L-1} \mathbf{p}), \cos(2^{L-1} \mathbf{p})]"
    )
    values = {"x": X, "r": lambda x: x[..., :2], "L": 3}
    (found,) = call(translator.translate(latex).compile(backend), backend, values)
    parts = [wave(2**power * X[..., :2]) for power in range(3) for wave in (np.sin, np.cos)]
    np.testing.assert_allclose(found, np.concatenate(parts, -1))


@backends
def test_a_join_of_results_tells_its_own_length(backend):
    first, second, both = (Axis("e", None) for _ in range(3))
    parts = (Operand(Call("f", (ROW,), (first,)), (first,)), Operand(Call("g", (ROW,), (second,)), (second,)))
    value = Contract((Position(both), Kernel("concatenate", parts, (both,))), (both,))
    values = {"f": lambda x: x[..., :1], "g": lambda x: 2 * x}
    agrees(program(value, "f g"), backend, values, lambda x: 2 * x @ np.arange(1, 4))


def test_a_call_that_is_measured_is_made_once():
    own, calls = Axis("e", None), []
    built = program(op("mul", Call("f", (ROW,), (own,)), Position(own)), "f")
    compiled(built, "numpy")(X, lambda x: calls.append(x) or x)
    assert len(calls) == 1


def test_a_length_that_nothing_tells_is_refused():
    own = Axis("e", None)
    circular = program(Call("f", (Operand(Position(own), (own,)),), (own,)), "f")
    for attempt in (lambda: generate(circular, "numpy"), lambda: interpret(circular, {"x": X[0], "f": abs})):
        with pytest.raises(translator.TranslationError, match="unknown-size"):
            attempt()


def test_unknown_lengths_are_not_taken_for_one():
    def weighted(function):
        own = Axis("e", None)
        wave = op("sin", op("mul", Position(own), Contract((Read("x", (t, c)),), (c,))))
        return Contract((Call(function, (ROW,), (own,)), wave), (own,))

    built = program(op("add", weighted("f"), weighted("g")), "f g")
    values = {"f": lambda x: x[..., :2], "g": lambda x: x}
    agrees(built, "numpy", values, lambda x: 2 * x[:, 1] * np.sin(x.sum(1)) + x[:, 2] * np.sin(2 * x.sum(1)))


SAMPLED = r"(\mathbf{m}, \log\mathbf{s}) = f(\mathbf{x}) \\ \mathbf{z} = \mathbf{m} + \mathbf{s}"


@backends
@pytest.mark.parametrize("as_tuple", [True, False])
def test_several_results_come_as_a_tuple_or_side_by_side(backend, as_tuple):
    x = random.normal(size=(3, 4))
    encoder = (lambda x: (x[..., :2], x[..., 2:])) if as_tuple else (lambda x: x)
    (found,) = call(translator.translate(SAMPLED).compile(backend), backend, {"x": x, "f": encoder})
    np.testing.assert_allclose(found, x[:, :2] + np.exp(x[:, 2:]))


@pytest.mark.parametrize("encoder", [lambda x: (x, x, x), lambda x: x])
def test_the_number_of_results_is_checked(encoder):
    with pytest.raises(ValueError, match=r"f returned .* expected 2"):
        translator.translate(SAMPLED).compile()(x=np.ones(5), f=encoder)


def test_an_error_in_a_helper_is_shown_at_its_own_line():
    for latex in (SAMPLED, SAMPLED + r" + \mathbf{W} \mathbf{x}"):  # the helper stands at two places
        formula = translator.translate(latex)
        values = {symbol.name: np.ones((5,) * symbol.rank) for symbol in formula.inputs} | {"f": lambda x: x}
        with pytest.raises(ValueError, match="f returned") as caught:
            formula.compile()(**values)
        assert traceback.extract_tb(caught.tb)[-1].line.startswith("raise ValueError")
