"""Generated gradients against autograd's, both on PyTorch, in float32."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F

import translator
from benchmarks.kernels import ways
from benchmarks.measuring import Target, figure, ratio, table

SECONDS = 2


class Row(NamedTuple):
    """`loss` is the L of the formula as an expert writes it. The gradient is by the first of `shapes`."""

    latex: str
    shapes: dict[str, tuple[int, ...]]
    loss: Callable


def _attention(Q, K, V):
    return (F.scaled_dot_product_attention(Q[None, None], K[None, None], V[None, None]) ** 2).sum()


def _contrastive(U, V):
    return F.cross_entropy(U @ V.T, torch.arange(len(U), device=U.device), reduction="sum")


ROWS = {
    "least squares": Row(
        r"L = \|X \mathbf{w} - \mathbf{y}\|^2 \\ \mathbf{g} = \nabla_{\mathbf{w}} L",
        {"w": (512,), "X": (4096, 512), "y": (4096,)},
        lambda w, X, y: ((X @ w - y) ** 2).sum(),
    ),
    "logistic regression": Row(
        r"L = \sum_i \log(1 + e^{-y_i \mathbf{w}^\top \mathbf{x}_i}) \\ \mathbf{g} = \nabla_{\mathbf{w}} L",
        {"w": (64,), "x": (8192, 64), "y": (8192,)},
        lambda w, x, y: F.softplus(-y * (x @ w)).sum(),
    ),
    "two layers": Row(
        r"H = \mathrm{ReLU}(X W_1) \\ L = \|H W_2 - Y\|_F^2 \\ G = \nabla_{W_1} L",
        {"W_1": (256, 512), "W_2": (512, 64), "X": (512, 256), "Y": (512, 64)},
        lambda W_1, W_2, X, Y: ((F.relu(X @ W_1) @ W_2 - Y) ** 2).sum(),
    ),
    "softmax regression": Row(
        r"P = \mathrm{softmax}(X W) \\ L = -\sum_{i,c} Y_{ic} \log P_{ic} \\ G = \nabla_W L",
        {"W": (128, 1000), "X": (512, 128), "Y": (512, 1000)},
        lambda W, X, Y: -(Y * F.log_softmax(X @ W, -1)).sum(),
    ),
    "layer normalisation": Row(
        r"\mathbf{h} = \frac{\mathbf{x} - \mathrm{E}[\mathbf{x}]}{\sqrt{\mathrm{Var}[\mathbf{x}] + 10^{-5}}}"
        r" \\ L = \mathbf{v}^\top \mathbf{h} \\ \mathbf{g} = \nabla_{\mathbf{x}} L",
        {"x": (512, 768), "v": (512, 768)},
        lambda x, v: (F.layer_norm(x, x.shape[-1:]) * v).sum(),
    ),
    "attention": Row(
        r"L = \|\mathrm{softmax}(Q K^\top / \sqrt{d_k}) V\|_F^2 \\ G = \nabla_Q L",
        {"Q": (512, 64), "K": (512, 64), "V": (512, 64)},
        _attention,
    ),
    "contrastive loss": Row(
        r"S = U V^\top \\ L = -\sum_i \log \frac{e^{S_{ii}}}{\sum_j e^{S_{ij}}} \\ G = \nabla_U L",
        {"U": (512, 128), "V": (512, 128)},
        _contrastive,
    ),
    "log-determinant": Row(
        r"L = \log \det(I + A A^\top) \\ G = \nabla_A L",
        {"A": (256, 128)},
        lambda A: torch.logdet(torch.eye(len(A), device=A.device) + A @ A.T),
    ),
    "pairwise energy": Row(
        r"L = \sum_{i,j} e^{-\|\mathbf{x}_i - \mathbf{x}_j\|^2} \\ \mathbf{g}_i = \nabla_{\mathbf{x}_i} L",
        {"x": (512, 32)},
        lambda x: torch.exp(2 * x @ x.T - (x * x).sum(1) - (x * x).sum(1)[:, None]).sum(),
    ),
    "Rosenbrock": Row(
        r"L = \sum_{i=1}^{n-1} (100 (x_{i+1} - x_i^2)^2 + (1 - x_i)^2) \\ \mathbf{g} = \nabla_{\mathbf{x}} L",
        {"x": (256, 1024)},
        lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(),
    ),
}


def measure(row, way):
    torch.manual_seed(0)
    values = {name: 0.1 * torch.randn(shape, device=way.device) for name, shape in row.shapes.items()}
    generated, variable = translator.translate(row.latex).compile("torch"), next(iter(values))

    def by_autograd():
        leaf = values[variable].detach().requires_grad_()
        return torch.autograd.grad(row.loss(**values | {variable: leaf}), leaf)[0]

    wanted = by_autograd()
    torch.testing.assert_close(generated(**values), wanted, rtol=1e-3, atol=1e-4 * wanted.abs().max())
    ours, theirs = way.race([lambda: generated(**values), by_autograd], SECONDS)
    return min(ours) * 1e3, ratio(ours, theirs)


def run(options):
    way = ways(options)[0]
    rows = {name: measure(row, way) for name, row in ROWS.items() if options.match in name}
    table(
        [f"Gradient, {way.title}", "Generated, ms", "Time over autograd's"],
        [[name, *map(figure, numbers)] for name, numbers in rows.items()],
    )
    return [Target("Gradients: time over autograd's, worst row", max(r for _, r in rows.values()), 1.25)]
