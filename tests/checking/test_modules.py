"""A torch.nn.Module is checked with what it holds, and is left as it was."""

import copy

import pytest
import torch
import torch.nn.functional as F
from checking.formulas import FFN, NORM, check
from torch import nn

import translator

BATCH_NORM = (
    r"\mu_j = \frac1m \sum_i x_{ij} \\ v_j = \frac1m \sum_i (x_{ij} - \mu_j)^2 \\ "
    r"y_{ij} = \gamma_j (x_{ij} - \mu_j) / \sqrt{v_j + \epsilon} + \beta_j"
)
RMS = r"y_i = g_i x_i / \sqrt{\frac{1}{n} \sum_{j=1}^n x_j^2 + \epsilon}"


class Norm(nn.Module):
    def __init__(self, compute):
        super().__init__()
        self.scale, self.shift = nn.Parameter(torch.ones(1, 1, 6)), nn.Parameter(torch.zeros(1, 1, 6))
        self.eps, self.compute = 1e-6, compute

    def forward(self, x):
        return self.compute(self, x - x.mean(-1, keepdim=True))


class RootMeanSquare(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.norm_eps = nn.Parameter(torch.ones(8)), 1e-6

    def forward(self, states):
        single = states.float()
        return self.weight * (single * (single.square().mean(-1, True) + self.norm_eps).rsqrt()).type_as(
            states
        )


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.down, self.up, self.gate = nn.Linear(7, 4, False), nn.Linear(4, 7, False), nn.Linear(4, 7, False)

    def forward(self, x):
        self.last = F.silu(self.gate(x))
        return self.down(self.last * self.up(x))


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.mlp = nn.LayerNorm(6), nn.Linear(6, 6)

    def forward(self, x):
        return x + self.mlp(self.norm(x))


def feed_forward(activation, width=9):
    return nn.Sequential(nn.Linear(4, width), activation, nn.Dropout(0.5), nn.Linear(width, 4))


RIGHT = {
    "W_1 to 0.weight (transposed)": (FFN, feed_forward(nn.ReLU())),
    "evaluation mode": (FFN, feed_forward(nn.ReLU(), width=4)),
    "epsilon is 1e-05": (NORM, nn.LayerNorm(6)),
    "gamma to scale": (
        NORM,
        Norm(lambda m, c: m.scale * c / (c.square().mean(-1, True) + m.eps).sqrt() + m.shift),
    ),
    "the rank of gamma is a vector": (
        r"y = \frac{x - \mathrm{E}[x]}{\sqrt{\mathrm{Var}[x] + \epsilon}} * \gamma + \beta",
        nn.LayerNorm(6),
    ),
    "training mode": (BATCH_NORM, nn.BatchNorm1d(4)),
    "a step in float32": (RMS, RootMeanSquare().bfloat16()),
    "W to gate.weight": (r"\mathrm{FFN}(x) = (\mathrm{SiLU}(x W) \odot x V) W_2", Gated()),
    "MLP to mlp": (r"y = x + \mathrm{MLP}(\mathrm{LN}(x))", Residual()),
    "W_hh to weight_hh": (r"h' = \tanh(W_{ih} x + b_{ih} + W_{hh} h + b_{hh})", nn.RNNCell(5, 3)),
    "Conv1d matches": (r"y_{o,i} = b_o + \sum_c \sum_m W_{o,c,m} x_{c,i+m}", nn.Conv1d(3, 4, 2)),
    "by name": (FFN, translator.translate(FFN).module(n=3, m=4, p=5)),
}
WRONG = {
    "gelu is used in place of maximum": (FFN, feed_forward(nn.GELU())),
    "the formula has no such bias": (r"y = W x", nn.Linear(4, 3)),
    "unbiased (divided by d - 1), and epsilon is added outside": (
        NORM,
        Norm(lambda m, c: m.scale * c / (c.std(-1, keepdim=True) + m.eps) + m.shift),
    ),
    # With the ones and zeros that the module starts with, this gives the right numbers.
    "the sign of beta": (
        NORM,
        Norm(lambda m, c: m.scale * c / (c.square().mean(-1, True) + m.eps).sqrt() - m.shift),
    ),
}


@pytest.mark.parametrize("words", RIGHT)
def test_right_modules_pass(words):
    result = check(*RIGHT[words])
    assert result.ok and words in str(result)


@pytest.mark.parametrize("words", WRONG)
def test_wrong_modules_fail(words):
    result = check(*WRONG[words])
    assert not result.ok and words in result.diagnosis


def test_the_module_is_left_as_it_was():
    module = nn.BatchNorm1d(4)
    before = copy.deepcopy(module.state_dict())
    assert check(BATCH_NORM, module)
    assert module.training and module.weight.grad is None
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)


def test_buffers_can_stand_for_symbols():
    latex = r"y = \gamma \odot \frac{x - \mu}{\sqrt{v + \epsilon}} + \beta"
    assert check(latex, nn.BatchNorm1d(4), names={"mu": "running_mean", "v": "running_var"})
    assert not check(latex, nn.BatchNorm1d(4), names={"v": "running_mean", "mu": "running_var"})


def test_a_module_that_has_run_can_be_checked():
    module = Gated()
    module(torch.ones(4))
    assert check(r"\mathrm{FFN}(x) = (\mathrm{SiLU}(x W) \odot x V) W_2", module)


def test_a_module_can_be_the_value_of_a_function():
    formula = translator.translate(r"y = x + f(x)", shapes={"x": (3,)}, roles={"f": "function"})
    layer = nn.Linear(3, 3)
    assert formula.check(lambda x, f: x + f(x), values={"f": layer})
    assert not formula.check(lambda x, f: x - f(x), values={"f": layer})
    assert layer.weight.dtype == torch.float32


@pytest.mark.parametrize("module", [nn.LazyLinear(3), nn.Linear(4, 3, device="meta")])
def test_a_module_without_values_is_refused(module):
    with pytest.raises(translator.TranslationError, match="no values yet"):
        check("y = W x + b", module)


def test_a_module_that_cannot_be_matched_shows_what_it_holds():
    with pytest.raises(
        translator.TranslationError, match=r"Linear\(input\) with weight \(3, 4\), bias \(3,\)"
    ):
        check(FFN, nn.Linear(4, 3))
    with pytest.raises(TypeError, match="an instance"):
        check(FFN, nn.Linear)
