"""What leaves a loop, what stays in it, and that values and gradients are the literal loop's."""

import numpy as np
import pytest
import torch
from backends.running import call

import translator
from translator.ir.blocks import Scan
from translator.ir.interpreter import interpret
from translator.ir.steps import all_nodes
from translator.optimize import optimize
from translator.optimize.scope import head

GATED = r"\mathbf{h}_t = \mathbf{a}_t \odot \mathbf{h}_{t-1} + \mathbf{u}_t"
GATES = {"a": (7, 3), "u": (7, 3), "h_0": (3,)}
MEMORY = r"S_t = \gamma S_{t-1} + \mathbf{k}_t \mathbf{v}_t^\top, \mathbf{o}_t = S_t^\top \mathbf{q}_t"
HEADS = {"q": (70, 3), "k": (70, 3), "v": (70, 2), "S_0": (3, 2), "gamma": ()}
# The formula, its inputs' shapes, a head that must appear, and the heads that are left in a loop.
ROWS = {
    "an input's product": (
        r"h_t = \tanh(W x_t + U h_{t-1} + b)",
        {"x": (7, 4), "W": (3, 4), "U": (3, 3), "b": (3,), "h_0": (3,)},
        "Contract",
        ["Contract", "add", "tanh"],
    ),
    "a gate": (GATED, GATES, "linear_scan", []),
    "a gate, backwards": (GATED.replace("t-1", "t+1"), {"a": (7, 3), "u": (7, 3)}, "linear_scan", []),
    "wide steps": (GATED, {"a": (3, 1100), "u": (3, 1100), "h_0": (1100,)}, "linear_scan", []),
    "a running sum": (r"s_t = s_{t-1} + x_t^2", {"x": (7,), "s_0": ()}, "cumsum", []),
    "outer products": (MEMORY, HEADS, "causal_product", []),
    "near miss: a state that gates itself": (
        GATED.replace(r"\mathbf{a}_t", r"\mathbf{h}_{t-1}"),
        {"u": (3, 4), "h_0": (4,)},
        "mul",
        ["add", "mul"],
    ),
    "near miss: a matrix that is squashed": (
        MEMORY.replace("S_{t-1}", r"\tanh(S_{t-1})"),
        HEADS,
        "tanh",
        ["Contract", "add", "mul", "mul", "tanh"],
    ),
}


def case(name):
    latex, shapes, *_ = ROWS[name]
    random = np.random.default_rng(0)
    values = {key: random.uniform(-1, 1, shape) for key, shape in shapes.items()}
    return translator.translate(latex, scan="t"), values


@pytest.mark.parametrize("name", ROWS)
def test_what_is_left_in_the_loop(name):
    (formula, values), (*_, wanted, left) = case(name), ROWS[name]
    literal = formula._analysis.program
    program = optimize(literal, "torch")
    loops = tuple(step for step in program.statements if isinstance(step, Scan))
    assert wanted in map(head, all_nodes(program.statements))
    assert sorted(found for found in map(head, all_nodes(loops)) if found not in ("Read", "Const")) == left
    (expected,) = interpret(literal, values).values()
    for backend in ("numpy", "torch", "jax"):
        np.testing.assert_allclose(call(formula.compile(backend), backend, values)[0], expected, atol=1e-10)


@pytest.mark.parametrize("name", ROWS)
def test_gradients_are_the_literal_loops(name):
    formula, values = case(name)
    leaves = {key: torch.tensor(value, requires_grad=True) for key, value in values.items()}
    ours, literal = (formula.compile("torch", optimize=on)(**leaves) for on in (True, False))
    weights = torch.randn_like(literal)
    torch.testing.assert_close(
        *(torch.autograd.grad(y, [*leaves.values()], weights) for y in (ours, literal))
    )
