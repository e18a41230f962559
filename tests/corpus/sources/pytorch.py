"""Formulas from the documentation of PyTorch and libraries around it. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, unit
from corpus.references import NEIGHBOURS, layer, mix, run_recurrent, scaled, signs, sq
from scipy import special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit


def gate_inputs(gates):
    """W_{i?}, b_{i?}, W_{h?}, b_{h?} for each gate, with 5 input and 3 hidden features."""
    draws = {"W_{i%s}": normal(3, 5), "b_{i%s}": normal(3), "W_{h%s}": normal(3, 3), "b_{h%s}": normal(3)}
    return {name % gate: draw for gate in gates for name, draw in draws.items()}


def run_optimiser(kind, theta, grad, state, names, t=1, **options):
    """Step number `t` of a torch.optim optimiser; `names` maps LaTeX spellings to its state."""
    parameter = torch.nn.Parameter(torch.tensor(theta))
    parameter.grad = torch.tensor(grad)
    optimiser = kind([parameter], **options)
    optimiser.state[parameter] = {
        "step": torch.tensor(t - 1.0),
        **{k: torch.tensor(v) for k, v in state.items()},
    }
    optimiser.step()
    after = {"param": parameter.detach(), **optimiser.state[parameter]}
    return {symbol: after[name].numpy() for symbol, name in names.items()}


SVD_MATRIX = np.random.default_rng(1).normal(size=(5, 3))


SVD_U, SVD_S, SVD_VH = in_torch(torch.linalg.svd, SVD_MATRIX, full_matrices=False)


def rectified_adam(theta, g, m, v, lr, b1, b2, eps, t):
    """The rectified branch alone: torch.optim.RAdam takes it only where rho_t > 5."""
    m, v = m + (1 - b1) * (g - m), v + (1 - b2) * (g * g - v)
    longest = (1 + b2) / (1 - b2)
    length = longest - 2 * t / (b2**-t - 1)
    now, limit = ((rho - 4) * (rho - 2) / rho for rho in (length, longest))
    step = lr * np.sqrt(now / limit * (1 - b2**t)) / (1 - b1**t)
    return {"m_t": m, "v_t": v, r"\theta_t": theta - step * m / (np.sqrt(v) + eps)}


def polynomial_rate(rate, epoch, total, power):
    optimiser = torch.optim.SGD([torch.nn.Parameter(torch.zeros(1))], lr=rate)
    scheduler = torch.optim.lr_scheduler.PolynomialLR(optimiser, total, power)
    for _ in range(epoch):
        optimiser.step()
        scheduler.step()
    return scheduler.get_last_lr()[0]


def moving_average(average, model, decay):
    torch.optim.swa_utils.get_ema_multi_avg_fn(decay)([average], [model], None)
    return average


COV_X, COV_Y, COV_A = np.random.default_rng(4).uniform(0.5, 2.0, (3, 7))


COV_F = np.array([1, 3, 2, 1, 4, 2, 1])


def wide(*shape):
    return lambda rng: 4 * rng.normal(size=shape)


case(
    "mxnet-cross-entropy",
    r"""\text{CE(label, output)} = - \sum_i \text{label}_i \log(\text{output}_i)""",
    inputs={r"\text{label}": simplex(5), r"\text{output}": simplex(5)},
    expect=lambda y, p: in_torch(F.cross_entropy, np.log(p), y),
    source="MXNet SoftmaxOutput)",
    batch=[r"\text{label}", r"\text{output}"],
)

case(
    "trl-sapo-gate",
    r"""$$
f_{i,t}(x) = \sigma \left( \tau_{i,t} (x - 1) \right) \cdot \frac{4}{\tau_{i,t}}
$$
$$
\tau_{i,t} = \begin{cases}
\tau_{\text{pos}}, & \text{if } \hat{A}_{i,t} > 0 \\
\tau_{\text{neg}}, & \text{otherwise}
\end{cases}
$$""",
    inputs={
        "x": positive(),
        r"\hat{A}": normal(4, 5),
        r"\tau_{\text{pos}}": const(1.0),
        r"\tau_{\text{neg}}": const(1.7),
    },
    expect=lambda x, A, pos, neg: np.where(
        A > 0, 4 * expit(pos * (x - 1)) / pos, 4 * expit(neg * (x - 1)) / neg
    ),
    batch=[r"\hat{A}"],
    source="huggingface/trl docs/source/grpo_trainer.md; 2 displays joined",
)

case(
    "ignite-canberra",
    r"""\text{CM} = \sum_{j=1}^n\frac{|A_j - P_j|}{A_j + P_j}""",
    inputs={r"A": positive(7), r"P": positive(7)},
    expect=lambda A, P: cdist([A], [P], "canberra")[0, 0],
    source="ignite.contrib.metrics.regression.CanberraMetric",
    batch=[r"A", r"P"],
)

case(
    "ignite-r2",
    r"""R^2 = 1 - \frac{\sum_{j=1}^n(A_j - P_j)^2}{\sum_{j=1}^n(A_j - \bar{A})^2}""",
    inputs={r"A": normal(7), r"P": normal(7)},
    expect=lambda A, P: 1 - np.mean((A - P) ** 2) / A.var(),
    source="ignite.contrib.metrics.regression.R2Score",
    batch=[r"A", r"P"],
)

case(
    "torch-log-normal",
    r"""f(x) = \dfrac{1}{x \sigma \sqrt{2\pi}}\ e^{-\frac{(\ln x - \mu)^2}{2\sigma^2}}""",
    inputs={r"x": positive(5), r"\mu": normal(), r"\sigma": positive()},
    expect=lambda x, m, s: stats.lognorm.pdf(x, s, scale=np.exp(m)),
    source="torch.Tensor.log_normal_",
    batch=[r"x"],
)

case(
    "torch-addcdiv",
    r"\text{out}_i = \text{input}_i + \text{value} \times \frac{\text{tensor1}_i}{\text{tensor2}_i}",
    inputs={
        r"\text{input}": normal(5),
        r"\text{tensor1}": normal(5),
        r"\text{tensor2}": positive(5),
        r"\text{value}": normal(),
    },
    expect=lambda x, a, b, value: in_torch(torch.addcdiv, x, a, b, value=value),
    batch=[r"\text{input}", r"\text{tensor1}", r"\text{tensor2}"],
    source="torch.addcdiv",
)

case(
    "torch-addcmul",
    r"""\text{out}_i = \text{input}_i + \text{value} \times \text{tensor1}_i \times \text{tensor2}_i""",
    inputs={
        r"\text{input}": normal(5),
        r"\text{tensor1}": normal(5),
        r"\text{tensor2}": normal(5),
        r"\text{value}": normal(),
    },
    expect=lambda x, a, b, v: in_torch(torch.addcmul, x, a, b, value=v),
    source="torch.addcmul",
    batch=[r"\text{input}", r"\text{tensor1}", r"\text{tensor2}"],
)

case(
    "torch-addmm",
    r"""\text{out} = \beta\ \text{input} + \alpha\ (\text{mat1}_i \mathbin{@} \text{mat2}_i)""",
    inputs={
        r"\text{input}": normal(5, 4),
        r"\text{mat1}_i": normal(5, 3),
        r"\text{mat2}_i": normal(3, 4),
        r"\alpha": normal(),
        r"\beta": normal(),
    },
    expect=lambda x, A, B, a, b: in_torch(torch.addmm, x, A, B, alpha=a, beta=b),
    source="torch.addmm; the subscript i is the docstring's slip for whole matrices",
)

case(
    "torch-addmv",
    r"\text{out} = \beta\ \text{input} + \alpha\ (\text{mat} \mathbin{@} \text{vec})",
    inputs={
        r"\text{input}": normal(3),
        r"\text{mat}": normal(3, 5),
        r"\text{vec}": normal(5),
        r"\beta": normal(),
        r"\alpha": normal(),
    },
    expect=lambda x, M, v, beta, alpha: in_torch(torch.addmv, x, M, v, beta=beta, alpha=alpha),
    batch=[r"\text{input}", r"\text{vec}"],
    source="torch.addmv",
)

case(
    "torch-baddbmm",
    r"\text{out}_i = \beta\ \text{input}_i + \alpha\ (\text{batch1}_i \mathbin{@} \text{batch2}_i)",
    inputs={
        r"\text{input}": normal(3, 4, 7),
        r"\text{batch1}": normal(3, 4, 5),
        r"\text{batch2}": normal(3, 5, 7),
        r"\beta": normal(),
        r"\alpha": normal(),
    },
    expect=lambda x, a, b, beta, alpha: in_torch(torch.baddbmm, x, a, b, beta=beta, alpha=alpha),
    source="torch.baddbmm",
)

case(
    "torch-bartlett",
    r"""w[n] = 1 - \left| \frac{2n}{N-1} - 1 \right| = \begin{cases} \frac{2n}{N - 1} & \text{if } 0 \leq n \leq \frac{N - 1}{2} \\ 2 - \frac{2n}{N - 1} & \text{if } \frac{N - 1}{2} < n < N \\ \end{cases},""",
    inputs={r"n": const(np.arange(8)), r"N": const(8)},
    expect=lambda n, N: in_torch(torch.bartlett_window, N, periodic=False, dtype=torch.float64)[n],
    source="torch.bartlett_window",
)

case(
    "torch-bmm",
    r"""\text{out}_i = \text{input}_i \mathbin{@} \text{mat2}_i""",
    inputs={r"\text{input}": normal(2, 5, 3), r"\text{mat2}": normal(2, 3, 4)},
    expect=lambda a, b: in_torch(torch.bmm, a, b),
    source="torch.bmm",
)

case(
    "torch-clamp",
    r"""y_i = \min(\max(x_i, \text{min\_value}_i), \text{max\_value}_i)""",
    inputs={r"x": wide(7), r"\text{min\_value}": normal(7), r"\text{max\_value}": positive(7)},
    expect=lambda x, a, b: in_torch(torch.clamp, x, a, b),
    source="torch.clamp",
    batch=[r"x"],
)

case(
    "torch-weighted-cov",
    r"\text{cov}_w(x,y) = \frac{\sum^{N}_{i = 1}w_i(x_{i} - \mu_x^*)(y_{i} - \mu_y^*)} {\max(0,~\sum^{N}_{i = 1}w_i~-~\frac{\sum^{N}_{i = 1}w_ia_i}{\sum^{N}_{i = 1}w_i}~\delta N)}",
    inputs={
        "x": const(COV_X),
        "y": const(COV_Y),
        "w": const(COV_F * COV_A),
        "a": const(COV_A),
        r"\mu_x^*": const(np.average(COV_X, weights=COV_F * COV_A)),
        r"\mu_y^*": const(np.average(COV_Y, weights=COV_F * COV_A)),
        r"\delta N": const(2),
    },
    expect=lambda x, y, w, a, mx, my, correction: (
        np.sum(w * (x - mx) * (y - my)) / max(0, w.sum() - correction * np.average(a, weights=w))
    ),
    source="torch.cov; the weighted means are given",
)

case(
    "torch-cummin",
    r"""y_i = min(x_1, x_2, x_3, \dots, x_i)""",
    inputs={r"x": normal(7)},
    expect=lambda x: in_torch(torch.cummin, x, 0)[0],
    source="torch.cummin",
    batch=[r"x"],
)

case(
    "torch-cumprod",
    r"y_i = x_1 \times x_2\times x_3\times \dots \times x_i",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(torch.cumprod, x, -1),
    batch=["x"],
    source="torch.cumprod",
)

case(
    "torch-exponential-family",
    r"""p_{F}(x; \theta) = \exp(\langle t(x), \theta\rangle - F(\theta) + k(x))""",
    inputs={
        r"x": normal(5),
        r"\theta": normal(3),
        r"t": function(layer(5, 3)),
        r"F": function(sq),
        r"k": function(mix),
    },
    expect=lambda x, w, t, A, k: np.exp(t(x) @ w + k(x) - A(w)),
    source="torch.distributions.ExponentialFamily",
    batch=[r"x"],
)

case(
    "torch-frac",
    r"""\text{out}_{i} = \text{input}_{i} - \left\lfloor |\text{input}_{i}| \right\rfloor * \operatorname{sgn}(\text{input}_{i})""",
    inputs={r"\text{input}": wide(7)},
    expect=lambda x: in_torch(torch.frac, x),
    source="torch.frac",
    batch=[r"\text{input}"],
)

case(
    "torch-hann",
    r"""w[n] = \frac{1}{2}\ \left[1 - \cos \left( \frac{2 \pi n}{N - 1} \right)\right] = \sin^2 \left( \frac{\pi n}{N - 1} \right),""",
    inputs={r"n": const(np.arange(7)), r"N": const(7)},
    expect=lambda n, N: in_torch(torch.hann_window, N, periodic=False, dtype=torch.float64)[n],
    source="torch.hann_window",
)

case(
    "torch-hypot",
    r"""\text{out}_{i} = \sqrt{\text{input}_{i}^{2} + \text{other}_{i}^{2}}""",
    inputs={r"\text{input}": normal(5), r"\text{other}": normal(5)},
    expect=lambda a, b: in_torch(torch.hypot, a, b),
    source="torch.hypot",
    batch=[r"\text{input}", r"\text{other}"],
)

case(
    "torch-kaiser",
    r"""out_i = I_0 \left( \beta \sqrt{1 - \left( {\frac{i - N/2}{N/2}} \right) ^2 } \right) / I_0( \beta )""",
    inputs={r"i": const(np.arange(7)), r"N": const(6), r"\beta": positive(), r"I_0": function(special.i0)},
    expect=lambda i, N, b, f: in_torch(
        torch.kaiser_window, N + 1, periodic=False, beta=b, dtype=torch.float64
    )[i],
    source="torch.kaiser_window; N is the window's length less one",
)

case(
    "torch-kron",
    r"\mathbf{A} \otimes \mathbf{B}=\begin{bmatrix} a_{11} \mathbf{B} & \cdots & a_{1 n} \mathbf{B} \\ \vdots & \ddots & \vdots \\ a_{m 1} \mathbf{B} & \cdots & a_{m n} \mathbf{B} \end{bmatrix}",
    inputs={r"\mathbf{A}": normal(2, 3), r"\mathbf{B}": normal(4, 5)},
    expect=lambda A, B: in_torch(torch.kron, A, B),
    source="torch.kron",
)

case(
    "torch-eigh",
    r"""A = Q \operatorname{diag}(\Lambda) Q^{\text{H}}\mathrlap{\qquad Q \in \mathbb{K}^{n \times n}, \Lambda \in \mathbb{R}^n}""",
    inputs={r"Q": normal(4, 4), r"\Lambda": normal(4)},
    expect=lambda Q, L: (Q * L) @ Q.T,
    source="torch.linalg.eigh",
    batch=[r"Q", r"\Lambda"],
)

case(
    "torch-lu",
    r"""A = PLU\mathrlap{\qquad P \in \mathbb{K}^{m \times m}, L \in \mathbb{K}^{m \times k}, U \in \mathbb{K}^{k \times n}}""",
    inputs={r"P": const(np.eye(5)[[2, 0, 4, 1, 3]]), r"L": normal(5, 3), r"U": normal(3, 3)},
    expect=lambda P, L, U: P @ L @ U,
    source="torch.linalg.lu",
)

case(
    "torch-qr",
    r"""A = QR\mathrlap{\qquad Q \in \mathbb{K}^{m \times n}, R \in \mathbb{K}^{n \times n}}""",
    inputs={r"Q": normal(5, 3), r"R": normal(3, 3)},
    expect=lambda Q, R: Q @ R,
    source="torch.linalg.qr",
    batch=[r"Q", r"R"],
)

case(
    "torch-svd",
    r"A = U \operatorname{diag}(S) V^{\text{H}} \mathrlap{\qquad U \in \mathbb{K}^{m \times k}, S \in \mathbb{R}^k, V \in \mathbb{K}^{n \times k}}",
    inputs={"U": const(SVD_U), "S": const(SVD_S), "V": const(SVD_VH.T.copy())},
    expect=lambda U, S, V: np.einsum("ik,k,jk->ij", U, S, V.conj()),
    source="torch.linalg.svd; the inputs are the library's factors",
)

case(
    "torch-vander",
    r"V = \begin{pmatrix} 1 & x_1 & x_1^2 & \dots & x_1^{N-1}\\ 1 & x_2 & x_2^2 & \dots & x_2^{N-1}\\ 1 & x_3 & x_3^2 & \dots & x_3^{N-1}\\ \vdots & \vdots & \vdots & \ddots &\vdots \\ 1 & x_n & x_n^2 & \dots & x_n^{N-1} \end{pmatrix}.",
    inputs={"x": normal(7), "N": const(5)},
    expect=lambda x, N: in_torch(torch.linalg.vander, x, N=N),
    batch=["x"],
    source="torch.linalg.vander",
)

case(
    "torch-logsumexp",
    r"\text{logsumexp}(x)_{i} = \log \sum_j \exp(x_{ij})",
    inputs={"x": normal(3, 5)},
    expect=lambda x: in_torch(torch.logsumexp, x, -1),
    batch=["x"],
    source="torch.logsumexp",
)

case(
    "torch-avg-pool3d",
    r"\begin{aligned} \text{out}(N_i, C_j, d, h, w) ={} & \sum_{k=0}^{kD-1} \sum_{m=0}^{kH-1} \sum_{n=0}^{kW-1} \\ & \frac{\text{input}(N_i, C_j, \text{stride}[0] \times d + k, \text{stride}[1] \times h + m, \text{stride}[2] \times w + n)} {kD \times kH \times kW} \end{aligned}",
    inputs={
        r"\text{input}": normal(2, 3, 5, 8, 11),
        "kD": const(2),
        "kH": const(3),
        "kW": const(4),
        r"\text{stride}": const(np.array([1, 2, 3])),
    },
    expect=lambda x, kD, kH, kW, stride: in_torch(F.avg_pool3d, x, (kD, kH, kW), stride.tolist()),
    source="torch.nn.AvgPool3d",
)

case(
    "torch-bce",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = - w_n \left[ y_n \cdot \log x_n + (1 - y_n) \cdot \log (1 - x_n) \right],",
    inputs={"x": unit(7), "y": unit(7), "w": positive(7)},
    expect=lambda x, y, w: in_torch(F.binary_cross_entropy, x, y, w, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.BCELoss",
)

case(
    "torch-bce-logits",
    r"""\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = - w_n \left[ y_n \cdot \log \sigma(x_n) + (1 - y_n) \cdot \log (1 - \sigma(x_n)) \right],""",
    inputs={r"x": normal(5), r"y": unit(5), r"w": positive(5)},
    expect=lambda x, y, w: in_torch(F.binary_cross_entropy_with_logits, x, y, w, reduction="none"),
    source="torch.nn.BCEWithLogitsLoss",
    batch=[r"x", r"y"],
)

case(
    "torch-conv3d",
    r"out(N_i, C_{out_j}) = bias(C_{out_j}) + \sum_{k = 0}^{C_{in} - 1} weight(C_{out_j}, k) \star input(N_i, k)",
    inputs={"input": normal(2, 3, 5, 7, 9), "weight": normal(4, 3, 2, 3, 4), "bias": normal(4)},
    expect=lambda x, w, b: in_torch(F.conv3d, x, w, b),
    source="torch.nn.Conv3d; only the shapes say that there are three spatial axes",
)

case(
    "torch-cosine-embedding",
    r"\text{loss}(x, y) = \begin{cases} 1 - \cos(x_1, x_2), & \text{if } y = 1 \\ \max(0, \cos(x_1, x_2) - \text{margin}), & \text{if } y = -1 \end{cases}",
    inputs={"x_1": normal(5), "x_2": normal(5), "y": signs(), r"\text{margin}": const(-0.3)},
    expect=lambda a, b, y, margin: in_torch(F.cosine_embedding_loss, a, b, np.array(y), margin=margin),
    batch=["x_1", "x_2", "y"],
    source="torch.nn.CosineEmbeddingLoss; cos of two vectors is their cosine similarity",
)

case(
    "torch-cross-entropy-probabilities",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = - \sum_{c=1}^C w_c \log \frac{\exp(x_{n,c})}{\sum_{i=1}^C \exp(x_{n,i})} y_{n,c}",
    inputs={"x": normal(7, 4), "y": simplex(7, 4), "w": positive(4)},
    expect=lambda x, y, w: in_torch(F.cross_entropy, x, y, w, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.CrossEntropyLoss; y multiplies the logarithm",
)

case(
    "torch-elu",
    r"\text{ELU}(x) = \begin{cases} x, & \text{ if } x > 0\\ \alpha * (\exp(x) - 1), & \text{ if } x \leq 0 \end{cases}",
    inputs={"x": normal(3, 7), r"\alpha": positive()},
    expect=lambda x, alpha: in_torch(F.elu, x, alpha),
    batch=["x"],
    source="torch.nn.ELU",
)

case(
    "torch-gru",
    r"\begin{array}{ll} r_t = \sigma(W_{ir} x_t + b_{ir} + W_{hr} h_{(t-1)} + b_{hr}) \\ z_t = \sigma(W_{iz} x_t + b_{iz} + W_{hz} h_{(t-1)} + b_{hz}) \\ n_t = \tanh(W_{in} x_t + b_{in} + r_t \odot (W_{hn} h_{(t-1)}+ b_{hn})) \\ h_t = (1 - z_t) \odot n_t + z_t \odot h_{(t-1)} \end{array}",
    inputs={"x_t": normal(5), "h_{(t-1)}": normal(3), **gate_inputs("rzn")},
    expect=lambda x, h, *weights: run_recurrent(torch.nn.GRU, x, [h], weights)[0],
    batch=["x_t", "h_{(t-1)}"],
    source="torch.nn.GRU",
)

case(
    "torch-gru-original-candidate",
    r"""\begin{aligned} n_t = \tanh(W_{in} x_t + b_{in} + W_{hn} ( r_t \odot h_{(t-1)} ) + b_{hn}) \end{aligned}""",
    inputs={
        r"x_t": normal(3),
        r"r_t": unit(4),
        r"h_{(t-1)}": normal(4),
        r"W_{in}": normal(4, 3),
        r"b_{in}": normal(4),
        r"W_{hn}": normal(4, 4),
        r"b_{hn}": normal(4),
    },
    expect=lambda x, r, h, A, a, B, b: np.tanh(A @ x + a + (B * r) @ h + b),
    source="torch.nn.GRU, the note on the original paper",
    batch=[r"x_t", r"r_t", r"h_{(t-1)}"],
)

case(
    "torch-hardshrink",
    r"""\text{HardShrink}(x) = \begin{cases} x, & \text{ if } x > \lambda \\ x, & \text{ if } x < -\lambda \\ 0, & \text{ otherwise } \end{cases}""",
    inputs={r"x": normal(3, 7), r"\lambda": unit()},
    expect=lambda x, l: in_torch(F.hardshrink, x, l),
    source="torch.nn.Hardshrink",
    batch=[r"x"],
)

case(
    "torch-hardswish",
    r"\text{Hardswish}(x) = \begin{cases} 0 & \text{if~} x \le -3, \\ x & \text{if~} x \ge +3, \\ x \cdot (x + 3) /6 & \text{otherwise} \end{cases}",
    inputs={"x": scaled(3, 4, 7)},
    expect=lambda x: in_torch(F.hardswish, x),
    batch=["x"],
    source="torch.nn.Hardswish",
)

case(
    "torch-hinge-embedding",
    r"l_n = \begin{cases} x_n, & \text{if}\; y_n = 1,\\ \max \{0, margin - x_n\}, & \text{if}\; y_n = -1, \end{cases}",
    inputs={"x": positive(7), "y": signs(7), "margin": const(1.3)},
    expect=lambda x, y, margin: in_torch(F.hinge_embedding_loss, x, y, margin, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.HingeEmbeddingLoss",
)

case(
    "torch-kl-div",
    r"L(y_{\text{pred}},\ y_{\text{true}}) = y_{\text{true}} \cdot \log \frac{y_{\text{true}}}{y_{\text{pred}}} = y_{\text{true}} \cdot (\log y_{\text{true}} - \log y_{\text{pred}})",
    inputs={r"y_{\text{pred}}": unit(), r"y_{\text{true}}": unit()},
    expect=lambda p, t: in_torch(F.kl_div, np.array(np.log(p)), np.array(t), reduction="none"),
    batch=[r"y_{\text{pred}}", r"y_{\text{true}}"],
    source="torch.nn.KLDivLoss; the pointwise term",
)

case(
    "torch-l1",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = \left| x_n - y_n \right|,",
    inputs={"x": normal(7), "y": normal(7)},
    expect=lambda x, y: in_torch(F.l1_loss, x, y, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.L1Loss",
)

case(
    "torch-lp-pool",
    r"f(X) = \sqrt[p]{\sum_{x \in X} x^{p}}",
    inputs={"X": positive(5), "p": const(3)},
    expect=lambda X, p: in_torch(F.lp_pool1d, X[None], p, len(X))[0, 0],
    batch=["X"],
    source="torch.nn.LPPool1d; one window",
)

case(
    "torch-lstm-cell",
    r"\begin{array}{ll} i = \sigma(W_{ii} x + b_{ii} + W_{hi} h + b_{hi}) \\ f = \sigma(W_{if} x + b_{if} + W_{hf} h + b_{hf}) \\ g = \tanh(W_{ig} x + b_{ig} + W_{hg} h + b_{hg}) \\ o = \sigma(W_{io} x + b_{io} + W_{ho} h + b_{ho}) \\ c' = f \odot c + i \odot g \\ h' = o \odot \tanh(c') \\ \end{array}",
    inputs={"x": normal(5), "h": normal(3), "c": normal(3), **gate_inputs("ifgo")},
    expect=lambda x, h, c, *weights: dict(
        zip(["h'", "c'"], run_recurrent(torch.nn.LSTMCell, x, [h, c], weights), strict=False)
    ),
    batch=["x", "h", "c"],
    source="torch.nn.LSTMCell",
)

case(
    "torch-leaky-relu",
    r"\text{LeakyReLU}(x) = \max(0, x) + \text{negative\_slope} * \min(0, x)",
    inputs={"x": normal(7), r"\text{negative\_slope}": unit()},
    expect=lambda x, slope: in_torch(F.leaky_relu, x, slope),
    batch=["x"],
    source="torch.nn.LeakyReLU",
)

case(
    "torch-logsigmoid",
    r"\text{LogSigmoid}(x) = \log\left(\frac{ 1 }{ 1 + \exp(-x)}\right)",
    inputs={"x": scaled(3, 7)},
    expect=lambda x: in_torch(F.logsigmoid, x),
    batch=["x"],
    source="torch.nn.LogSigmoid",
)

case(
    "torch-max-pool1d",
    r"out(N_i, C_j, k) = \max_{m=0, \ldots, \text{kernel\_size} - 1} input(N_i, C_j, stride \times k + m)",
    inputs={"input": normal(2, 5, 14), r"\text{kernel\_size}": const(4), "stride": const(3)},
    expect=lambda x, size, stride: in_torch(F.max_pool1d, x, size, stride),
    source="torch.nn.MaxPool1d",
)

case(
    "torch-max-pool3d",
    r"""\begin{aligned} \text{out}(N_i, C_j, d, h, w) ={} & \max_{k=0, \ldots, kD-1} \max_{m=0, \ldots, kH-1} \max_{n=0, \ldots, kW-1} \\ & \text{input}(N_i, C_j, \text{stride[0]} \times d + k, \text{stride[1]} \times h + m, \text{stride[2]} \times w + n) \end{aligned}""",
    inputs={
        r"\text{input}": normal(2, 3, 5, 9, 11),
        r"kD": const(2),
        r"kH": const(3),
        r"kW": const(4),
        r"\text{stride[0]}": const(1),
        r"\text{stride[1]}": const(2),
        r"\text{stride[2]}": const(3),
    },
    expect=lambda x, a, b, c, s, t, u: in_torch(F.max_pool3d, x, (a, b, c), (s, t, u)),
    source="torch.nn.MaxPool3d",
)

case(
    "torch-mish",
    r"\text{Mish}(x) = x * \text{Tanh}(\text{Softplus}(x))",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(F.mish, x),
    batch=["x"],
    source="torch.nn.Mish",
)

case(
    "torch-multi-margin",
    r"""\text{loss}(x, y) = \frac{\sum_i \max(0, \text{margin} - x[y] + x[i])^p}{\text{x.size}(0)} \\ \text{where } i \neq y""",
    inputs={r"x": normal(5), r"y": integers(5), r"\text{margin}": positive(), r"p": const(2)},
    expect=lambda x, y, m, p: in_torch(F.multi_margin_loss, x[None], np.array([y]), p=p, margin=m),
    source="torch.nn.MultiMarginLoss; the text's condition on i appended",
    batch=[r"x", r"y"],
)

case(
    "torch-nll-mean",
    r"""\ell(x, y) = \sum_{n=1}^N \frac{1}{\sum_{n=1}^N w_{y_n}} l_n""",
    inputs={r"l": positive(7), r"y": integers(4, 7), r"w": positive(4)},
    expect=lambda l, y, w: in_torch(F.nll_loss, -np.outer(l / w[y], np.ones(4)), y, w),
    source="torch.nn.NLLLoss; the 'mean' branch alone",
)

case(
    "torch-prelu",
    r"""\text{PReLU}(x) = \max(0,x) + a * \min(0,x)""",
    inputs={r"x": normal(7), r"a": unit()},
    expect=lambda x, a: in_torch(F.prelu, x, np.array([a])),
    source="torch.nn.PReLU",
    batch=[r"x"],
)

case(
    "torch-poisson-nll",
    r"\text{loss}(\text{input}, \text{target}) = \text{input} - \text{target} * \log(\text{input}) + \log(\text{target!})",
    inputs={r"\text{input}": positive(7), r"\text{target}": integers(5, 7)},
    expect=lambda rate, k: -scipy.stats.poisson.logpmf(k, rate),
    batch=[r"\text{input}", r"\text{target}"],
    source="torch.nn.PoissonNLLLoss (excerpt); scipy is the reference, since torch approximates the factorial",
)

case(
    "torch-rms-norm",
    r"y_i = \frac{x_i}{\mathrm{RMS}(x)} * \gamma_i, \quad \text{where} \quad \text{RMS}(x) = \sqrt{\epsilon + \frac{1}{n} \sum_{i=1}^{n} x_i^2}",
    inputs={"x": normal(7), r"\gamma": normal(7), r"\epsilon": const(0.1)},
    expect=lambda x, g, eps: in_torch(F.rms_norm, x, x.shape, g, eps),
    batch=["x"],
    source="torch.nn.RMSNorm",
)

case(
    "torch-rnn",
    r"h_t = \tanh(x_t W_{ih}^T + b_{ih} + h_{t-1}W_{hh}^T + b_{hh})",
    inputs={"x_t": normal(5), "h_{t-1}": normal(3), **gate_inputs("h")},
    expect=lambda x, h, *weights: run_recurrent(torch.nn.RNN, x, [h], weights)[0],
    batch=["x_t", "h_{t-1}"],
    source="torch.nn.RNN",
)

case(
    "torch-relu6",
    r"""\text{ReLU6}(x) = \min(\max(0,x), 6)""",
    inputs={r"x": wide(3, 9)},
    expect=lambda x: in_torch(F.relu6, x),
    source="torch.nn.ReLU6",
    batch=[r"x"],
)

case(
    "torch-soft-margin",
    r"\text{loss}(x, y) = \sum_i \frac{\log(1 + \exp(-y[i]*x[i]))}{\text{x.nelement}()}",
    inputs={"x": normal(7), "y": signs(7)},
    expect=lambda x, y: in_torch(F.soft_margin_loss, x, y),
    batch=["x", "y"],
    source="torch.nn.SoftMarginLoss",
)

case(
    "torch-softmin",
    r"\text{Softmin}(x_{i}) = \frac{\exp(-x_i)}{\sum_j \exp(-x_j)}",
    inputs={"x": normal(5)},
    expect=lambda x: in_torch(F.softmin, x, dim=-1),
    batch=["x"],
    source="torch.nn.Softmin",
)

case(
    "torch-softsign",
    r"""\text{SoftSign}(x) = \frac{x}{ 1 + |x|}""",
    inputs={r"x": normal(3, 5)},
    expect=lambda x: in_torch(F.softsign, x),
    source="torch.nn.Softsign",
    batch=[r"x"],
)

case(
    "torch-tanh",
    r"""\text{Tanh}(x) = \tanh(x) = \frac{\exp(x) - \exp(-x)} {\exp(x) + \exp(-x)}""",
    inputs={r"x": normal(3, 5)},
    expect=lambda x: in_torch(torch.tanh, x),
    source="torch.nn.Tanh",
    batch=[r"x"],
)

case(
    "torch-threshold",
    r"y = \begin{cases} x, &\text{ if } x > \text{threshold} \\ \text{value}, &\text{ otherwise } \end{cases}",
    inputs={"x": normal(3, 7), r"\text{threshold}": const(0.25), r"\text{value}": const(-3.0)},
    expect=lambda x, threshold, value: in_torch(F.threshold, x, threshold, value),
    batch=["x"],
    source="torch.nn.Threshold",
)

case(
    "torch-triplet",
    r"""L(a, p, n) = \max \{d(a_i, p_i) - d(a_i, n_i) + {\rm margin}, 0\} \\
d(x_i, y_i) = \left\lVert {\bf x}_i - {\bf y}_i \right\rVert_2""",
    inputs={r"a_i": normal(5), r"p_i": normal(5), r"n_i": normal(5), r"{\rm margin}": positive()},
    expect=lambda a, p, n, m: in_torch(F.triplet_margin_loss, a, p, n, margin=m, eps=0.0),
    source="torch.nn.TripletMarginLoss; 2 displays joined; one triplet; the norm's order is written as the default, 2",
    batch=[r"a_i", r"p_i", r"n_i"],
)

case(
    "torch-unfold-blocks",
    r"""L = \prod_d \left\lfloor\frac{\text{spatial\_size}[d] + 2 \times \text{padding}[d] %
    - \text{dilation}[d] \times (\text{kernel\_size}[d] - 1) - 1}{\text{stride}[d]} + 1\right\rfloor,""",
    inputs={
        r"\text{spatial\_size}": const(np.array([17, 23])),
        r"\text{padding}": const(np.array([1, 2])),
        r"\text{dilation}": const(np.array([2, 1])),
        r"\text{kernel\_size}": const(np.array([3, 5])),
        r"\text{stride}": const(np.array([3, 4])),
    },
    expect=lambda size, pad, dil, k, stride: np.prod((size + 2 * pad - (dil * (k - 1) + 1)) // stride + 1),
    source="torch.nn.Unfold",
)

case(
    "torch-gelu-tanh",
    r"\text{GELU}(x) = 0.5 * x * (1 + \text{Tanh}(\sqrt{2 / \pi} * (x + 0.044715 * x^3)))",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(F.gelu, x, approximate="tanh"),
    batch=["x"],
    source="torch.nn.functional.gelu",
)

case(
    "torch-hardsigmoid",
    r"""\text{Hardsigmoid}(x) = \begin{cases} 0 & \text{if~} x \le -3, \\ 1 & \text{if~} x \ge +3, \\ x / 6 + 1 / 2 & \text{otherwise} \end{cases}""",
    inputs={r"x": wide(3, 7)},
    expect=lambda x: in_torch(F.hardsigmoid, x),
    source="torch.nn.functional.hardsigmoid",
    batch=[r"x"],
)

case(
    "torch-normalize",
    r"v = \frac{v}{\max(\lVert v \rVert_p, \epsilon)}.",
    inputs={"v": normal(5), "p": const(3), r"\epsilon": const(1.5)},
    expect=lambda v, p, eps: in_torch(F.normalize, v, p=p, dim=-1, eps=eps),
    batch=["v"],
    source="torch.nn.functional.normalize",
)

case(
    "torch-xavier",
    r"""a = \text{gain} \times \sqrt{\frac{6}{\text{fan\_in} + \text{fan\_out}}}""",
    inputs={r"\text{gain}": positive(), r"\text{fan\_in}": const(5), r"\text{fan\_out}": const(7)},
    expect=lambda g, a, b: g * (6 / (a + b)) ** 0.5,
    source="torch.nn.init.xavier_uniform_",
)

case(
    "torch-spectral-vector",
    r"""\mathbf{x}_{SN} = \dfrac{\mathbf{x}}{\|\mathbf{x}\|_2}""",
    inputs={r"\mathbf{x}": normal(5)},
    expect=lambda x: in_torch(F.normalize, x, dim=0),
    source="torch.nn.utils.parametrizations.spectral_norm",
    batch=[r"\mathbf{x}"],
)

case(
    "torch-adagrad",
    r"\begin{aligned} &\hspace{5mm} \tilde{\gamma} \leftarrow \gamma / (1 +(t-1) \eta) \\ &\hspace{5mm}state\_sum_t \leftarrow state\_sum_{t-1} + g^2_t \\ &\hspace{5mm}\theta_t \leftarrow \theta_{t-1}- \tilde{\gamma} \frac{g_t}{\sqrt{state\_sum_t}+\epsilon} \end{aligned}",
    inputs={
        r"\theta_{t-1}": normal(5),
        "g_t": normal(5),
        r"state\_sum_{t-1}": positive(5),
        r"\gamma": unit(),
        r"\eta": unit(),
        r"\epsilon": const(0.1),
        "t": const(4),
    },
    expect=lambda theta, g, s, lr, decay, eps, t: run_optimiser(
        torch.optim.Adagrad,
        theta,
        g,
        {"sum": s},
        {r"state\_sum_t": "sum", r"\theta_t": "param"},
        t,
        lr=lr,
        lr_decay=decay,
        eps=eps,
    ),
    batch=[r"\theta_{t-1}", "g_t", r"state\_sum_{t-1}"],
    source="torch.optim.Adagrad (excerpt)",
)

case(
    "torch-adamax",
    r"\begin{aligned} &\hspace{5mm}m_t \leftarrow \beta_1 m_{t-1} + (1 - \beta_1) g_t \\ &\hspace{5mm}u_t \leftarrow \mathrm{max}(\beta_2 u_{t-1}, |g_{t}|+\epsilon) \\ &\hspace{5mm}\theta_t \leftarrow \theta_{t-1} - \frac{\gamma m_t}{(1-\beta^t_1) u_t} \\ \end{aligned}",
    inputs={
        r"\theta_{t-1}": normal(5),
        "g_t": normal(5),
        "m_{t-1}": normal(5),
        "u_{t-1}": positive(5),
        r"\gamma": unit(),
        r"\beta_1": const(0.8),
        r"\beta_2": const(0.9),
        r"\epsilon": const(0.1),
        "t": const(3),
    },
    expect=lambda theta, g, m, u, lr, b1, b2, eps, t: run_optimiser(
        torch.optim.Adamax,
        theta,
        g,
        {"exp_avg": m, "exp_inf": u},
        {"m_t": "exp_avg", "u_t": "exp_inf", r"\theta_t": "param"},
        t,
        lr=lr,
        betas=(b1, b2),
        eps=eps,
    ),
    batch=[r"\theta_{t-1}", "g_t", "m_{t-1}", "u_{t-1}"],
    source="torch.optim.Adamax (excerpt)",
)

case(
    "torch-nadam-momentum",
    r"""\begin{aligned} &\hspace{5mm} \mu_t \leftarrow \beta_1 \big(1 - \frac{1}{2} 0.96^{t \psi} \big) \\ &\hspace{5mm} \mu_{t+1} \leftarrow \beta_1 \big(1 - \frac{1}{2} 0.96^{(t+1)\psi}\big)\\ &\hspace{5mm}m_t \leftarrow \beta_1 m_{t-1} + (1 - \beta_1) g_t \end{aligned}""",
    inputs={r"\beta_1": unit(), r"t": const(3), r"\psi": unit(), r"m_{t-1}": normal(5), r"g_t": normal(5)},
    expect=lambda b, t, p, m, g: {
        r"\mu_t": b - b / 2 * 0.96 ** (t * p),
        r"\mu_{t+1}": b - b / 2 * 0.96 ** (t * p + p),
        "m_t": g + b * (m - g),
    },
    source="torch.optim.NAdam (excerpt)",
)

case(
    "torch-radam",
    r"\begin{aligned} &\hspace{18mm} \rho_{\infty} \leftarrow 2/(1-\beta_2) -1 \\[-1.ex] &\hspace{6mm}m_t \leftarrow \beta_1 m_{t-1} + (1 - \beta_1) g_t \\ &\hspace{6mm}v_t \leftarrow \beta_2 v_{t-1} + (1-\beta_2) g^2_t \\ &\hspace{6mm}\widehat{m_t} \leftarrow m_t/\big(1-\beta_1^t \big) \\ &\hspace{6mm}\rho_t \leftarrow \rho_{\infty} - 2 t \beta^t_2 /\big(1-\beta_2^t \big) \\[0.1.ex] &\hspace{12mm} l_t \leftarrow \frac{\sqrt{ (1-\beta^t_2) }}{ \sqrt{v_t} +\epsilon } \\ &\hspace{12mm} r_t \leftarrow \sqrt{\frac{(\rho_t-4)(\rho_t-2)\rho_{\infty}}{(\rho_{\infty}-4)(\rho_{\infty}-2) \rho_t}} \\ &\hspace{12mm}\theta_t \leftarrow \theta_t - \gamma \widehat{m_t} r_t l_t \\ \end{aligned}",
    inputs={
        r"\theta_t": normal(5),
        "g_t": normal(5),
        "m_{t-1}": normal(5),
        "v_{t-1}": positive(5),
        r"\gamma": unit(),
        r"\beta_1": const(0.8),
        r"\beta_2": const(0.9),
        r"\epsilon": const(0.1),
        "t": const(12),
    },
    expect=rectified_adam,
    batch=[r"\theta_t", "g_t", "m_{t-1}", "v_{t-1}"],
    source="torch.optim.RAdam (excerpt); the rectified branch",
)

case(
    "torch-rmsprop-centred",
    r"\begin{aligned} &\hspace{5mm}v_t \leftarrow \alpha v_{t-1} + (1 - \alpha) g^2_t \hspace{8mm} \\ &\hspace{5mm} \tilde{v_t} \leftarrow v_t \\ &\hspace{10mm} g^{ave}_t \leftarrow g^{ave}_{t-1} \alpha + (1-\alpha) g_t \\ &\hspace{10mm} \tilde{v_t} \leftarrow \tilde{v_t} - \big(g^{ave}_{t} \big)^2 \\ &\hspace{10mm}\theta_t \leftarrow \theta_{t-1} - \gamma g_t/ \big(\sqrt{\tilde{v_t}} + \epsilon \big) \hspace{3mm} \\ \end{aligned}",
    inputs={
        r"\theta_{t-1}": normal(5),
        "g_t": normal(5),
        "v_{t-1}": positive(5),
        "g^{ave}_{t-1}": scaled(0.15, 5),
        r"\gamma": unit(),
        r"\alpha": unit(),
        r"\epsilon": const(0.1),
    },
    expect=lambda theta, g, v, ave, lr, alpha, eps: run_optimiser(
        torch.optim.RMSprop,
        theta,
        g,
        {"square_avg": v, "grad_avg": ave},
        {"v_t": "square_avg", "g^{ave}_t": "grad_avg", r"\theta_t": "param"},
        lr=lr,
        alpha=alpha,
        eps=eps,
        centered=True,
    ),
    batch=[r"\theta_{t-1}", "g_t", "v_{t-1}", "g^{ave}_{t-1}"],
    source="torch.optim.RMSprop (excerpt)",
)

case(
    "torch-sgd-momentum",
    r"\begin{aligned} v_{t+1} & = \mu * v_{t} + g_{t+1}, \\ p_{t+1} & = p_{t} - \text{lr} * v_{t+1}, \end{aligned}",
    inputs={
        "p_{t}": normal(5),
        "g_{t+1}": normal(5),
        "v_{t}": normal(5),
        r"\mu": unit(),
        r"\text{lr}": unit(),
    },
    expect=lambda p, g, v, mu, lr: run_optimiser(
        torch.optim.SGD,
        p,
        g,
        {"momentum_buffer": v},
        {"v_{t+1}": "momentum_buffer", "p_{t+1}": "param"},
        lr=lr,
        momentum=mu,
    ),
    batch=["p_{t}", "g_{t+1}", "v_{t}"],
    source="torch.optim.SGD",
)

case(
    "torch-sutskever-momentum",
    r"""\begin{aligned} v_{t+1} & = \mu * v_{t} + \text{lr} * g_{t+1}, \\ p_{t+1} & = p_{t} - v_{t+1}. \end{aligned}""",
    inputs={
        r"v_{t}": normal(5),
        r"g_{t+1}": normal(5),
        r"p_{t}": normal(5),
        r"\mu": unit(),
        r"\text{lr}": unit(),
    },
    expect=lambda v, g, p, m, l: {"v_{t+1}": m * v + l * g, "p_{t+1}": p - m * v - l * g},
    source="torch.optim.SGD, the note on Sutskever et al.",
    batch=[r"v_{t}", r"g_{t+1}", r"p_{t}"],
)

case(
    "torch-cosine-recursive",
    r"""\eta_{t+1} = \eta_{\min} + (\eta_t - \eta_{\min}) \cdot \frac{1 + \cos\left(\frac{(T_{cur}+1) \pi}{T_{max}}\right)} {1 + \cos\left(\frac{T_{cur} \pi}{T_{max}}\right)}""",
    inputs={r"\eta_t": positive(), r"\eta_{\min}": const(0.1), r"T_{cur}": const(3), r"T_{max}": const(10)},
    expect=lambda e, lo, t, T: (
        lo + (e - lo) * (np.cos((t + 1) * np.pi / 2 / T) / np.cos(t * np.pi / 2 / T)) ** 2
    ),
    source="torch.optim.lr_scheduler.CosineAnnealingLR",
)

case(
    "torch-warm-restarts",
    r"""\eta_t = \eta_{min} + \frac{1}{2}(\eta_{max} - \eta_{min})\left(1 + \cos\left(\frac{T_{cur}}{T_{i}}\pi\right)\right)""",
    inputs={r"\eta_{min}": const(0.1), r"\eta_{max}": positive(), r"T_{cur}": const(3), r"T_{i}": const(10)},
    expect=lambda lo, hi, t, T: lo + (hi - lo) * np.cos(np.pi * t / T / 2) ** 2,
    source="torch.optim.lr_scheduler.CosineAnnealingWarmRestarts",
)

case(
    "torch-polynomial-lr",
    r"\texttt{base\_lr} \cdot \left(1 - \frac{\texttt{last\_epoch}} {\texttt{total\_iters}} \right)^\texttt{power}",
    inputs={
        r"\texttt{base\_lr}": unit(),
        r"\texttt{last\_epoch}": const(3),
        r"\texttt{total\_iters}": const(8),
        r"\texttt{power}": const(1.5),
    },
    expect=polynomial_rate,
    source="torch.optim.lr_scheduler.PolynomialLR.get_lr",
)

case(
    "torch-ema",
    r"W_{t+1}^{\text{EMA}} = \text{decay} \times W_t^{\text{EMA}} + (1 - \text{decay}) \times W_{t+1}^{\text{model}}",
    inputs={
        r"W_t^{\text{EMA}}": normal(3, 5),
        r"W_{t+1}^{\text{model}}": normal(3, 5),
        r"\text{decay}": unit(),
    },
    expect=lambda average, model, decay: in_torch(moving_average, average, model, decay),
    source="torch.optim.swa_utils.get_ema_multi_avg_fn",
)

case(
    "torch-blackman",
    r"w_n = 0.42 - 0.5 \cos \left( \frac{2 \pi n}{M - 1} \right) + 0.08 \cos \left( \frac{4 \pi n}{M - 1} \right)",
    inputs={"M": const(9), "n": const(np.arange(9.0))},
    expect=lambda M, n: torch.signal.windows.blackman(M, dtype=torch.float64).numpy()[np.int64(n)],
    source="torch.signal.windows.blackman; n is given as the array of positions",
)

case(
    "torch-general-cosine",
    r"""w_n = \sum^{M-1}_{i=0} (-1)^i a_i \cos{ \left( \frac{2 \pi i n}{M - 1}\right)}""",
    inputs={r"a": normal(7), r"M": const(7), r"n": const(np.arange(7))},
    expect=lambda a, M, n: torch.signal.windows.general_cosine(M, a=a.tolist(), dtype=torch.float64).numpy(),
    source="torch.signal.windows.general_cosine; a has M coefficients, as the sum is written",
)

case(
    "torch-logit",
    r"""\begin{align} y_{i} &= \ln(\frac{z_{i}}{1 - z_{i}}) \\ z_{i} &= \begin{cases} \text{eps} & \text{if } x_{i} < \text{eps} \\ x_{i} & \text{if } \text{eps} \leq x_{i} \leq 1 - \text{eps} \\ 1 - \text{eps} & \text{if } x_{i} > 1 - \text{eps} \end{cases} \end{align}""",
    inputs={r"x": unit(9), r"\text{eps}": const(0.25)},
    expect=lambda x, e: in_torch(torch.special.logit, x, eps=e),
    source="torch.special.logit; the branch for eps=None cut",
    batch=[r"x"],
)

case(
    "torch-multigammaln",
    r"""\log(\Gamma_{p}(a)) = C + \displaystyle \sum_{i=1}^{p} \log\left(\Gamma\left(a - \frac{i - 1}{2}\right)\right)""",
    inputs={r"a": lambda rng: rng.uniform(2, 5), r"p": const(3), r"C": const(1.5 * np.log(np.pi))},
    expect=lambda a, p, C: C + special.gammaln(a - np.arange(p) / 2).sum(),
    source="torch.special.multigammaln; C is an input",
    batch=[r"a"],
)

case(
    "torch-sinc",
    r"\text{out}_{i} = \begin{cases} 1, & \text{if}\ \text{input}_{i}=0 \\ \sin(\pi \text{input}_{i}) / (\pi \text{input}_{i}), & \text{otherwise} \end{cases}",
    inputs={r"\text{input}": lambda rng: rng.normal(size=7) * [1, 0, 1, 1, 0, 1, 1]},
    expect=lambda x: in_torch(torch.sinc, x),
    batch=[r"\text{input}"],
    source="torch.special.sinc",
)

case(
    "torch-std",
    r"\sigma = \sqrt{\frac{1}{\max(0,~N - \delta N)}\sum_{i=0}^{N-1}(x_i-\bar{x})^2}",
    inputs={"x": normal(7), r"\delta N": const(2)},
    expect=lambda x, correction: in_torch(torch.std, x, correction=correction),
    batch=["x"],
    source="torch.std",
)

case(
    "torch-trapezoid-uniform",
    r"""\begin{aligned} \sum_{i = 1}^{n} \frac{\Delta x}{2} (y_i + y_{i-1}) \end{aligned}""",
    inputs={r"y": normal(7), r"\Delta x": positive()},
    expect=lambda y, d: in_torch(torch.trapezoid, y, dx=d),
    source="torch.trapezoid",
    batch=[r"y"],
)

case(
    "torch-var",
    r"""\sigma^2 = \frac{1}{\max(0,~N - \delta N)}\sum_{i=0}^{N-1}(x_i-\bar{x})^2""",
    inputs={r"x": normal(7), r"\delta N": const(2)},
    expect=lambda x, c: in_torch(torch.var, x, correction=c),
    source="torch.var",
    batch=[r"x"],
)

case(
    "torch-vdot",
    r"""\sum_{i=1}^n \overline{x_i}y_i.""",
    inputs={r"x": normal(5), r"y": normal(5)},
    expect=lambda x, y: in_torch(torch.vdot, x, y),
    source="torch.vdot; real inputs",
    batch=[r"x", r"y"],
)

case(
    "torch-where",
    r"""\text{out}_i = \begin{cases} \text{input}_i & \text{if } \text{condition}_i \\ \text{other}_i & \text{otherwise} \\ \end{cases}""",
    inputs={
        r"\text{input}": normal(5),
        r"\text{other}": normal(5),
        r"\text{condition}": const(NEIGHBOURS[2]),
    },
    expect=lambda a, b, c: in_torch(torch.where, c, a, b),
    source="torch.where",
    batch=[r"\text{input}", r"\text{other}"],
)
