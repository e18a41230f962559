"""The formulas that are timed, each with the code that an expert would write for it in each library."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

from benchmarks import numpy_experts as by_numpy
from benchmarks import torch_experts as by_torch


class Row(NamedTuple):
    """`inputs` are shapes, numbers or `Drawn`, in the order that the experts take them.

    In a shape, "n" stands for `length`. Time and memory should grow at most as that to the power `order`.
    """

    name: str
    latex: str
    inputs: dict
    numpy: Callable
    torch: Callable
    length: int = 0
    order: int = 1
    literal_fits: bool = True  # in memory

    def draw(self, length=0):
        random, values = np.random.default_rng(0), {}
        for name, given in self.inputs.items():
            shape, change = (given.shape, given.change) if isinstance(given, Drawn) else (given, None)
            if isinstance(shape, tuple):
                shape = [length or self.length if size == "n" else size for size in shape]
                given = random.standard_normal(shape, np.float32)
            values[name] = change(given) if change else given
        return values


class Drawn(NamedTuple):
    """Normal numbers of this shape, put through a function."""

    shape: tuple
    change: Callable


def scaled(factor, *shape):
    return Drawn(shape, lambda x: factor * x)


def weight(*shape):
    return scaled(max(shape[-2:]) ** -0.5, *shape)


def fractions(*shape):
    return Drawn(shape, lambda x: 1 / (1 + np.exp(-x)))


def labels(count, *shape):
    return Drawn(shape, lambda x: (1000 * x).astype(int) % count)


def invertible(size):
    return Drawn((size, size), lambda x: np.eye(size, dtype=x.dtype) + x / size)


def covariances(count, size):
    return Drawn((count, size, size), lambda x: np.eye(size, dtype=x.dtype) + x @ x.swapaxes(-1, -2) / size)


ATTENTION = r"\mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}} + M\right) V"
HEADS = dict.fromkeys("QKV", (8, "n", 64))
LOGITS = {"z": (512, 4096)}
SQUARE = (1024, 1024)
PIXELS = r"\frac{1}{N H W} \sum_{n=1}^N \sum_{h=1}^H \sum_{w=1}^W"
NORMAL = r"\mathcal{N}(\mathbf{x}_n \mid \boldsymbol{\mu}_%s, \boldsymbol{\Sigma}_%s)"
GATES = r" \\ ".join(
    rf"{gate}_t = {function}(W_{gate} x_t + U_{gate} h_{{t-1}} + b_{gate})"
    for gate, function in zip("ifgo", [r"\sigma", r"\sigma", r"\tanh", r"\sigma"], strict=True)
)

ROWS = (
    Row(
        "attention with a mask, 8 × 512 × 64",
        ATTENTION,
        {**HEADS, "M": ("n", "n")},
        by_numpy.attention,
        lambda Q, K, V, M: F.scaled_dot_product_attention(Q[None], K[None], V[None], M)[0],
        length=512,
        order=2,
    ),
    Row(
        "causal attention, 8 × 512 × 64",
        rf"Y = {ATTENTION}, \quad M_{{ij}} = \begin{{cases}} 0 & j \le i \\ -\infty & j > i \end{{cases}}",
        HEADS,
        by_numpy.causal_attention,
        lambda Q, K, V: F.scaled_dot_product_attention(Q[None], K[None], V[None], is_causal=True)[0],
        length=512,
        order=2,
    ),
    Row(
        "LayerNorm, 8 × 512 × 768",
        r"y = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta,"
        r"\quad \mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2",
        {"x": (8, 512, 768), "gamma": (768,), "beta": (768,), "epsilon": 1e-5},
        by_numpy.layer_norm,
        lambda x, gamma, beta, epsilon: F.layer_norm(x, x.shape[-1:], gamma, beta, epsilon),
    ),
    Row(
        "softmax, 512 × 4096",
        r"p_i = \frac{\exp(z_i)}{\sum_j \exp(z_j)}",
        LOGITS,
        by_numpy.softmax,
        lambda z: torch.softmax(z, -1),
    ),
    Row(
        "log-softmax, 512 × 4096",
        r"p_i = \log \frac{\exp(z_i)}{\sum_j \exp(z_j)}",
        LOGITS,
        by_numpy.log_softmax,
        lambda z: torch.log_softmax(z, -1),
    ),
    Row(
        "logsumexp, 512 × 4096",
        r"\log \sum_j \exp(z_j)",
        LOGITS,
        by_numpy.logsumexp,
        lambda z: torch.logsumexp(z, -1),
    ),
    Row("softplus, 512 × 4096", r"\log(1 + e^z)", LOGITS, by_numpy.softplus, F.softplus),
    Row("log σ, 512 × 4096", r"\log \sigma(z)", LOGITS, by_numpy.log_sigmoid, F.logsigmoid),
    Row(
        "GELU by tanh, 512 × 4096",
        r"0.5 z \left(1 + \tanh\left(\sqrt{2 / \pi} (z + 0.044715 z^3)\right)\right)",
        LOGITS,
        by_numpy.gelu,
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
        {"A": invertible(1024), "b": (1024,)},
        np.linalg.solve,
        torch.linalg.solve,
    ),
    Row(
        "log det A, n = 1024",
        r"\log \det A",
        {"A": invertible(1024)},
        lambda A: np.linalg.slogdet(A)[1],
        torch.logdet,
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
        torch.matmul,
    ),
    Row(
        "linear layer, 256 × 16 × 768",
        "y = W x + b",
        {"x": (256, 16, 768), "W": (768, 768), "b": (768,)},
        by_numpy.linear,
        F.linear,
    ),
    Row("cube, 512 × 4096", "z^3", LOGITS, lambda z: z * z * z, lambda z: z**3),
    Row(
        "causal sum, 64 × 1024",
        r"y_i = \sum_{j=1}^{i} x_j",
        {"x": (64, "n")},
        *[lambda x: x.cumsum(-1)] * 2,
        length=1024,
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
    ),
    Row(
        "depthwise convolution, 8 × 64 × 32 × 32, 3 × 3",
        r"Y_{cij} = \sum_m \sum_n W_{c, m, n} X_{c, i+m, j+n}",
        {"X": (8, 64, 32, 32), "W": (64, 3, 3)},
        by_numpy.depthwise,
        lambda X, W: F.conv2d(X, W[:, None], groups=len(W)),
    ),
    Row(
        "RMS norm, 2048 × 768",
        r"y_i = \gamma_i x_i / \sqrt{\epsilon + \frac{1}{d} \sum_{j=1}^d x_j^2}",
        {"x": (2048, 768), "gamma": (768,), "epsilon": 1e-5},
        lambda x, gamma, epsilon: x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * gamma,
        lambda x, gamma, epsilon: F.rms_norm(x, gamma.shape, gamma, epsilon),
    ),
    Row(
        "batch norm, 16 × 64 × 32 × 32",
        rf"\mu_c = {PIXELS} X_{{nchw}} \\ \sigma_c^2 = {PIXELS} (X_{{nchw}} - \mu_c)^2 \\"
        r"Y_{nchw} = \gamma_c \frac{X_{nchw} - \mu_c}{\sqrt{\sigma_c^2 + \epsilon}} + \beta_c",
        {"X": (16, 64, 32, 32), "gamma": (64,), "beta": (64,), "epsilon": 1e-5},
        by_numpy.batch_norm,
        lambda X, gamma, beta, epsilon: F.batch_norm(X, None, None, gamma, beta, training=True, eps=epsilon),
    ),
    Row(
        "multi-head attention, 2 × 256 × 512, 8 heads",
        r"H_i = \mathrm{softmax}\left(\frac{X W_i^Q (X W_i^K)^\top}{\sqrt{d_k}}\right) X W_i^V \\"
        r"Y = \mathrm{Concat}(H_1, \ldots, H_h) W^O",
        {"X": (2, 256, 512), **{f"W_{part}": weight(8, 512, 64) for part in "QKV"}, "W_O": weight(512, 512)},
        by_numpy.multi_head,
        by_torch.multi_head,
    ),
    Row(
        "one narrow head, 4 × 512 × 1024",
        r"Q = X W_Q, K = X W_K, V = X W_V \\ Y = \mathrm{softmax}(Q K^\top / \sqrt{d_k}) V",
        {"X": (4, 512, 1024), **{f"W_{part}": weight(1024, 32) for part in "QKV"}},
        lambda X, *weights: by_numpy.attention(*(X @ W for W in weights), 0),
        by_torch.one_head,
    ),
    Row(
        "additive attention, 256 × 256 × 128",
        r"e_{ij} = \mathbf{v}^\top \tanh(W \mathbf{s}_i + U \mathbf{h}_j)",
        {"s": ("n", 64), "h": ("n", 64), "v": (128,), "W": weight(128, 64), "U": weight(128, 64)},
        lambda s, h, v, W, U: np.tanh((s @ W.T)[:, None] + h @ U.T) @ v,
        lambda s, h, v, W, U: torch.tanh((s @ W.T)[:, None] + h @ U.T) @ v,
        length=256,
        order=2,
    ),
    Row(
        "linear attention with its normaliser, 4 × 1024 × 64",
        r"\mathbf{o}_t^\top = \frac{\mathbf{q}_t^\top \sum_{j=1}^t \mathbf{k}_j \mathbf{v}_j^\top}"
        r"{\mathbf{q}_t^\top \sum_{j=1}^t \mathbf{k}_j}",
        {"q": fractions(4, "n", 64), "k": fractions(4, "n", 64), "v": (4, "n", 64)},
        lambda q, k, v: by_numpy.retention(q, k, v, 1) / (q * k.cumsum(-2)).sum(-1, keepdims=True),
        lambda q, k, v: by_torch.linear_attention(q, k, v) / (q * k.cumsum(-2)).sum(-1, keepdim=True),
        length=1024,
        literal_fits=False,
    ),
    Row(
        "retention, 4 × 1024 × 64",
        r"O = (Q K^\top \odot D) V \\"
        r"D_{nm} = \begin{cases} \gamma^{n-m} & n \ge m \\ 0 & \text{otherwise} \end{cases}",
        {**dict.fromkeys("QKV", (4, "n", 64)), "gamma": 0.97},
        by_numpy.retention,
        by_torch.retention,
        length=1024,
    ),
    Row(
        "advantage estimates, 64 × 1024",
        r"A_t = \sum_{l=0}^{T-t-1} (\gamma \lambda)^l \delta_{t+l}",
        {"delta": (64, "n"), "gamma": 0.99, "lambda_": 0.95},
        by_numpy.advantages,
        by_torch.advantages,
        length=1024,
    ),
    Row(
        "gated running sum, 8 × 128 × 256",
        r"H_{td} = \sum_{j=1}^t \left(\prod_{r=j+1}^t A_{rd}\right) X_{jd}",
        {"A": fractions(8, "n", 256), "X": (8, "n", 256)},
        by_numpy.gated_sum,
        by_torch.gated_sum,
        length=128,
        literal_fits=False,
    ),
    Row(
        "long causal filter, 16 × 2048",
        r"y_t = \sum_{j=0}^t h_{t-j} u_j",
        {"h": (16, "n"), "u": (16, "n")},
        lambda h, u: by_numpy.long_filter(np.fft, h, u),
        lambda h, u: by_numpy.long_filter(torch.fft, h, u),
        length=2048,
        literal_fits=False,
    ),
    Row(
        "recurrent layer, 32 × 128 × 128",
        r"h_t = \tanh(W x_t + U h_{t-1} + b), \quad h_0 = 0",
        {"x": (32, "n", 128), "W": weight(128, 128), "U": scaled(0.04, 128, 128), "b": (128,)},
        by_numpy.elman,
        by_torch.elman,
        length=128,
    ),
    Row(
        "LSTM, 32 × 64 × 128",
        rf"{GATES} \\ c_t = f_t \odot c_{{t-1}} + i_t \odot g_t \\ h_t = o_t \odot \tanh(c_t) \\"
        r"h_0 = c_0 = 0 \\ y = h_T",
        {"x": (32, "n", 128)}
        | {f"{p}_{gate}": (128,) if p == "b" else weight(128, 128) for p in "WUb" for gate in "ifgo"},
        by_numpy.lstm,
        by_torch.lstm,
        length=64,
    ),
    Row(
        "gated linear recurrence, 8 × 256 × 256",
        r"\mathbf{h}_t = \mathbf{a}_t \odot \mathbf{h}_{t-1} + \mathbf{u}_t, \quad \mathbf{h}_0 = 0",
        {"a": fractions(8, "n", 256), "u": (8, "n", 256)},
        by_numpy.gated_sum,
        by_torch.gated_sum,
        length=256,
    ),
    Row(
        "retention as a recurrence, 4 × 1024 × 64",
        r"S_0 = 0 \\ S_t = \gamma S_{t-1} + \mathbf{k}_t \mathbf{v}_t^\top \\"
        r"\mathbf{o}_t = S_t^\top \mathbf{q}_t",
        {**dict.fromkeys("qkv", (4, "n", 64)), "gamma": 0.97},
        by_numpy.retention,
        by_torch.retention,
        length=1024,
    ),
    Row(
        "cross-entropy, 1024 × 2048",
        r"L = \frac{1}{N} \sum_{n=1}^N \left(\log \sum_c \exp(z_{n,c}) - z_{n,y_n}\right)",
        {"z": (1024, 2048), "y": labels(2048, 1024)},
        lambda z, y: (by_numpy.logsumexp(z) - z[np.arange(len(y)), y]).mean(),
        F.cross_entropy,
    ),
    Row(
        "binary cross-entropy, 2²⁰",
        r"p_i = \frac{1}{1 + e^{-z_i}} \\"
        r"L = \frac{1}{N} \sum_{i=1}^N (-y_i \log p_i - (1 - y_i) \log(1 - p_i))",
        {"z": (2**20,), "y": fractions(2**20)},
        lambda z, y: (by_numpy.softplus(z) - y * z).mean(),
        F.binary_cross_entropy_with_logits,
    ),
    Row(
        "contrastive loss on cosines, 1024 × 128",
        r"S_{ij} = \frac{\mathbf{u}_i \cdot \mathbf{v}_j}{\tau \|\mathbf{u}_i\| \|\mathbf{v}_j\|} \\"
        r"L = -\frac{1}{N} \sum_{i=1}^N \log \frac{\exp(S_{ii})}{\sum_j \exp(S_{ij})}",
        {"u": ("n", 128), "v": ("n", 128), "tau": 0.1},
        by_numpy.contrastive,
        by_torch.contrastive,
        length=1024,
        order=2,
    ),
    Row(
        "Matérn kernel, 512 × 512 × 64",
        r"r_{ij} = \sqrt{3} \|\mathbf{x}_i - \mathbf{y}_j\| / \rho \\ K_{ij} = (1 + r_{ij}) e^{-r_{ij}}",
        {"x": ("n", 64), "y": ("n", 64), "rho": 10.0},
        lambda x, y, rho: (1 + (r := np.sqrt(3 * by_numpy.squared_distances(x, y)) / rho)) * np.exp(-r),
        lambda x, y, rho: (1 + (r := torch.cdist(x, y) * (3**0.5 / rho))) * torch.exp(-r),
        length=512,
        order=2,
    ),
    Row(
        "kernel with a scale for each feature, 512 × 512 × 64",
        r"K_{ij} = \exp\left(-\frac{1}{2} \sum_d \frac{(X_{id} - Y_{jd})^2}{\ell_d^2}\right)",
        {"X": ("n", 64), "Y": ("n", 64), "ell": Drawn((64,), lambda x: 8 + x)},
        lambda X, Y, ell: np.exp(-0.5 * by_numpy.squared_distances(X / ell, Y / ell)),
        lambda X, Y, ell: torch.exp(-0.5 * torch.cdist(X / ell, Y / ell) ** 2),
        length=512,
        order=2,
    ),
    Row(
        "k-means loss, 4096 × 256 × 64",
        r"J = \sum_i \min_k \|\mathbf{x}_i - \boldsymbol{\mu}_k\|^2",
        {"x": ("n", 64), "mu": (256, 64)},
        lambda x, mu: by_numpy.squared_distances(x, mu).min(-1).sum(),
        lambda x, mu: (torch.cdist(x, mu).amin(-1) ** 2).sum(),
        length=4096,
    ),
    Row(
        "Chamfer distance, 1024 × 1024 × 3",
        r"L = \sum_i \min_j \|\mathbf{x}_i - \mathbf{y}_j\|^2"
        r" + \sum_j \min_i \|\mathbf{x}_i - \mathbf{y}_j\|^2",
        {"x": (1024, 3), "y": (1024, 3)},
        lambda x, y: (D := by_numpy.squared_distances(x, y)).min(0).sum() + D.min(1).sum(),
        lambda x, y: (D := torch.cdist(x, y) ** 2).amin(0).sum() + D.amin(1).sum(),
    ),
    Row(
        "city-block distances, 256 × 256 × 64",
        r"D_{ij} = \sum_k |X_{ik} - Y_{jk}|",
        {"X": ("n", 64), "Y": ("n", 64)},
        lambda X, Y: np.stack([abs(x - Y).sum(-1) for x in X]),
        lambda X, Y: torch.cdist(X, Y, 1),
        length=256,
        order=2,
    ),
    Row(
        "responsibilities of a mixture, 1024 × 8 × 64",
        rf"R_{{nk}} = \frac{{w_k {NORMAL % ('k', 'k')}}}{{\sum_j w_j {NORMAL % ('j', 'j')}}}",
        {"x": ("n", 64), "w": fractions(8), "mu": scaled(0.1, 8, 64), "Sigma": covariances(8, 64)},
        by_numpy.responsibilities,
        by_torch.responsibilities,
        length=1024,
    ),
    Row(
        "mixture with diagonal covariances, 2048 × 64 × 64",
        r"L = \sum_n \log \sum_k w_k \prod_j \mathcal{N}(x_{nj} \mid \mu_{kj}, s_{kj}^2)",
        {
            "x": ("n", 64),
            "w": fractions(64),
            "mu": scaled(0.1, 64, 64),
            "s": Drawn((64, 64), lambda x: 1 + x / 9),
        },
        by_numpy.diagonal_mixture,
        by_torch.diagonal_mixture,
        length=2048,
    ),
    Row(
        "graph convolution by index, 1024 × 1024 × 64",
        r"d_i = \sum_j A_{ij} \\ Z_{if} = \sum_j \frac{A_{ij}}{\sqrt{d_i d_j}} H_{jf}",
        {"A": fractions("n", "n"), "H": ("n", 64)},
        *[lambda A, H: (s := A.sum(-1)[:, None] ** -0.5) * (A @ (s * H))] * 2,
        length=1024,
        order=2,
    ),
)
