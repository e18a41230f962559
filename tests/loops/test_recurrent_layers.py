"""Recurrences and stacks as trainable modules, held to PyTorch's own layers."""

import pytest
import torch

import translator


def gate(name, function):
    return rf"{name}_t = {function}(W_{name} x_t + U_{name} h_{{t-1}} + b_{name})"


LSTM = [
    *map(gate, "ifgo", [r"\sigma", r"\sigma", r"\tanh", r"\sigma"]),
    r"c_t = f_t \odot c_{t-1} + i_t \odot g_t",
    r"h_t = o_t \odot \tanh(c_t)",
]
GRU = [
    *map(gate, "rz", [r"\sigma"] * 2),
    r"n_t = \tanh(W_n x_t + b_n + r_t \odot (U_n h_{t-1}))",
    r"h_t = (1 - z_t) \odot n_t + z_t \odot h_{t-1}",
]
STACK = r"""h^{(0)} = x \\ y = h^{(L)} \\
    h^{(l)} = h^{(l-1)} + g^{(l)} \odot (W_2^{(l)} \tanh(W_1^{(l)} h^{(l-1)} + b^{(l)}))"""


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("rows", "gates", "starts", "layer"),
    [(LSTM, "ifgo", ("h_0", "c_0"), torch.nn.LSTM), (GRU, "rzn", ("h_0",), torch.nn.GRU)],
    ids=["LSTM", "GRU"],
)
def test_values_and_gradients_over_a_sequence(rows, gates, starts, layer, optimize):
    torch.manual_seed(0)
    theirs = layer(4, 3, batch_first=True, dtype=torch.float64)
    torch.nn.init.zeros_(theirs.bias_hh_l0)
    packed = {"W": theirs.weight_ih_l0, "U": theirs.weight_hh_l0, "b": theirs.bias_ih_l0}
    weights = {
        f"{letter}_{name}": part
        for letter, whole in packed.items()
        for name, part in zip(gates, whole.chunk(len(gates)), strict=True)
    }
    x = torch.randn(2, 5, 4, dtype=torch.float64, requires_grad=True)
    given = {name: torch.randn(2, 3, dtype=torch.float64, requires_grad=True) for name in starts}
    states = tuple(start[None] for start in given.values())
    formula = translator.translate(r" \\ ".join(rows), scan="t", outputs=["h"])
    function = formula.compile("torch", optimize=optimize)

    ours, expected = function(x=x, **weights, **given), theirs(x, states if states[1:] else states[0])[0]
    leaves, cotangent = [x, *given.values(), *packed.values()], torch.randn_like(expected)
    torch.testing.assert_close(ours, expected)
    torch.testing.assert_close(*(torch.autograd.grad(h, leaves, cotangent) for h in (ours, expected)))
    torch.testing.assert_close(function(x=x, **weights), theirs(x)[0])


def test_each_layer_of_a_stack_starts_as_it_would_alone():
    torch.manual_seed(0)
    stack = translator.translate(STACK, shapes={"W_1": "L m n"}).module(L=9, m=64, n=16)
    assert (stack.g == 1).all()
    for parameter, fan_in in ((stack.W_1, 16), (stack.b, 16), (stack.W_2, 64)):
        largest = parameter.detach().flatten(1).abs().amax(1) * fan_in**0.5
        assert ((largest > 0.9) & (largest <= 1)).all()
        assert len(largest.unique()) == 9


def test_each_layers_inverted_matrix_starts_as_the_identity():
    formula = translator.translate(r"h^{(0)} = x, h^{(l)} = (W^{(l)})^{-1} h^{(l-1)}, y = h^{(L)}")
    torch.testing.assert_close(formula.module(L=2, n=3).W.detach(), torch.eye(3).expand(2, 3, 3))


def test_a_stack_learns():
    torch.manual_seed(0)
    stack = translator.translate(STACK, shapes={"W_1": "L m n"}).module(L=3, m=8, n=2)
    x = torch.randn(64, 2)
    optimizer, losses = torch.optim.Adam(stack.parameters(), 0.02), []
    for _ in range(80):
        optimizer.zero_grad()
        losses.append((stack(x) - x.flip(-1).sin()).square().mean())
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0] / 20
    assert all(parameter.grad.flatten(1).any(1).all() for parameter in stack.parameters())
