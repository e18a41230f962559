"""Forty formulas from library documentation, papers and notes. References are model-written."""

import jax
import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references_01_06 import (
    NEIGHBOURS,
    bits,
    gradient,
    layer,
    leaky_relu,
    neighbours,
    run_optimiser,
    run_recurrent,
    sdpa,
    standardised,
    via_jax,
)
from numpy.linalg import norm
from scipy.spatial import distance
from scipy.special import expit, softmax


def gcn_norm(A):
    """D^{-1/2} (A + I) D^{-1/2}."""
    A = A + np.eye(len(A))
    return A / np.sqrt(np.outer(A.sum(1), A.sum(1)))


case(
    "torch-leaky-relu",
    r"\text{LeakyReLU}(x) = \max(0, x) + \text{negative\_slope} * \min(0, x)",
    inputs={"x": normal(7), r"\text{negative\_slope}": unit()},
    expect=lambda x, slope: in_torch(F.leaky_relu, x, slope),
    batch=["x"],
    source="torch.nn.LeakyReLU",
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
    "torch-std",
    r"\sigma = \sqrt{\frac{1}{\max(0,~N - \delta N)}\sum_{i=0}^{N-1}(x_i-\bar{x})^2}",
    inputs={"x": normal(7), r"\delta N": const(2)},
    expect=lambda x, correction: in_torch(torch.std, x, correction=correction),
    batch=["x"],
    source="torch.std",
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
    expect=lambda size, pad, dil, k, stride: F.unfold(
        torch.zeros(1, 1, *size), k.tolist(), dil.tolist(), pad.tolist(), stride.tolist()
    ).shape[-1],
    source="torch.nn.Unfold",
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
    "scipy-canberra",
    r"d(u,v) = \sum_i \frac{|u_i-v_i|} {|u_i|+|v_i|}.",
    inputs={"u": normal(7), "v": normal(7)},
    expect=lambda u, v: distance.canberra(u, v),
    batch=["u", "v"],
    source="scipy.spatial.distance.canberra",
)

case(
    "scipy-wishart",
    r"f(S) = \frac{|S|^{\frac{\nu - p - 1}{2}}}{2^{ \frac{\nu p}{2} } |\Sigma|^\frac{\nu}{2} \Gamma_p \left ( \frac{\nu}{2} \right )} \exp\left( -tr(\Sigma^{-1} S) / 2 \right)",
    inputs={
        "S": spd(2),
        r"\Sigma": spd(2),
        r"\nu": const(2.5),
        "p": const(2),
        r"\Gamma_p": function(lambda a: np.exp(scipy.special.multigammaln(a, 2))),
    },
    expect=lambda S, Sigma, nu, p, gamma: scipy.stats.wishart.pdf(S, nu, Sigma),
    batch=["S"],
    source="scipy.stats.wishart; the multivariate gamma function is an input",
)

case(
    "jax-glu",
    r"\mathrm{glu}(x) = x\left[\ldots, 0:\frac{n}{2}, \ldots\right] \cdot \mathrm{sigmoid} \left( x\left[\ldots, \frac{n}{2}:n, \ldots\right] \right)",
    inputs={"x": normal(8), "n": const(8)},
    expect=lambda x, n: via_jax(jax.nn.glu, x),
    batch=["x"],
    source="jax.nn.glu; Python slices",
)

case(
    "jax-toeplitz",
    r"A_{ij} = \begin{cases} c_{i - j} & i \ge j \\ r_{j - i} & i < j \end{cases}",
    inputs={"c": normal(5), "r": normal(4)},
    expect=lambda c, r: via_jax(jax.scipy.linalg.toeplitz, c, r),
    batch=["c", "r"],
    source="jax.scipy.linalg.toeplitz; one row per entry of c, one column per entry of r",
)


def gatv2(x, N, Ts, Tt, a, leaky):
    out = []
    for i in range(len(x)):
        messages = x[[i, *neighbours(N, i)]] @ Tt.T
        out.append(softmax(leaky(Ts @ x[i] + messages) @ a) @ messages)
    return np.stack(out)


case(
    "pyg-gatv2",
    r"""$$\mathbf{x}^{\prime}_i = \sum_{j \in \mathcal{N}(i) \cup \{ i \}} \alpha_{i,j}\mathbf{\Theta}_{t}\mathbf{x}_{j},$$
$$\alpha_{i,j} = \frac{ \exp\left(\mathbf{a}^{\top}\mathrm{LeakyReLU}\left( \mathbf{\Theta}_{s} \mathbf{x}_i + \mathbf{\Theta}_{t} \mathbf{x}_j \right)\right)} {\sum_{k \in \mathcal{N}(i) \cup \{ i \}} \exp\left(\mathbf{a}^{\top}\mathrm{LeakyReLU}\left( \mathbf{\Theta}_{s} \mathbf{x}_i + \mathbf{\Theta}_{t} \mathbf{x}_k \right)\right)}.$$""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}_{s}": normal(4, 3),
        r"\mathbf{\Theta}_{t}": normal(4, 3),
        r"\mathbf{a}": normal(4),
        r"\mathrm{LeakyReLU}": function(leaky_relu),
    },
    expect=gatv2,
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.GATv2Conv (joined)",
)

case(
    "pyg-sgconv",
    r"""\mathbf{X}^{\prime} = {\left(\mathbf{\hat{D}}^{-1/2} \mathbf{\hat{A}}
\mathbf{\hat{D}}^{-1/2} \right)}^K \mathbf{X} \mathbf{\Theta}, \\
\text{where } \mathbf{\hat{A}} = \mathbf{A} + \mathbf{I}, \hat{D}_{ii} = \sum_{j=0} \hat{A}_{ij}""",
    inputs={
        r"\mathbf{A}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\mathbf{\Theta}": normal(3, 4),
        "K": const(3),
    },
    expect=lambda A, X, Theta, K: np.linalg.matrix_power(gcn_norm(A), K) @ X @ Theta,
    batch=[r"\mathbf{X}"],
    source="torch_geometric.nn.SGConv; the document's inline definitions appended",
)


def tweedie(mu, y, p):
    """The unit deviance, from its definition as an integral."""
    nodes, weights = np.polynomial.legendre.leggauss(40)
    t = (mu + y) / 2 + np.outer(nodes, (y - mu) / 2)
    return (y - mu) * (weights @ ((y - t) / t**p))


case(
    "torchmetrics-tweedie",
    r"deviance\_score(\hat{y},y) = \begin{cases} (\hat{y} - y)^2, & \text{for }p=0\\ 2 * (y * log(\frac{y}{\hat{y}}) + \hat{y} - y), & \text{for }p=1\\ 2 * (log(\frac{\hat{y}}{y}) + \frac{y}{\hat{y}} - 1), & \text{for }p=2\\ 2 * (\frac{(max(y,0))^{2 - p}}{(1 - p)(2 - p)} - \frac{y(\hat{y})^{1 - p}}{1 - p} + \frac{( \hat{y})^{2 - p}}{2 - p}), & \text{otherwise} \end{cases}",
    inputs={
        r"\hat{y}": positive(5),
        "y": positive(5),
        "p": lambda rng: float(rng.choice([1.0, 1.5, 2.0, 3.0])),
    },
    expect=tweedie,
    batch=[r"\hat{y}", "y"],
    source="torchmetrics.TweedieDevianceScore; before the mean",
)


def haversine(lat1, lon1, lat2, lon2):
    return np.arccos(np.sin(lat1) * np.sin(lat2) + np.cos(lat1) * np.cos(lat2) * np.cos(lon1 - lon2))


case(
    "sklearn-haversine",
    r"D(x, y) = 2\arcsin[\sqrt{\sin^2((x_{lat} - y_{lat}) / 2) + \cos(x_{lat})\cos(y_{lat})\ sin^2((x_{lon} - y_{lon}) / 2)}]",
    inputs={"x_{lat}": unit(), "x_{lon}": normal(), "y_{lat}": unit(), "y_{lon}": normal()},
    expect=haversine,
    batch=["x_{lat}", "x_{lon}", "y_{lat}", "y_{lon}"],
    source="sklearn.metrics.pairwise.haversine_distances",
)

case(
    "optax-softmax-cross-entropy",
    r"\sigma_i = - \sum_j y_{i j} \log\left(\frac{\exp(x_{i j})}{\sum_k \exp(x_{i k})}\right) \,.",
    inputs={"x": normal(7, 4), "y": simplex(7, 4)},
    expect=lambda x, y: in_torch(F.cross_entropy, x, y, reduction="none"),
    batch=["x", "y"],
    source="optax.softmax_cross_entropy",
)

QUATERNION = np.array([1.0, -2.0, 4.0, 10.0]) / 11

case(
    "kornia-quaternion-matrix",
    r"\begin{bmatrix} 1-2y^2-2z^2 & 2xy-2zw & 2xz+2yw \\ 2xy+2zw & 1-2x^2-2z^2 & 2yz-2xw \\ 2xz-2yw & 2yz+2xw & 1-2x^2-2y^2\end{bmatrix}",
    inputs={
        "x": const(QUATERNION[0]),
        "y": const(QUATERNION[1]),
        "z": const(QUATERNION[2]),
        "w": const(QUATERNION[3]),
    },
    expect=lambda *q: scipy.spatial.transform.Rotation.from_quat(q).as_matrix(),
    batch=["x", "y", "z", "w"],
    source="kornia.geometry.liegroup.So3.matrix",
)

case(
    "cs231n-multilabel-logistic",
    r"$$ L_i = -\sum_j y_{ij} \log(\sigma(f_j)) + (1 - y_{ij}) \log(1 - \sigma(f_j)) $$",
    inputs={"y": bits(5, 4), "f": normal(4)},
    expect=lambda y, f: in_torch(
        F.binary_cross_entropy_with_logits, np.tile(f, (5, 1)), y, reduction="none"
    ).sum(1),
    batch=["y", "f"],
    source="cs231n/neural-networks-2.md; the unbracketed sum covers both terms",
)


def minibatch_step(w, b, x, y, lr):
    gw, _gb = gradient(lambda w, b: F.mse_loss(torch.tensor(x) @ w + b, torch.tensor(y)) / 2, w, b)
    return w - lr * gw


case(
    "d2l-minibatch-update",
    r"\begin{aligned} \mathbf{w} & \leftarrow \mathbf{w} - \frac{\eta}{|\mathcal{B}|} \sum_{i \in \mathcal{B}_t} \partial_{\mathbf{w}} l^{(i)}(\mathbf{w}, b) && = \mathbf{w} - \frac{\eta}{|\mathcal{B}|} \sum_{i \in \mathcal{B}_t} \mathbf{x}^{(i)} \left(\mathbf{w}^\top \mathbf{x}^{(i)} + b - y^{(i)}\right)\\ \end{aligned}",
    inputs={
        r"\mathbf{w}": normal(3),
        "b": normal(),
        r"\mathbf{x}": normal(7, 3),
        "y": normal(7),
        r"\eta": unit(),
    },
    expect=minibatch_step,
    source="d2l-en/linear-regression.md; part of a display; B and B_t are the minibatch",
)

case(
    "ddpm-predicted-x0",
    r"""\newcommand{\bx}{\mathbf{x}}
\newcommand{\bepsilon}{{\boldsymbol{\epsilon}}}
\begin{align} \bx_0 \approx \hat\bx_0 = \left( \bx_t - \sqrt{1-\bar\alpha_t}\bepsilon_\theta(\bx_t) \right) / \sqrt{\bar\alpha_t} \end{align}""",
    inputs={r"\bx_t": normal(5), r"\bar\alpha_t": unit(), r"\bepsilon_\theta": function(layer(5, 5))},
    expect=lambda x, bar, net: x / np.sqrt(bar) - np.sqrt(1 / bar - 1) * net(x),
    batch=[r"\bx_t"],
    source="ddpm/main.tex",
)

case(
    "gcn-node-rule",
    r"\begin{equation} h^{(l+1)}_i = \sigma \left( \sum_{j\in\mathcal{N}_i} \frac{1}{c_{ij}}h^{(l)}_jW^{(l)} \right) \, , \label{eq:diff-model} \end{equation}",
    inputs={
        "h^{(l)}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        "c": positive(5, 5),
        "W^{(l)}": normal(3, 4),
    },
    expect=lambda h, N, c, W: expit((N / c) @ h @ W),
    batch=["h^{(l)}"],
    source="gcn/main.tex; sigma is taken as the logistic function",
)


def ln_lstm(h, x, c, Wh, Wx, b, alpha, beta):
    f, i, o, g = np.split(Wh @ h + Wx @ x + b, 4)
    c = expit(f) * c + expit(i) * np.tanh(g)
    return {
        r"{\bf c}_t": c,
        r"{\bf h}_t": expit(o) * np.tanh(in_torch(F.layer_norm, c, c.shape, alpha, beta, 0.0)),
    }


case(
    "layernorm-lstm",
    r"""\begin{eqnarray} LN({\bf z} ; \bm{\alpha}, \bm{\beta}) = \frac{({\bf z} - \mu)}{\sigma} \odot \bm{\alpha} + \bm{\beta}, \\ \mu = \frac{1}{D}\sum_{i=1}^D z_i, \quad \sigma = \sqrt{\frac{1}{D}\sum_{i=1}^D (z_i-\mu)^2}, \end{eqnarray}
\begin{eqnarray} \begin{pmatrix}{\bf f}_t\\{\bf i}_t\\{\bf o}_t\\{\bf g}_t\end{pmatrix} &=& {\bf W}_h {\bf h}_{t-1} + {\bf W}_x {\bf x}_t + b \\ {\bf c}_t &=& \sigma({\bf f}_t) \odot {\bf c}_{t-1} + \sigma({\bf i}_t) \odot \text{tanh}({\bf g}_t) \\ {\bf h}_t &=& \sigma({\bf o}_t) \odot \text{tanh}(LN({\bf c}_t; \bm{\alpha}, \bm{\beta})) \end{eqnarray}""",
    inputs={
        r"{\bf h}_{t-1}": normal(5),
        r"{\bf x}_t": normal(3),
        r"{\bf c}_{t-1}": normal(5),
        r"{\bf W}_h": normal(20, 5),
        r"{\bf W}_x": normal(20, 3),
        "b": normal(20),
        r"\bm{\alpha}": normal(5),
        r"\bm{\beta}": normal(5),
    },
    expect=ln_lstm,
    batch=[r"{\bf h}_{t-1}", r"{\bf x}_t", r"{\bf c}_{t-1}"],
    source="layernorm/ln_paper_arxiv.tex; 2 displays joined; sigma is the deviation when bare and the logistic function when called",
)

case(
    "mamba-zero-order-hold",
    r"""\newcommand{\dt}{\Delta}
\newcommand{\dA}{\overline{\bm{A}}}
\newcommand{\dB}{\overline{\bm{B}}}
\begin{equation} \label{eq:zoh} \dA = \exp(\dt \bm{A}) \qquad \dB = (\dt \bm{A})^{-1} (\exp(\dt \bm{A}) - \bm{I}) \cdot \dt \bm{B} \end{equation}""",
    inputs={r"\dt": unit(), r"\bm{A}": lambda rng: -spd(4)(rng), r"\bm{B}": normal(4, 3)},
    expect=lambda dt, A, B: dict(
        zip(
            [r"\dA", r"\dB"],
            scipy.signal.cont2discrete((A, B, np.eye(4), np.zeros((4, 3))), dt, "zoh"),
            strict=False,
        )
    ),
    source="mamba/src/background.tex; macros from main.tex; exp is the matrix exponential",
)

case(
    "rope-linear-attention",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\v{{\boldsymbol v}}
\begin{equation} \operatorname{Attention}(\mathbf{Q},\mathbf{K},\mathbf{V})_m=\frac{\sum_{n=1}^{N}\operatorname{sim}(\q_m,\k_n)\v_n}{\sum_{n=1}^{N}\operatorname{sim}(\q_m, \k_n)}. \label{fn:atten-full} \end{equation}""",
    inputs={
        r"\q": normal(5, 4),
        r"\k": normal(7, 4),
        r"\v": normal(7, 3),
        r"\operatorname{sim}": function(lambda q, k: np.exp((q * k).sum(-1) / 2)),
    },
    expect=lambda q, k, v, sim: sdpa(q, k, v),
    batch=[r"\q", r"\k", r"\v"],
    source="rope/roformer_arxiv.tex",
)

case(
    "vit-patch-embedding",
    r"""\newcommand{\mbf}[1]{\mathbf{#1}}
\begin{align} \mbf{z}_0 &= [ \mbf{x}_\text{class}; \, \mbf{x}^1_p \mbf{E}; \, \mbf{x}^2_p \mbf{E}; \cdots; \, \mbf{x}^{N}_p \mbf{E} ] + \mbf{E}_{pos}, && \mbf{E} \in \mathbb{R}^{(P^2 \cdot C) \times D},\, \mbf{E}_{pos} \in \mathbb{R}^{(N + 1) \times D} \label{eq:embedding} \end{align}""",
    inputs={
        r"\mbf{x}_\text{class}": normal(3),
        r"\mbf{x}_p": normal(4, 8),
        r"\mbf{E}": normal(8, 3),
        r"\mbf{E}_{pos}": normal(5, 3),
    },
    expect=lambda cls, x, E, pos: np.vstack([cls, x @ E]) + pos,
    batch=[r"\mbf{x}_p"],
    source="vit/03_method.tex; part of a display",
)

case(
    "focal-star",
    r"""\def\pt{p_\textrm{t}}
\def\xt{x_\textrm{t}}
\def\FQ{\textrm{FL}^*}
\begin{gather} \pt^* = \sigma(\gamma \xt+\beta),\\ \FQ = -\log(\pt^*)/\gamma. \end{gather}""",
    inputs={r"\xt": normal(7), r"\gamma": const(2.0), r"\beta": unit()},
    expect=lambda x, g, b: in_torch(F.softplus, -x - b / g, beta=g),
    batch=[r"\xt"],
    source="focal-loss/dense.tex",
)

case(
    "labml-flash-forward",
    r"\begin{align} S_{ij} &= \sigma Q_i K_j^T \\ L_i &= \sum_j e^{S_{ij}} \\ P_{ij} &= \frac{e^{S_{ij}}}{L_i} \\ O_i &= \sum_j P_{ij} V_j \\ &= \frac{1}{L_i} \sum_j e^{S_{ij}} V_j \end{align}",
    inputs={"Q": normal(5, 4), "K": normal(7, 4), "V": normal(7, 3), r"\sigma": unit()},
    expect=lambda Q, K, V, scale: {"O": sdpa(Q, K, V, scale=scale)},
    batch=["Q", "K", "V"],
    source="labml-nn 0.5.1 labml_nn/transformers/flash/__init__.py; sigma is the softmax scale, and Q_i, K_j are rows",
)

case(
    "labml-deepnorm",
    r"$$x_{l + 1} = \mathop{LN}\Big( \alpha x_l + \mathop{G}_l \big(x_l, \theta_l \big)\Big)$$",
    inputs={
        "x_l": normal(5),
        r"\theta_l": normal(5),
        r"\alpha": positive(),
        r"\mathop{LN}": function(standardised),
        r"\mathop{G}_l": function(lambda x, theta: np.tanh(x * theta)),
    },
    expect=lambda x, theta, a, ln, G: ln(a * x + G(x, theta)),
    batch=["x_l"],
    source="labml-nn 0.5.1 labml_nn/normalization/deep_norm/__init__.py; LN is an input because its epsilon and affine map are not in the formula",
)


def corrected_average(g, beta):
    m = 0
    for step in g:
        m = beta * m + (1 - beta) * step
    return m / (1 - beta ** len(g))


case(
    "labml-unrolled-momentum",
    r"\sigma(g_1, ..., g_t) &= \frac{(1 - \beta_1)\sum_{i=1}^t \beta_1^{t-i} g_i}{1 - \beta_1^t}",
    inputs={"g": normal(7), r"\beta_1": unit(), "t": const(7)},
    expect=lambda g, beta, t: corrected_average(g, beta),
    batch=["g"],
    source="labml-nn 0.5.1 labml_nn/optimizers/radam.py; part of a display; t is the length of g",
)

case(
    "mlcs-softmax-hessian",
    r"\vec{H}(\vec{W}) & =\sum\limits_{i=1}^N (\mathrm{diag}(\vec{\mu}_i)-\vec{\mu}_i\vec{\mu}_i^T) \otimes (\vec{x}_i\vec{x}_i^T)",
    inputs={r"\vec{\mu}": simplex(7, 4), r"\vec{x}": normal(7, 3)},
    expect=lambda mu, x: sum(
        np.kron(np.diag(m) - np.outer(m, m), np.outer(v, v)) for m, v in zip(mu, x, strict=False)
    ),
    batch=[r"\vec{\mu}", r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; part of a display",
)

case(
    "mlcs-two-class-lda",
    r"""\begin{align}
\vec{w}& =\vec{\beta}_1-\vec{\beta}_0=\vec{\Sigma}^{-1}(\vec{\mu}_1-\vec{\mu}_0) \\
\vec{x}_0& =\dfrac{1}{2}(\vec{\mu}_1+\vec{\mu}_0)-(\vec{\mu}_1-\vec{\mu}_0)\dfrac{\log(\pi_1/\pi_0)}{(\vec{\mu}_1-\vec{\mu}_0)^T\vec{\Sigma}^{-1}(\vec{\mu}_1-\vec{\mu}_0)}
\end{align}
\begin{equation}
p(y=1|\vec{x},\vec{\theta})=\text{sigm}(\vec{w}^T(\vec{x}-\vec{x}_0))
\end{equation}""",
    inputs={
        r"\vec{x}": normal(3),
        r"\vec{\mu}_0": normal(3),
        r"\vec{\mu}_1": normal(3),
        r"\vec{\Sigma}": spd(3),
        r"\pi_0": const(0.3),
        r"\pi_1": const(0.7),
        r"\text{sigm}": function(expit),
    },
    expect=lambda x, m0, m1, S, p0, p1, sigm: (
        1
        / (
            1
            + p0
            * scipy.stats.multivariate_normal.pdf(x, m0, S)
            / (p1 * scipy.stats.multivariate_normal.pdf(x, m1, S))
        )
    ),
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; 2 displays joined; the reference is Bayes' rule",
)

case(
    "d2l-skip-gram",
    r"$$q_{ij}=\frac{\exp(\mathbf{u}_j^\top \mathbf{v}_i)}{ \sum_{k \in \mathcal{V}} \text{exp}(\mathbf{u}_k^\top \mathbf{v}_i)},$$",
    inputs={r"\mathbf{u}": normal(7, 3), r"\mathbf{v}": normal(5, 3)},
    expect=lambda u, v: softmax(v @ u.T, axis=1),
    batch=[r"\mathbf{v}"],
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/glove.md",
)

case(
    "weng-spalm-gate",
    r"\begin{aligned} \mathbf{m}_t &= \sum_{i=1}^k \frac{\exp(\mathbf{y}_i^\top \mathbf{h}^R_t)}{\sum_{j=1}^k \exp(\mathbf{y}_j^\top \mathbf{h}^R_t)} \cdot \mathbf{y}_i \\ \mathbf{g}_t &= \sigma(\mathbf{w}_g^\top \mathbf{h}_t^R) \\ \mathbf{z}_t &= (1 - \mathbf{g}_t) \odot \mathbf{m}_t + \mathbf{g}_t \odot \mathbf{h}^R_t \\ \end{aligned}",
    inputs={r"\mathbf{y}": normal(5, 3), r"\mathbf{h}^R_t": normal(3), r"\mathbf{w}_g": normal(3)},
    expect=lambda y, h, w: expit(-w @ h) * (softmax(y @ h) @ y) + expit(w @ h) * h,
    batch=[r"\mathbf{y}", r"\mathbf{h}^R_t"],
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; part of a display; w_g is a vector, so the gate is one number",
)


def wkv(k, v, w, u):
    top, bottom, out = 0, 0, []
    for kt, vt in zip(k, v, strict=False):
        out.append((top + np.exp(u + kt) * vt) / (bottom + np.exp(u + kt)))
        top, bottom = np.exp(-w) * top + np.exp(kt) * vt, np.exp(-w) * bottom + np.exp(kt)
    return np.stack(out)


case(
    "rwkv-wkv",
    r"wkv_t = \frac{\sum_{i=1}^{t-1} e^{-(t-1-i)w + k_i} \odot v_i + e^{u + k_t} \odot v_t}{\sum_{i=1}^{t-1} e^{-(t-1-i)w + k_i} + e^{u + k_t}}",
    inputs={"k": normal(5, 3), "v": normal(5, 3), "w": positive(3), "u": normal(3)},
    expect=wkv,
    batch=["k", "v"],
    source="public notes on GitHub; RWKV eq. 16; t is a true index; the reference is the recurrent form",
)

case(
    "arcface-loss",
    r"$$\mathcal{L}_{\text{ArcFace}} = -\log \frac{e^{s \cos(\theta_{y_i} + m)}}{e^{s \cos(\theta_{y_i} + m)} + \sum_{j \ne y_i} e^{s \cos \theta_j}}$$",
    inputs={r"\theta": positive(5), "y_i": integers(5), "s": const(4.0), "m": const(0.5)},
    expect=lambda theta, y, s, m: in_torch(
        F.cross_entropy, s * np.cos(theta + m * np.eye(5)[y]), np.array(y)
    ),
    batch=[r"\theta", "y_i"],
    source="public notes on GitHub; one sample, whose label is y_i",
)

case(
    "lstm-circ",
    r"""\begin{equation}\begin{aligned} f_{t} & = \sigma \left( W_{f} x_{t} + U_{f} h_{t - 1} + b_{f} \right) \\
i_{t} & = \sigma \left( W_{i} x_{t} + U_{i} h_{t - 1} + b_{i} \right) \\
o_{t} & = \sigma \left( W_{o} x_{t} + U_{o} h_{t - 1} + b_{o} \right) \\
\hat{c}_t & = \tanh \left( W_{c} x_{t} + U_{c} h_{t - 1} + b_{c} \right)\\
c_{t} & = f_{t} \circ c_{t - 1} + i_{t} \circ \hat{c}_t  \\
h_{t} & = o_{t} \circ \tanh \left( c_{t} \right)\end{aligned}\label{eq:lstm}\end{equation}""",
    inputs={
        "x_t": normal(5),
        "h_{t-1}": normal(3),
        "c_{t-1}": normal(3),
        **{
            f"{name}_{gate}": draw
            for gate in "ifco"
            for name, draw in [("W", normal(3, 5)), ("b", normal(3)), ("U", normal(3, 3))]
        },
    },
    expect=lambda x, h, c, *w: dict(
        zip(
            ["h_t", "c_t"],
            run_recurrent(
                torch.nn.LSTMCell,
                x,
                [h, c],
                [p for k in range(0, 12, 3) for p in (*w[k : k + 3], np.zeros(3))],
            ),
            strict=False,
        )
    ),
    batch=["x_t", "h_{t-1}", "c_{t-1}"],
    source="public notes on GitHub",
)

case(
    "gram-style-loss",
    r"""$$G_{ij}^l = \sum_k F_{ik}^l F_{jk}^l$$
$$L_{style}^l = \frac{1}{4N_l^2 M_l^2} \sum_{i,j} (G_{ij}^l - A_{ij}^l)^2$$""",
    inputs={"F^l": normal(4, 7), "A^l": spd(4), "N_l": const(4), "M_l": const(7)},
    expect=lambda features, A, N, M: (norm(features @ features.T - A) / (2 * N * M)) ** 2,
    batch=["F^l"],
    source="public notes on GitHub; 2 displays joined; l is a label",
)

case(
    "spinningup-polyak",
    r"""\begin{align*}
    \psi_{\text{targ}} &\leftarrow \rho \psi_{\text{targ}} + (1-\rho) \psi
\end{align*}""",
    inputs={r"\psi_{\text{targ}}": normal(3, 5), r"\psi": normal(3, 5), r"\rho": unit()},
    expect=lambda target, online, rho: in_torch(torch.lerp, online, target, rho),
    source="openai/spinningup docs/algorithms/sac.rst",
)

case(
    "chamfer-distance",
    r"\frac{1}{|\mathcal{K}^{(r)}|} \sum_{\mathbf{x} \in \mathcal{K}^{(r)}} \min_{\mathbf{y} \in \hat{\mathcal{K}}} \| \mathbf{x} - \mathbf{y} \|_2^2 + \frac{1}{|\hat{\mathcal{K}}|} \sum_{\mathbf{y} \in \hat{\mathcal{K}}} \min_{\mathbf{x} \in \mathcal{K}^{(r)}} \| \mathbf{x} - \mathbf{y} \|_2^2,",
    inputs={r"\mathbf{x}": normal(5, 3), r"\mathbf{y}": normal(7, 3)},
    expect=lambda x, y: (d := distance.cdist(x, y, "sqeuclidean")).min(1).mean() + d.min(0).mean(),
    batch=[r"\mathbf{x}", r"\mathbf{y}"],
    source="public notes on GitHub; the right side alone; each bound variable is passed as its set's stack",
)


def rms_normed(x):
    return x / np.sqrt((x**2).mean(-1, keepdims=True))


case(
    "deepseek-mtp-merge",
    r"\begin{equation} \mathbf{h}_i^{\prime k} = M_k [\operatorname{RMSNorm}(\mathbf{h}_i^{k-1}) ; \operatorname{RMSNorm}(\operatorname{Emb}(t_{i+k}))], \end{equation}",
    inputs={
        r"\mathbf{h}_i^{k-1}": normal(4),
        "t_{i+k}": integers(9),
        "M_k": normal(4, 8),
        r"\operatorname{RMSNorm}": function(rms_normed),
        r"\operatorname{Emb}": function(lambda t: np.cos(np.asarray(t)[..., None] + 0.7 * np.arange(4))),
    },
    expect=lambda h, t, M, rms, emb: M[:, :4] @ rms(h) + M[:, 4:] @ rms(emb(t)),
    batch=[r"\mathbf{h}_i^{k-1}", "t_{i+k}"],
    source="deepseek-v3/main.tex; one token at one depth",
)
