"""Layers against PyTorch's own, and what their constructors do."""

import runpy
from pathlib import Path

import pytest
import torch
from layers.formulas import COLUMN, GRU, LAYER_NORM, ROW

import translator

EXAMPLES = Path(__file__).parents[2] / "examples" / "layers"


def layer_of(latex, options=None, **values):
    return translator.translate(latex, **(options or {})).module(**values)


def assert_alike(ours, theirs, weights, *inputs):
    """`weights` says how to pick each of our parameters from theirs, or from their gradients."""
    with torch.no_grad():
        for parameter in theirs.parameters():
            parameter.normal_()
    ours.load_state_dict({name: pick(dict(theirs.named_parameters())) for name, pick in weights.items()})
    gradients = []
    for layer in (ours, theirs):
        copies = [value.clone().requires_grad_() for value in inputs]
        result = layer(*copies)
        result.sin().sum().backward()
        gradients.append([result, *(value.grad for value in copies)])
    torch.testing.assert_close(*gradients)
    for name, pick in weights.items():
        wanted = pick({key: parameter.grad for key, parameter in theirs.named_parameters()})
        torch.testing.assert_close(getattr(ours, name).grad, wanted)


@pytest.mark.parametrize(("latex", "turn"), [(COLUMN, torch.clone), (ROW, torch.t)])
def test_linear(latex, turn):
    weights = {"W": lambda p: turn(p["weight"]), "b": lambda p: p["bias"]}
    assert_alike(layer_of(latex, n=4, m=3), torch.nn.Linear(4, 3), weights, torch.randn(2, 5, 4))


def test_layer_norm():
    weights = {"gamma": lambda p: p["weight"], "beta": lambda p: p["bias"]}
    assert_alike(
        layer_of(LAYER_NORM, d=6, epsilon=1e-5), torch.nn.LayerNorm(6), weights, torch.randn(2, 5, 6)
    )


def test_gru_cell():
    weights = {
        f"{letter}_{source}{gate}": lambda p, key=f"{kind}_{source}h", n=n: p[key].chunk(3)[n]
        for letter, kind in (("W", "weight"), ("b", "bias"))
        for source in "ih"
        for n, gate in enumerate("rzn")
    }
    ours, theirs = layer_of(GRU, d=4, m=3, dtype=torch.float64), torch.nn.GRUCell(4, 3).double()
    assert_alike(ours, theirs, weights, torch.randn(5, 4).double(), torch.randn(5, 3).double())


@pytest.mark.parametrize(
    ("latex", "shapes", "fan_ins"),
    [
        (r"y = W x + b", {"W": (300, 100)}, {"W": 100, "b": 100}),
        (r"y = W^\top x + b", {"W": (100, 300)}, {"W": 100, "b": 100}),
        (r"y_j = \sum_i W_{ij} x_i + b_j", {"W": (100, 300)}, {"W": 100, "b": 100}),
        (r"z = W x \\ y = \tanh(z + b)", {"W": (300, 100)}, {"W": 100, "b": 100}),
        (
            r"y = V \tanh(W x + b) + c",
            {"W": (400, 25), "V": (300, 400)},
            {"W": 25, "b": 25, "V": 400, "c": 400},
        ),
        (r"y = W x + B A x", {"W": (30, 100), "B": (30, 9), "A": (9, 100)}, {"W": 100, "A": 100, "B": 9}),
        (r"y = w^\top x", {"w": (400,)}, {"w": 400}),
        (r"Y_{oi} = \sum_c \sum_k W_{ock} X_{c, i+k}", {"W": (20, 5, 3)}, {"W": 15}),
    ],
)
def test_weights_and_biases_start_by_their_fan_in(latex, shapes, fan_ins):
    torch.manual_seed(0)
    layer = layer_of(latex, {"shapes": shapes, "roles": dict.fromkeys(fan_ins, "parameter")})
    for name, fan_in in fan_ins.items():
        assert 0.9 < getattr(layer, name).abs().max() * fan_in**0.5 <= 1.0001, name


@pytest.mark.parametrize(
    "latex",
    [
        r"y = \gamma \odot \frac{x}{\|x\|} + \beta",
        r"y = W (\gamma \odot x + \beta)",
        r"y = \gamma \odot \frac{W x}{\|W x\|} + \beta",
    ],
)
def test_scales_start_at_one_and_shifts_at_zero(latex):
    shapes = {"x": (5,), **({"W": (5, 5)} if "W" in latex else {})}
    layer = layer_of(latex, {"shapes": shapes, "roles": {"gamma": "parameter", "beta": "parameter"}})
    assert layer.gamma.tolist() == [1] * 5 and layer.beta.tolist() == [0] * 5


def test_rows_of_a_codebook_start_apart_and_an_inverted_matrix_as_the_identity():
    options = {"shapes": {"e": (6, 3), "x": (3,)}, "roles": {"e": "parameter"}}
    assert layer_of(r"y = \min_k \|x - e_k\|", options).e.std(0).min() > 0
    options = {"shapes": {"S": (3, 3)}, "roles": {"S": "parameter"}}
    assert torch.equal(layer_of(r"q = x^\top S^{-1} x", options).S, torch.eye(3))


def test_reset_parameters_draws_again():
    layer = layer_of(COLUMN, n=4, m=3)
    before = layer.W.clone()
    layer.reset_parameters()
    assert not torch.equal(layer.W, before)


def test_repr_shows_sizes_and_constants():
    assert (
        repr(layer_of(LAYER_NORM, {"name": "layer_norm"}, d=6, epsilon=0.5)) == "LayerNorm(d=6, epsilon=0.5)"
    )


def test_a_missing_keyword_is_named():
    with pytest.raises(TypeError, match="'epsilon'"):
        layer_of(LAYER_NORM, d=6)


def test_a_wrong_input_is_blamed_rather_than_the_parameters():
    with pytest.raises(
        ValueError, match=r"x has shape \(2, 5\), expected \(\.\.\., 4\): n is from the constructor"
    ):
        layer_of(COLUMN, n=4, m=3)(torch.ones(2, 5))


def test_unnamed_sizes_are_keywords_too():
    formula = translator.translate("y = W x")
    rows, columns = formula.symbol("W").shape
    assert formula.module(**{rows: 3, columns: 4}).W.shape == (3, 4)


def test_a_constant_array_is_a_buffer_that_follows_the_layer():
    options = {"shapes": {"A": (2, 2), "W": (2, 3)}, "roles": {"A": "constant"}}
    layer = layer_of("y = A W x", options, A=[[0, 1], [2, 0]]).double()
    x = torch.randn(3).double()
    assert dict(layer.named_buffers())["A"].dtype == torch.float64
    torch.testing.assert_close(layer(x), (layer.W @ x).flip(0) * torch.tensor([1, 2]))


def test_a_constant_may_be_a_number_or_a_learned_tensor():
    latex, options = r"y = x / \sqrt{\tau}", {"shapes": {"x": (3,)}, "roles": {"tau": "constant"}}
    assert layer_of(latex, options, tau=4)(torch.ones(3)).tolist() == [0.5] * 3
    layer = layer_of(latex, options, tau=torch.nn.Parameter(torch.tensor(4.0)))
    layer(torch.ones(3)).sum().backward()
    assert layer.tau.grad == -3 / 16


def test_a_function_given_as_a_module_is_a_submodule():
    layer = layer_of("y = f(W x)", {"shapes": {"W": (3, 4)}}, f=torch.nn.Linear(3, 3))
    assert list(layer.state_dict()) == ["W", "f.weight", "f.bias"]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_examples_run(path, capsys):
    runpy.run_path(str(path))  # Each one asserts its own result.
    assert capsys.readouterr().out
