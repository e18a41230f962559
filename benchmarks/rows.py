"""The formulas that are timed, each with the code that an expert would write for it in each library."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F


class Row(NamedTuple):
    """`inputs` are shapes or numbers, in the order that the experts' functions take them.

    In the libraries named by `extra` the row is shown, but is not one that the targets were set for.
    """

    name: str
    latex: str
    inputs: dict
    numpy: Callable | None
    torch: Callable | None
    well_conditioned: str = ""
    extra: tuple[str, ...] = ()


def softmax(z):
    weights = z - z.max(-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(-1, keepdims=True)
    return weights


def logsumexp(z):
    top = z.max(-1, keepdims=True)
    shifted = z - top
    return np.log(np.exp(shifted, out=shifted).sum(-1)) + top[..., 0]


def log_softmax(z):
    return z - logsumexp(z)[..., None]


def softplus(x):
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def log_sigmoid(x):
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


def attention(Q, K, V, M):
    scores = (Q / math.sqrt(Q.shape[-1])) @ K.swapaxes(-1, -2)
    scores += M
    return softmax(scores) @ V


def causal_attention(Q, K, V):
    return attention(Q, K, V, np.triu(np.full((Q.shape[-2], K.shape[-2]), -np.inf, Q.dtype), 1))


def layer_norm(x, gamma, beta, epsilon):
    y = x - x.mean(-1, keepdims=True)
    y /= np.sqrt(np.einsum("...i,...i", y, y)[..., None] / x.shape[-1] + epsilon)
    y *= gamma
    y += beta
    return y


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def linear(x, W, b):
    y = x.reshape(-1, x.shape[-1]) @ W.T
    y += b
    return y.reshape(*x.shape[:-1], -1)


ATTENTION = r"\mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}} + M\right) V"
HEADS = {"Q": (16, 1024, 64), "K": (16, 1024, 64), "V": (16, 1024, 64)}
LOGITS = {"z": (512, 4096)}
SQUARE = (1024, 1024)

ROWS = (
    Row(
        "attention with a mask, 16 × 1024 × 64",
        ATTENTION,
        {**HEADS, "M": SQUARE},
        attention,
        lambda Q, K, V, M: F.scaled_dot_product_attention(Q[None], K[None], V[None], M)[0],
        extra=("numpy",),
    ),
    Row(
        "causal attention, 16 × 1024 × 64",
        rf"Y = {ATTENTION}, \quad M_{{ij}} = \begin{{cases}} 0 & j \le i \\ -\infty & j > i \end{{cases}}",
        HEADS,
        causal_attention,
        lambda Q, K, V: F.scaled_dot_product_attention(Q[None], K[None], V[None], is_causal=True)[0],
        extra=("numpy",),
    ),
    Row(
        "LayerNorm, 8 × 512 × 768",
        r"y = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta,"
        r"\quad \mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2",
        {"x": (8, 512, 768), "gamma": (768,), "beta": (768,), "epsilon": 1e-5},
        layer_norm,
        lambda x, gamma, beta, epsilon: F.layer_norm(x, x.shape[-1:], gamma, beta, epsilon),
        extra=("numpy",),
    ),
    Row(
        "softmax, 512 × 4096",
        r"p_i = \frac{\exp(z_i)}{\sum_j \exp(z_j)}",
        LOGITS,
        softmax,
        lambda z: torch.softmax(z, -1),
    ),
    Row(
        "log-softmax, 512 × 4096",
        r"p_i = \log \frac{\exp(z_i)}{\sum_j \exp(z_j)}",
        LOGITS,
        log_softmax,
        lambda z: torch.log_softmax(z, -1),
    ),
    Row(
        "logsumexp, 512 × 4096", r"\log \sum_j \exp(z_j)", LOGITS, logsumexp, lambda z: torch.logsumexp(z, -1)
    ),
    Row("softplus, 512 × 4096", r"\log(1 + e^z)", LOGITS, softplus, F.softplus),
    Row("log σ, 512 × 4096", r"\log \sigma(z)", LOGITS, log_sigmoid, F.logsigmoid),
    Row(
        "GELU by tanh, 512 × 4096",
        r"0.5 z \left(1 + \tanh\left(\sqrt{2 / \pi} (z + 0.044715 z^3)\right)\right)",
        LOGITS,
        gelu,
        lambda z: F.gelu(z, approximate="tanh"),
    ),
    Row(
        "A B x, n = 1024",
        "y = A B x",
        {"A": SQUARE, "B": SQUARE, "x": (1024,)},
        *[lambda A, B, x: A @ (B @ x)] * 2,
    ),
    Row(
        "LoRA, W x + B A x, 32 × 1024, rank 16",
        "h = W x + B A x",
        {"W": SQUARE, "B": (1024, 16), "A": (16, 1024), "x": (32, 1024)},
        *[lambda W, B, A, x: x @ W.T + x @ A.T @ B.T] * 2,
    ),
    Row(
        "LoRA, (W + B A) x, 32 × 1024, rank 16",
        "h = (W + B A) x",
        {"W": SQUARE, "B": (1024, 16), "A": (16, 1024), "x": (32, 1024)},
        *[lambda W, B, A, x: x @ W.T + x @ A.T @ B.T] * 2,
    ),
    Row(
        "A⁻¹ b, n = 1024",
        r"x = A^{-1} \mathbf{b}",
        {"A": SQUARE, "b": (1024,)},
        np.linalg.solve,
        torch.linalg.solve,
        well_conditioned="A",
    ),
    Row(
        "log det A, n = 1024",
        r"\log \det A",
        {"A": SQUARE},
        lambda A: np.linalg.slogdet(A)[1],
        torch.logdet,
        well_conditioned="A",
    ),
    Row(
        "tr(A B), n = 1024",
        r"\mathrm{tr}(A B)",
        {"A": SQUARE, "B": SQUARE},
        lambda A, B: np.einsum("ij,ji", A, B),
        lambda A, B: (A * B.T).sum(),
    ),
    Row(
        "diag(v) A, n = 1024",
        r"\mathrm{diag}(v) A",
        {"v": (1024,), "A": SQUARE},
        *[lambda v, A: v[:, None] * A] * 2,
    ),
    Row(
        "batched index sum, 32 × 128 × 128",
        r"C_{bik} = \sum_j A_{bij} B_{bjk}",
        {"A": (32, 128, 128), "B": (32, 128, 128)},
        np.matmul,
        None,
    ),
    Row(
        "linear layer, 256 × 16 × 768",
        "y = W x + b",
        {"x": (256, 16, 768), "W": (768, 768), "b": (768,)},
        linear,
        F.linear,
    ),
    Row("cube, 512 × 4096", "z^3", LOGITS, lambda z: z * z * z, None),
    Row(
        "causal sum, 64 × 1024",
        r"y_i = \sum_{j=1}^{i} x_j",
        {"x": (64, 1024)},
        lambda x: x.cumsum(-1),
        lambda x: x.cumsum(-1),
        extra=("numpy", "torch"),
    ),
    Row(
        "convolution, 8 × 32 × 56 × 56, 3 × 3",
        r"Y_{oij} = \sum_c \sum_m \sum_n W_{o, c, m, n} X_{c, i+m, j+n}",
        {"X": (8, 32, 56, 56), "W": (32, 32, 3, 3)},
        lambda X, W: np.moveaxis(
            np.tensordot(
                np.lib.stride_tricks.sliding_window_view(X, (3, 3), (2, 3)), W, ([1, 4, 5], [1, 2, 3])
            ),
            -1,
            1,
        ),
        F.conv2d,
        extra=("numpy", "torch"),
    ),
)
