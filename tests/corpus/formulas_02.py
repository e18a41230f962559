"""Forty formulas from library documentation, papers and notes. References are model-written."""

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
    gate_inputs,
    layer,
    leaky_relu,
    mix,
    neighbours,
    reward,
    run_optimiser,
    run_recurrent,
    scaled,
    sdpa,
    sqnorm,
)
from numpy.linalg import inv, norm
from scipy.spatial import distance
from scipy.special import expit, log_softmax, softmax


def denoiser(x, t):
    return np.tanh(x + 0.1 * np.asarray(t)[..., None])


case(
    "torch-hardswish",
    r"\text{Hardswish}(x) = \begin{cases} 0 & \text{if~} x \le -3, \\ x & \text{if~} x \ge +3, \\ x \cdot (x + 3) /6 & \text{otherwise} \end{cases}",
    inputs={"x": scaled(3, 4, 7)},
    expect=lambda x: in_torch(F.hardswish, x),
    batch=["x"],
    source="torch.nn.Hardswish",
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
    "torch-kl-div",
    r"L(y_{\text{pred}},\ y_{\text{true}}) = y_{\text{true}} \cdot \log \frac{y_{\text{true}}}{y_{\text{pred}}} = y_{\text{true}} \cdot (\log y_{\text{true}} - \log y_{\text{pred}})",
    inputs={r"y_{\text{pred}}": unit(), r"y_{\text{true}}": unit()},
    expect=lambda p, t: in_torch(F.kl_div, np.array(np.log(p)), np.array(t), reduction="none"),
    batch=[r"y_{\text{pred}}", r"y_{\text{true}}"],
    source="torch.nn.KLDivLoss; the pointwise term",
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
    "torch-gru",
    r"\begin{array}{ll} r_t = \sigma(W_{ir} x_t + b_{ir} + W_{hr} h_{(t-1)} + b_{hr}) \\ z_t = \sigma(W_{iz} x_t + b_{iz} + W_{hz} h_{(t-1)} + b_{hz}) \\ n_t = \tanh(W_{in} x_t + b_{in} + r_t \odot (W_{hn} h_{(t-1)}+ b_{hn})) \\ h_t = (1 - z_t) \odot n_t + z_t \odot h_{(t-1)} \end{array}",
    inputs={"x_t": normal(5), "h_{(t-1)}": normal(3), **gate_inputs("rzn")},
    expect=lambda x, h, *weights: run_recurrent(torch.nn.GRU, x, [h], weights)[0],
    batch=["x_t", "h_{(t-1)}"],
    source="torch.nn.GRU",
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
    "torch-cumprod",
    r"y_i = x_1 \times x_2\times x_3\times \dots \times x_i",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(torch.cumprod, x, -1),
    batch=["x"],
    source="torch.cumprod",
)

case(
    "scipy-pmean",
    r"\left( \frac{ \sum_{i=1}^n w_i a_i^p }{ \sum_{i=1}^n w_i } \right)^{ 1 / p } \, ,",
    inputs={"a": positive(5), "w": positive(5), "p": const(2.5)},
    expect=lambda a, w, p: scipy.stats.pmean(a, p, weights=w),
    batch=["a"],
    source="scipy.stats.pmean",
)

case(
    "scipy-yeojohnson",
    r"y = \begin{cases} \frac{(x + 1)^\lambda - 1}{\lambda}, &\text{for } x \geq 0, \lambda \neq 0 \\ \log(x + 1), &\text{for } x \geq 0, \lambda = 0 \\ -\frac{(-x + 1)^{2 - \lambda} - 1}{2 - \lambda}, &\text{for } x < 0, \lambda \neq 2 \\ -\log(-x + 1), &\text{for } x < 0, \lambda = 2 \end{cases}",
    inputs={"x": scaled(2, 7), r"\lambda": unit()},
    expect=lambda x, lam: scipy.stats.yeojohnson(x, lam),
    batch=["x"],
    source="scipy.stats.yeojohnson",
)

case(
    "jax-attention-bias",
    r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left( \frac{QK^T}{\sqrt{d}} + B \right) V",
    inputs={"Q": normal(5, 4), "K": normal(7, 4), "V": normal(7, 3), "B": normal(5, 7)},
    expect=lambda Q, K, V, B: sdpa(Q, K, V, attn_mask=B),
    batch=["Q", "K", "V"],
    source="jax.nn.dot_product_attention; torch is the reference, since jax takes the softmax in float32",
)

case(
    "pyg-sage",
    r"\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \mathbf{W}_2 \cdot \mathrm{mean}_{j \in \mathcal{N(i)}} \mathbf{x}_j",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
    },
    expect=lambda x, N, W1, W2: np.stack([W1 @ x[i] + W2 @ x[N[i]].mean(0) for i in range(len(x))]),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.SAGEConv",
)

case(
    "pyg-gcn2",
    r"\mathbf{X}^{\prime} = \left( (1 - \alpha) \mathbf{\hat{P}}\mathbf{X} + \alpha \mathbf{X^{(0)}}\right) \left( (1 - \beta) \mathbf{I} + \beta \mathbf{\Theta} \right)",
    inputs={
        r"\mathbf{\hat{P}}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\mathbf{X^{(0)}}": normal(5, 3),
        r"\mathbf{\Theta}": normal(3, 3),
        r"\alpha": unit(),
        r"\beta": unit(),
    },
    expect=lambda P, X, X0, Theta, a, b: (1 - b) * (H := (1 - a) * P @ X + a * X0) + b * H @ Theta,
    batch=[r"\mathbf{X}", r"\mathbf{X^{(0)}}"],
    source="torch_geometric.nn.GCN2Conv",
)

case(
    "torchmetrics-multiclass-hinge",
    r"\text{Hinge loss} = \max\left(0, 1 - \hat{y}_y + \max_{i \ne y} (\hat{y}_i)\right)",
    inputs={r"\hat{y}": simplex(5), "y": integers(5)},
    expect=lambda p, y: max(0.0, 1 - p[y] + np.delete(p, y).max()),
    batch=[r"\hat{y}", "y"],
    source="torchmetrics.classification.MulticlassHingeLoss",
)

case(
    "sklearn-elastic-net",
    r"\frac{1}{2 n_{\rm samples}} \cdot \|y - X w\|_2^2 + \alpha \cdot {\rm l1\_{ratio}} \cdot \|w\|_1 + 0.5 \cdot \alpha \cdot (1 - {\rm l1\_{ratio}}) \cdot \|w\|_2^2",
    inputs={
        "y": normal(7),
        "X": normal(7, 3),
        "w": normal(3),
        r"n_{\rm samples}": const(7),
        r"\alpha": unit(),
        r"{\rm l1\_{ratio}}": unit(),
    },
    expect=lambda y, X, w, n, a, r: (
        np.mean((y - X @ w) ** 2) / 2 + a * (r * abs(w).sum() + (1 - r) * (w @ w) / 2)
    ),
    batch=["y", "X"],
    source="sklearn.linear_model.ElasticNet",
)

case(
    "optax-cosine-decay",
    r"\begin{cases} \alpha I + (1 - \alpha) I \left[ \frac{1}{2} \left( 1+ \cos \left( \pi\,\frac{t}{T} \right) \right) \right] ^p & \text{, if } t \leq T \\ \alpha I & \text{, if } t > T \end{cases}",
    inputs={
        "t": const(np.array([0.0, 3.0, 7.0, 10.0, 14.0])),
        "T": const(10),
        "I": positive(),
        r"\alpha": unit(),
        "p": const(2.0),
    },
    expect=lambda t, T, start, a, p: (
        start * (a + (1 - a) * np.cos(np.pi * np.minimum(t, T) / (2 * T)) ** (2 * p))
    ),
    source="optax.cosine_decay_schedule; I is the initial value",
)

case(
    "kornia-aepe",
    r"\text{AEPE}=\frac{1}{hw}\sum_{i=1, j=1}^{h, w}\sqrt{(I_{i,j,1}-T_{i,j,1})^{2}+(I_{i,j,2}-T_{i,j,2})^{2}}",
    inputs={"I": normal(4, 5, 2), "T": normal(4, 5, 2)},
    expect=lambda I, T: norm(I - T, axis=-1).mean(),
    batch=["I", "T"],
    source="kornia.metrics.aepe",
)

case(
    "d2l-cross-entropy-chain",
    r"$$ \begin{aligned} l(\mathbf{y}, \hat{\mathbf{y}}) &= - \sum_{j=1}^q y_j \log \frac{\exp(o_j)}{\sum_{k=1}^q \exp(o_k)} \\ &= \sum_{j=1}^q y_j \log \sum_{k=1}^q \exp(o_k) - \sum_{j=1}^q y_j o_j \\ &= \log \sum_{k=1}^q \exp(o_k) - \sum_{j=1}^q y_j o_j. \end{aligned} $$",
    inputs={r"\mathbf{y}": simplex(5), "o": normal(5)},
    expect=lambda y, o: in_torch(F.cross_entropy, o, y),
    batch=[r"\mathbf{y}", "o"],
    source="d2l-en/softmax-regression.md",
)

case(
    "uva-attention",
    r"$$ \alpha_i = \frac{\exp\left(f_{attn}\left(\text{key}_i, \text{query}\right)\right)}{\sum_j \exp\left(f_{attn}\left(\text{key}_j, \text{query}\right)\right)}, \hspace{5mm} \text{out} = \sum_i \alpha_i \cdot \text{value}_i $$",
    inputs={
        r"\text{key}": normal(5, 4),
        r"\text{query}": normal(4),
        r"\text{value}": normal(5, 3),
        "f_{attn}": function(lambda k, q: (k * q).sum(-1)),
    },
    expect=lambda k, q, v, f: sdpa(q[None], k, v, scale=1.0)[0],
    batch=[r"\text{key}", r"\text{query}", r"\text{value}"],
    source="Transformers_and_MHAttention.ipynb",
)

case(
    "ddpm-mean",
    r"""\newcommand{\bx}{\mathbf{x}}
\newcommand{\bepsilon}{{\boldsymbol{\epsilon}}}
\newcommand{\bmu}{{\boldsymbol{\mu}}}
\begin{align} \bmu_\theta(\bx_t, t) = \tilde\bmu_t\!\left(\bx_t, \frac{1}{\sqrt{\bar\alpha_t}} (\bx_t - \sqrt{1-\bar\alpha_t}\bepsilon_\theta(\bx_t)) \right) = \frac{1}{\sqrt{\alpha_t}}\left( \bx_t - \frac{\beta_t}{\sqrt{1-\bar\alpha_t}} \bepsilon_\theta(\bx_t, t) \right) \label{eq:mu_func_approx_langevin} \end{align}""",
    inputs={
        r"\bx_t": normal(5),
        "t": const(4),
        r"\alpha_t": unit(),
        r"\beta_t": unit(),
        r"\bar\alpha_t": unit(),
        r"\bepsilon_\theta": function(denoiser),
    },
    expect=lambda x, t, a, b, bar, net: (x - b * net(x, t) / np.sqrt(1 - bar)) / np.sqrt(a),
    batch=[r"\bx_t"],
    source="ddpm/main.tex; only the last member of the chain is computable from the inputs",
)


def balance_loss(s, K, alpha):
    experts, tokens = s.shape
    chosen = np.bincount(np.argsort(-s, axis=0)[:K].ravel(), minlength=experts)
    return alpha * (chosen * experts / (K * tokens)) @ (s / s.sum(0)).mean(1)


case(
    "deepseek-balance-loss",
    r"\begin{align} \mathcal{L}_{\mathrm{Bal}} & = \alpha \sum_{i=1}^{N_r}{f_i P_i}, \\ f_i = \frac{N_r}{K_r T} \sum_{t=1}^{T} \mathds{1} & \left( s_{i,t} \in \operatorname{Topk} ( \{ s_{j, t} | 1 \leq j \leq N_r \}, K_{r} ) \right), \\ s^{\prime}_{i,t} & = \frac{s_{i,t}}{\sum_{j=1}^{N_r} s_{j,t}}, \\ P_i & = \frac{1}{T} \sum_{t=1}^{T}{s^{\prime}_{i,t}}, \end{align}",
    inputs={"s": unit(5, 7), "K_r": const(2), r"\alpha": unit()},
    expect=balance_loss,
    batch=["s"],
    source="deepseek-v3/main.tex",
)


def gat_layer(h, N, W, a, leaky):
    g, out = h @ W.T, []
    for i in range(len(h)):
        js = neighbours(N, i)
        out.append(expit(softmax([leaky(a @ np.r_[g[i], g[j]]) for j in js]) @ g[js]))
    return np.stack(out)


case(
    "gat-layer",
    r"""\begin{equation} \alpha_{ij} = \frac{\exp\left(\text{LeakyReLU}\left(\vec{\bf a}^T[{\bf W}\vec{h}_i\|{\bf W}\vec{h}_j]\right)\right)}{\sum_{k\in\mathcal{N}_i} \exp\left(\text{LeakyReLU}\left(\vec{\bf a}^T[{\bf W}\vec{h}_i\|{\bf W}\vec{h}_k]\right)\right)} \end{equation}
\begin{equation}\label{eqnatt} \vec{h}'_i = \sigma\left(\sum_{j\in\mathcal{N}_i} \alpha_{ij} {\bf W}\vec{h}_j\right). \end{equation}""",
    inputs={
        r"\vec{h}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"{\bf W}": normal(4, 3),
        r"\vec{\bf a}": normal(8),
        r"\text{LeakyReLU}": function(leaky_relu),
    },
    expect=gat_layer,
    batch=[r"\vec{h}"],
    source="gat/iclr2018_conference.tex; 2 displays joined; sigma is taken as the logistic function",
)

case(
    "mamba-recurrence",
    r"""\newcommand{\C}{\bm{C}}
\newcommand{\dA}{\overline{\bm{A}}}
\newcommand{\dB}{\overline{\bm{B}}}
\begin{align} \label{eq:ssm:recurrence:1} h_{t} &= \dA h_{t-1} + \dB x_t \\ \label{eq:ssm:recurrence:2} y_t &= \C h_t \end{align}""",
    inputs={
        "h_{t-1}": normal(4),
        "x_t": normal(3),
        r"\dA": normal(4, 4),
        r"\dB": normal(4, 3),
        r"\C": normal(5, 4),
    },
    expect=lambda h, x, A, B, C: {"h_t": A @ h + B @ x, "y_t": C @ (A @ h + B @ x)},
    batch=["h_{t-1}", "x_t"],
    source="mamba/src/background.tex; macros from main.tex",
)

case(
    "vit-self-attention",
    r"""\newcommand{\op}[1]{\operatorname{#1}}
\newcommand{\mbf}[1]{\mathbf{#1}}
\begin{align} [\mbf{q}, \mbf{k}, \mbf{v}] &= \mbf{z} \mbf{U}_{qkv} & \mbf{U}_{qkv} &\in \mathbb{R}^{D \times 3 D_h} , \label{eq:qkv} \\ A &= \op{softmax}\left(\mbf{q}\mbf{k}^\top / \sqrt{D_h}\right) & A &\in \mathbb{R}^{N \times N} , \label{eq:attn_matrix}\\ \op{SA}(\mbf{z}) &= A\mbf{v}\,. \label{eq:selfattn} \end{align}""",
    inputs={r"\mbf{z}": normal(5, 7), r"\mbf{U}_{qkv}": scaled(0.4, 7, 12), "D_h": const(4)},
    expect=lambda z, U, d: sdpa(*np.split(z @ U, 3, axis=1)),
    batch=[r"\mbf{z}"],
    source="vit/06_appendix.tex",
)

case(
    "gcn-laplacian-regulariser",
    r"\mathcal{L} = \mathcal{L}_0 + \lambda \mathcal{L}_{\text{reg}}\, , \quad \text{with} \quad \mathcal{L}_{\text{reg}}= \sum_{i,j}A_{ij}\Vert f(X_i)-f(X_j) \Vert ^2",
    inputs={
        r"\mathcal{L}_0": positive(),
        r"\lambda": unit(),
        "A": unit(5, 5),
        "X": normal(5, 3),
        "f": function(layer(3, 4)),
    },
    expect=lambda L0, lam, A, X, f: L0 + lam * (A * distance.cdist(f(X), f(X), "sqeuclidean")).sum(),
    batch=["X"],
    source="gcn/main.tex; the chain's last member cut",
)

case(
    "labml-instance-norm",
    r"""$$\text{IN}(X) = \gamma \frac{X - \underset{H, W}{\mathbb{E}}[X]}{\sqrt{\underset{H, W}{Var}[X] + \epsilon}} + \beta$$
$$\text{where } X \in \mathbb{R}^{B \times C \times H \times W}, \gamma \in \mathbb{R}^{C}, \beta \in \mathbb{R}^{C}$$""",
    inputs={"X": normal(2, 3, 4, 5), r"\gamma": normal(3), r"\beta": normal(3), r"\epsilon": const(0.1)},
    expect=lambda X, g, b, eps: in_torch(F.instance_norm, X, weight=g, bias=b, eps=eps),
    source="labml-nn 0.5.1 labml_nn/normalization/instance_norm/__init__.py; the document's shape declarations appended",
)

case(
    "labml-wgan-critic",
    r"$$-\frac{1}{m} \sum_{i=1}^m f_w \big(x^{(i)} \big) + \frac{1}{m} \sum_{i=1}^m f_w \big( g_\theta(z^{(i)}) \big)$$",
    inputs={
        "x": normal(7, 4),
        "z": normal(7, 3),
        "f_w": function(lambda x: np.sin(mix(x))),
        r"g_\theta": function(layer(3, 4)),
    },
    expect=lambda x, z, f, g: f(g(z)).mean() - f(x).mean(),
    source="labml-nn 0.5.1 labml_nn/gan/wasserstein/__init__.py",
)

case(
    "labml-fast-weights",
    r"\begin{align} a^{(i)}, b^{(i)} &= \textcolor{orange}{W_a} x^{(i)}, \textcolor{orange}{W_b} x^{(i)} \\ \textcolor{cyan}{W^{(i)}} &= \sigma \Big( \textcolor{cyan}{W^{(i-1)}} + a^{(i)} \otimes b^{(i)} \Big) \\ y^{(i)} &= \textcolor{cyan}{W^{(i)}} x^{(i)} \end{align}",
    inputs={"x^{(i)}": normal(3), "W_a": normal(4, 3), "W_b": normal(3, 3), "W^{(i-1)}": normal(4, 3)},
    expect=lambda x, Wa, Wb, W: {"W^{(i)}": (new := expit(W + np.outer(Wa @ x, Wb @ x))), "y^{(i)}": new @ x},
    batch=["x^{(i)}", "W^{(i-1)}"],
    source="labml-nn 0.5.1 labml_nn/transformers/fast_weights/__init__.py; sigma is taken as the logistic function",
)

case(
    "mlcs-gaussian-mle",
    r"""\begin{align}
\bar{\vec{\mu}}    & =\dfrac{1}{N}\sum\limits_{i=1}^N \vec{x}_i \triangleq \bar{\vec{x}} \\
\bar{\vec{\Sigma}} & =\dfrac{1}{N}\sum\limits_{i=1}^N (\vec{x}_i-\bar{\vec{x}})(\vec{x}_i-\bar{\vec{x}})^T \\
                     & =\dfrac{1}{N}\left(\sum\limits_{i=1}^N \vec{x}_i\vec{x}_i^T\right)-\bar{\vec{x}}\bar{\vec{x}}^T
\end{align}""",
    inputs={r"\vec{x}": normal(7, 3)},
    expect=lambda x: {r"\bar{\vec{\mu}}": x.mean(0), r"\bar{\vec{\Sigma}}": np.cov(x.T, bias=True)},
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex",
)

case(
    "mlcs-logistic-nll",
    r"""\begin{align}
J(\vec{w}) & \triangleq \mathrm{NLL}(\vec{w})= -\ell(\vec{w}) \nonumber \\
           & = -\sum\limits_{i=1}^N\left[y_i(\vec{w}\cdot\vec{x}_i)-\log(1+\exp(\vec{w}\cdot\vec{x}_i))\right]
\end{align}""",
    inputs={r"\vec{w}": normal(3), r"\vec{x}": normal(7, 3), "y": bits(7)},
    expect=lambda w, x, y: in_torch(F.binary_cross_entropy_with_logits, x @ w, y, reduction="sum"),
    batch=[r"\vec{x}", "y"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; part of a display",
)

case(
    "d2l-bidirectional-rnn",
    r"""$$
\begin{aligned}
\overrightarrow{\mathbf{H}}_t &= \phi(\mathbf{X}_t \mathbf{W}_{xh}^{(f)} + \overrightarrow{\mathbf{H}}_{t-1} \mathbf{W}_{hh}^{(f)}  + \mathbf{b}_h^{(f)}),\\
\overleftarrow{\mathbf{H}}_t &= \phi(\mathbf{X}_t \mathbf{W}_{xh}^{(b)} + \overleftarrow{\mathbf{H}}_{t+1} \mathbf{W}_{hh}^{(b)}  + \mathbf{b}_h^{(b)}).
\end{aligned}
$$
$$\text{where } \mathbf{X}_t \in \mathbb{R}^{n \times d}, \mathbf{b}_h^{(f)} \in \mathbb{R}^{1 \times h} \text{ and } \mathbf{b}_h^{(b)} \in \mathbb{R}^{1 \times h}$$""",
    inputs={
        r"\mathbf{X}_t": normal(5, 3),
        r"\overrightarrow{\mathbf{H}}_{t-1}": normal(5, 4),
        r"\overleftarrow{\mathbf{H}}_{t+1}": normal(5, 4),
        r"\mathbf{W}_{xh}^{(f)}": normal(3, 4),
        r"\mathbf{W}_{hh}^{(f)}": normal(4, 4),
        r"\mathbf{b}_h^{(f)}": normal(1, 4),
        r"\mathbf{W}_{xh}^{(b)}": normal(3, 4),
        r"\mathbf{W}_{hh}^{(b)}": normal(4, 4),
        r"\mathbf{b}_h^{(b)}": normal(1, 4),
        r"\phi": function(np.tanh),
    },
    expect=lambda X, Hf, Hb, Wf, Uf, bf, Wb, Ub, bb, phi: {
        r"\overrightarrow{\mathbf{H}}_t": phi(X @ Wf + Hf @ Uf + bf),
        r"\overleftarrow{\mathbf{H}}_t": phi(X @ Wb + Hb @ Ub + bb),
    },
    batch=[r"\mathbf{X}_t", r"\overrightarrow{\mathbf{H}}_{t-1}", r"\overleftarrow{\mathbf{H}}_{t+1}"],
    source="d2l-ai/d2l-en chapter_recurrent-modern/bi-rnn.md; the document's shape declarations appended",
)

case(
    "spinningup-sac-critic",
    r"""L(\phi_i, {\mathcal D}) = \underset{(s,a,r,s',d) \sim {\mathcal D}}{{\mathrm E}}\left[
    \Bigg( Q_{\phi_i}(s,a) - \left(r + \gamma (1 - d) V_{\psi_{\text{targ}}}(s') \right) \Bigg)^2
    \right].""",
    inputs={
        "s": normal(7, 3),
        "a": normal(7, 4),
        "r": normal(7),
        "s'": normal(7, 3),
        "d": bits(7),
        r"\gamma": unit(),
        r"Q_{\phi_i}": function(reward),
        r"V_{\psi_{\text{targ}}}": function(mix),
    },
    expect=lambda s, a, r, s2, d, gamma, Q, V: np.mean(
        (Q(s, a) - r - np.where(d == 1, 0, gamma * V(s2))) ** 2
    ),
    source="openai/spinningup docs/algorithms/sac.rst",
)

case(
    "adafactor-rank-one",
    r"$$R_i = \sum_{j=1}^m V_{ij}, \quad S_j = \frac{\sum_{i=1}^n V_{ij}}{\sum_{i=1}^n \sum_{j=1}^m V_{ij}}$$",
    inputs={"V": positive(4, 5)},
    expect=lambda V: {"R": V.sum(1), "S": V.sum(0) / V.sum()},
    batch=["V"],
    source="Imbernoulli/innovation_proior methods/adafactor/src/main.tex",
)


def barlow(a, b, lam):
    C = (a / norm(a, axis=0)).T @ (b / norm(b, axis=0))
    return sqnorm(1 - np.diag(C)) + lam * ((C**2).sum() - sqnorm(np.diag(C)))


case(
    "barlow-twins",
    r"""$$\mathcal{C}_{ij} = \frac{\sum_b z_{b,i}^A \, z_{b,j}^B}{\sqrt{\sum_b (z_{b,i}^A)^2} \sqrt{\sum_b (z_{b,j}^B)^2}}$$

$$\mathcal{L}_{\text{BT}} = \underbrace{\sum_i (1 - \mathcal{C}_{ii})^2}_{\text{invariance}} + \lambda \underbrace{\sum_i \sum_{j \neq i} \mathcal{C}_{ij}^2}_{\text{redundancy reduction}}$$""",
    inputs={"z^A": normal(7, 4), "z^B": normal(7, 4), r"\lambda": unit()},
    expect=barlow,
    source="public notes on GitHub",
)

case(
    "bfgs-inverse-update",
    r"H_{k+1} = \left(I - \rho_k s_k y_k^T\right) H_k \left(I - \rho_k y_k s_k^T\right) + \rho_k s_k s_k^T, \qquad \rho_k = \frac{1}{y_k^Ts_k}",
    inputs={"H_k": spd(4), "s_k": positive(4), "y_k": positive(4)},
    expect=lambda H, s, y: inv(
        (B := inv(H)) - np.outer(B @ s, B @ s) / (s @ B @ s) + np.outer(y, y) / (y @ s)
    ),
    batch=["H_k", "s_k", "y_k"],
    source="public notes on GitHub; the reference inverts the direct update",
)

case(
    "squeeze-pooling",
    r"""\begin{equation}
    z_c=\mathbf{F}_{sq}(\mathbf{u}_c)=\frac1{H\times W}\sum_{i=1}^H\sum_{j=1}^Wu_c(i,j).
\end{equation}""",
    inputs={r"\mathbf{u}": normal(3, 4, 5)},
    expect=lambda u: in_torch(F.adaptive_avg_pool2d, u, 1)[:, 0, 0],
    batch=[r"\mathbf{u}"],
    source="public notes on GitHub; c is the channel",
)

case(
    "fake-quantisation",
    r"$$x_{\text{quant}} = \text{clamp}\left(\left\lfloor \frac{x}{S} \right\rceil + Z, \, q_{\min}, \, q_{\max}\right), \quad x_{\text{fake}} = (x_{\text{quant}} - Z) \cdot S$$",
    inputs={
        "x": scaled(2, 7),
        "S": const(0.25),
        "Z": const(6),
        r"q_{\min}": const(0),
        r"q_{\max}": const(15),
    },
    expect=lambda x, S, Z, low, high: in_torch(torch.fake_quantize_per_tensor_affine, x, S, Z, low, high),
    batch=["x"],
    source="public notes on GitHub",
)

case(
    "gumbel-softmax",
    r"""\begin{equation}\label{eq:gumbel_softmax}
\zeta_k =
\frac{\exp\!\left((\ell_k + g_k)/\tau\right)}
{\sum_{j=1}^{K} \exp\!\left((\ell_j + g_j)/\tau\right)},
\quad
g_k \sim \mathrm{Gumbel}(1,1),
\end{equation}""",
    inputs={r"\ell": normal(5), "g": normal(5), r"\tau": positive()},
    expect=lambda logits, g, tau: softmax((logits + g) / tau),
    batch=[r"\ell", "g"],
    source="public notes on GitHub; the noise is an input",
)

case(
    "moco-v2-infonce",
    r"\mathcal{L}_{q, k^+, \{k^-\}} = -\log \frac{\exp(q{\cdot}k^+ / \tau)}{\exp(q{\cdot}k^+ / \tau) + {\displaystyle\sum_{k^-}}\exp(q{\cdot}k^-  / \tau)}.",
    inputs={"q": normal(3), "k^+": normal(3), "k^-": normal(7, 3), r"\tau": positive()},
    expect=lambda q, kp, kn, tau: -log_softmax(np.vstack([kp, kn]) @ q / tau)[0],
    batch=["q", "k^+"],
    source="public notes on GitHub; MoCo v2 eq. 1",
)

case(
    "d2l-matrix-factorisation",
    r"""$$\hat{\mathbf{R}} = \mathbf{PQ}^\top$$
$$\text{where } \mathbf{P} \in \mathbb{R}^{m \times k}, \mathbf{Q} \in \mathbb{R}^{n \times k}$$""",
    inputs={r"\mathbf{P}": normal(5, 3), r"\mathbf{Q}": normal(7, 3)},
    expect=lambda P, Q: np.inner(P, Q),
    source="d2l-ai/d2l-en chapter_recommender-systems/mf.md; the document's shape declarations appended",
)
