"""Forty formulas from library documentation, papers and notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references_07_11 import (
    NEIGHBOURS,
    bits,
    gradient,
    labels,
    layer,
    others,
    policy,
    reward,
    sq,
    via_jax,
    wide,
)
from numpy.linalg import norm, solve
from scipy import special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, log_softmax

case(
    "torch-hardsigmoid",
    r"""\text{Hardsigmoid}(x) = \begin{cases} 0 & \text{if~} x \le -3, \\ 1 & \text{if~} x \ge +3, \\ x / 6 + 1 / 2 & \text{otherwise} \end{cases}""",
    inputs={r"x": wide(3, 7)},
    expect=lambda x: in_torch(F.hardsigmoid, x),
    source="torch.nn.functional.hardsigmoid",
    batch=[r"x"],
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
    "torch-cummin",
    r"""y_i = min(x_1, x_2, x_3, \dots, x_i)""",
    inputs={r"x": normal(7)},
    expect=lambda x: in_torch(torch.cummin, x, 0)[0],
    source="torch.cummin",
    batch=[r"x"],
)

case(
    "torch-xavier",
    r"""a = \text{gain} \times \sqrt{\frac{6}{\text{fan\_in} + \text{fan\_out}}}""",
    inputs={r"\text{gain}": positive(), r"\text{fan\_in}": const(5), r"\text{fan\_out}": const(7)},
    expect=lambda g, a, b: g * (6 / (a + b)) ** 0.5,
    source="torch.nn.init.xavier_uniform_",
)

case(
    "torch-lu",
    r"""A = PLU\mathrlap{\qquad P \in \mathbb{K}^{m \times m}, L \in \mathbb{K}^{m \times k}, U \in \mathbb{K}^{k \times n}}""",
    inputs={r"P": const(np.eye(5)[[2, 0, 4, 1, 3]]), r"L": normal(5, 3), r"U": normal(3, 3)},
    expect=lambda P, L, U: P @ L @ U,
    source="torch.linalg.lu",
)

case(
    "torch-warm-restarts",
    r"""\eta_t = \eta_{min} + \frac{1}{2}(\eta_{max} - \eta_{min})\left(1 + \cos\left(\frac{T_{cur}}{T_{i}}\pi\right)\right)""",
    inputs={r"\eta_{min}": const(0.1), r"\eta_{max}": positive(), r"T_{cur}": const(3), r"T_{i}": const(10)},
    expect=lambda lo, hi, t, T: lo + (hi - lo) * np.cos(np.pi * t / T / 2) ** 2,
    source="torch.optim.lr_scheduler.CosineAnnealingWarmRestarts",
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
    "scipy-pseudo-huber",
    r"""\mathrm{pseudo\_huber}(\delta, r) = \delta^2 \left( \sqrt{ 1 + \left( \frac{r}{\delta} \right)^2 } - 1 \right)""",
    inputs={r"\delta": positive(), r"r": normal(5)},
    expect=lambda d, r: special.pseudo_huber(d, r),
    source="scipy.special.pseudo_huber",
    batch=[r"r"],
)

case(
    "scipy-student-t",
    r"""f(x, \nu) = \frac{\Gamma((\nu+1)/2)} {\sqrt{\pi \nu} \Gamma(\nu/2)} (1+x^2/\nu)^{-(\nu+1)/2}""",
    inputs={r"x": normal(5), r"\nu": positive()},
    expect=lambda x, nu: stats.t.pdf(x, nu),
    source="scipy.stats.t",
    batch=[r"x"],
)

case(
    "scipy-multivariate-normal",
    r"""f(x) = \frac{1}{\sqrt{(2 \pi)^k \det \Sigma}} \exp\left( -\frac{1}{2} (x - \mu)^T \Sigma^{-1} (x - \mu) \right),""",
    inputs={r"x": normal(3), r"\mu": normal(3), r"\Sigma": spd(3), r"k": const(3)},
    expect=lambda x, mu, S, k: stats.multivariate_normal.pdf(x, mu, S),
    source="scipy.stats.multivariate_normal",
    batch=[r"x"],
)

case(
    "jax-squareplus",
    r"""\mathrm{squareplus}(x) = \frac{x + \sqrt{x^2 + b}}{2}""",
    inputs={r"x": normal(5), r"b": positive()},
    expect=lambda x, b: via_jax("nn.squareplus", x, b),
    source="jax.nn.squareplus",
    batch=[r"x"],
)

case(
    "jax-logsumexp",
    r"""\operatorname{logsumexp} a = \log \sum_i b_i \exp a_i""",
    inputs={r"a": normal(5), r"b": positive(5)},
    expect=lambda a, b: special.logsumexp(a, b=b),
    source="jax.scipy.special.logsumexp",
    batch=[r"a"],
)

case(
    "pyg-gin",
    r"""\mathbf{x}^{\prime}_i = h_{\mathbf{\Theta}} \left( (1 + \epsilon) \cdot \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{x}_j \right)""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda x, A, e, h: h((1 + e) * x + A @ x),
    source="torch_geometric.nn.conv.GINConv",
    batch=[r"\mathbf{x}"],
)

case(
    "torchmetrics-explained-variance",
    r"""\text{ExplainedVariance} = 1 - \frac{\text{Var}(y - \hat{y})}{\text{Var}(y)}""",
    inputs={r"y": normal(7), r"\hat{y}": normal(7)},
    expect=lambda y, p: 1 - np.var(y - p) / np.var(y),
    source="torchmetrics.ExplainedVariance",
    batch=[r"y", r"\hat{y}"],
)

case(
    "sklearn-coverage",
    r"""coverage(y, \hat{f}) = \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}} - 1} \max_{j:y_{ij} = 1} \text{rank}_{ij} \\
\text{with } \text{rank}_{ij} = \left|\left\{k: \hat{f}_{ik} \geq \hat{f}_{ij} \right\}\right|, \hat{f} \in \mathbb{R}^{n_\text{samples} \times n_\text{labels}}""",
    inputs={r"y": labels(5, 4), r"\hat{f}": normal(5, 4)},
    expect=lambda y, f: (stats.rankdata(-f, "max", axis=1) * y).max(1).mean(),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst; the definition and declarations from the text appended",
)

case(
    "optax-optimistic-adam",
    r"""\begin{align*} \hat{m}_t &\leftarrow m_t / {(1 - \beta_1^t)} \\ \hat{v}_t &\leftarrow v_t / {(1 - \beta_2^t)} \\ r_t &\leftarrow \hat{m}_t / \left({\sqrt{\hat{v}_t + \bar{\varepsilon}} + \varepsilon} \right) \\ u_t &\leftarrow -\alpha r_t - o (r_t - r_{t - 1}) \end{align*}""",
    inputs={
        r"m_t": normal(5),
        r"v_t": positive(5),
        r"r_{t - 1}": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha": unit(),
        r"o": unit(),
    },
    expect=lambda m, v, r, b1, b2, t, eb, e, a, o: {
        "u_t": o * r - (a + o) * m / (1 - b1**t) / (np.sqrt(v / (1 - b2**t) + eb) + e)
    },
    source="optax.optimistic_adam (excerpt); the reference follows the docstring",
    batch=[r"m_t", r"v_t", r"r_{t - 1}"],
)

case(
    "cs231n-weight-penalty",
    r"""R(W) = \sum_k\sum_l W_{k,l}^2""",
    inputs={r"W": normal(3, 5)},
    expect=lambda W: norm(W) ** 2,
    source="cs231n/linear-classify.md",
)

case(
    "d2l-linear-loss",
    r"""L(\mathbf{w}, b) =\frac{1}{n}\sum_{i=1}^n l^{(i)}(\mathbf{w}, b) =\frac{1}{n} \sum_{i=1}^n \frac{1}{2}\left(\mathbf{w}^\top \mathbf{x}^{(i)} + b - y^{(i)}\right)^2.""",
    inputs={r"\mathbf{w}": normal(3), r"b": normal(), r"\mathbf{x}": normal(5, 3), r"y": normal(5)},
    expect=lambda w, b, x, y: in_torch(F.mse_loss, x @ w + b, y) / 2,
    source="d2l-en/linear-regression.md",
)

case(
    "d2l-lstm",
    r"""$$\begin{aligned}
\mathbf{I}_t &= \sigma(\mathbf{X}_t \mathbf{W}_{xi} + \mathbf{H}_{t-1} \mathbf{W}_{hi} + \mathbf{b}_i),\\
\mathbf{F}_t &= \sigma(\mathbf{X}_t \mathbf{W}_{xf} + \mathbf{H}_{t-1} \mathbf{W}_{hf} + \mathbf{b}_f),\\
\mathbf{O}_t &= \sigma(\mathbf{X}_t \mathbf{W}_{xo} + \mathbf{H}_{t-1} \mathbf{W}_{ho} + \mathbf{b}_o),
\end{aligned}$$
$$\tilde{\mathbf{C}}_t = \text{tanh}(\mathbf{X}_t \mathbf{W}_{xc} + \mathbf{H}_{t-1} \mathbf{W}_{hc} + \mathbf{b}_c),$$
$$\mathbf{C}_t = \mathbf{F}_t \odot \mathbf{C}_{t-1} + \mathbf{I}_t \odot \tilde{\mathbf{C}}_t.$$
$$\mathbf{H}_t = \mathbf{O}_t \odot \tanh(\mathbf{C}_t).$$""",
    inputs={
        r"\mathbf{X}_t": normal(5, 3),
        r"\mathbf{H}_{t-1}": normal(5, 4),
        r"\mathbf{C}_{t-1}": normal(5, 4),
        r"\mathbf{W}_{xi}": normal(3, 4),
        r"\mathbf{W}_{hi}": normal(4, 4),
        r"\mathbf{b}_i": normal(4),
        r"\mathbf{W}_{xf}": normal(3, 4),
        r"\mathbf{W}_{hf}": normal(4, 4),
        r"\mathbf{b}_f": normal(4),
        r"\mathbf{W}_{xc}": normal(3, 4),
        r"\mathbf{W}_{hc}": normal(4, 4),
        r"\mathbf{b}_c": normal(4),
        r"\mathbf{W}_{xo}": normal(3, 4),
        r"\mathbf{W}_{ho}": normal(4, 4),
        r"\mathbf{b}_o": normal(4),
    },
    expect=lambda X, H, C, *w: dict(
        zip(
            [r"\mathbf{H}_t", r"\mathbf{C}_t"],
            in_torch(
                lambda x, h, c, a, b, d: torch.lstm_cell(x, (h, c), a, b, d, 0 * d),
                X,
                H,
                C,
                np.hstack(w[0::3]).T,
                np.hstack(w[1::3]).T,
                np.hstack(w[2::3]),
            ),
            strict=False,
        )
    ),
    source="d2l-ai/d2l-en chapter_recurrent-modern/lstm.md; 4 displays joined",
    batch=[r"\mathbf{X}_t", r"\mathbf{H}_{t-1}", r"\mathbf{C}_{t-1}"],
)

case(
    "d2l-skip-gram-log",
    r"""$$\log P(w_o \mid w_c) =
\mathbf{u}_o^\top \mathbf{v}_c - \log\left(\sum_{i \in \mathcal{V}} \text{exp}(\mathbf{u}_i^\top \mathbf{v}_c)\right).$$""",
    inputs={r"\mathbf{u}": normal(7, 3), r"\mathbf{v}_c": normal(3), r"o": integers(7)},
    expect=lambda u, v, o: log_softmax(u @ v)[o],
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md; o is a word index",
    batch=[r"\mathbf{v}_c"],
)

case(
    "gcn-three-layer",
    r"""Z= \tanh\!\left(\hat{A} \, \tanh\!\left(\hat{A}\,\tanh\!\left(\hat{A} X W^{(0)}\right) W^{(1)} \right) W^{(2)} \right) \, , \label{eq:three-layer-gcn}""",
    inputs={
        r"\hat{A}": unit(5, 5),
        r"X": normal(5, 3),
        r"W^{(0)}": normal(3, 4),
        r"W^{(1)}": normal(4, 7),
        r"W^{(2)}": normal(7, 2),
    },
    expect=lambda A, X, a, b, c: np.tanh(A @ np.tanh(A @ np.tanh(A @ X @ a) @ b) @ c),
    source="gcn/main.tex",
    batch=[r"X"],
)

case(
    "ddim-predicted-observation",
    r"""\def\vx{{\bm{x}}}
f_\theta^{(t)}(\vx_t) := (\vx_t - \sqrt{1 - \alpha_t} \cdot \epsilon_{\theta}^{(t)}(\vx_t)) / \sqrt{\alpha_t}. \label{eq:x0-pred-def}""",
    inputs={r"\vx_t": normal(5), r"\alpha_t": unit(), r"\epsilon_{\theta}^{(t)}": function(layer(5, 5))},
    expect=lambda x, a, f: x / a**0.5 - (1 / a - 1) ** 0.5 * f(x),
    source="ddim/sections/3_method.tex",
    batch=[r"\vx_t"],
)

case(
    "rope-deberta-score",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\def\p{{\boldsymbol p}}
\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n+\x_m^{\intercal}\W_q^{\intercal}\W_k\tilde{\p}_{m-n}+\tilde{\p}_{m-n}^{\intercal}\W_q^{\intercal}\W_k\x_n \label{fn:debeta}""",
    inputs={
        r"\x_m": normal(5),
        r"\x_n": normal(5),
        r"\tilde{\p}_{m-n}": normal(5),
        r"\W_q": normal(3, 5),
        r"\W_k": normal(3, 5),
    },
    expect=lambda a, b, p, Q, K: (Q @ (a + p)) @ (K @ (b + p)) - (Q @ p) @ (K @ p),
    source="rope/roformer_arxiv.tex; one pair of positions",
    batch=[r"\x_m", r"\x_n"],
)

case(
    "batchnorm-variance-gradient",
    r"""\newcommand{\jac}[2]{\frac{\partial #1}{\partial #2}}
\newcommand{\xhat}{\widehat{x}}
\newcommand{\setB}{\mathcal{B}}
\textstyle\jac{\ell}{\sigma_\setB^2}
&\textstyle= \sum_{i=1}^m \jac{\ell}{\xhat_i}\cdot(x_i-\mu_\setB)\cdot
\frac{-1}{2}(\sigma_\setB^2+\epsilon)^{-3/2}""",
    inputs={
        r"\jac{\ell}{\xhat}": normal(5),
        r"x": normal(5),
        r"\mu_\setB": normal(),
        r"\sigma_\setB^2": positive(),
        r"\epsilon": unit(),
    },
    expect=lambda g, x, mu, v, e: gradient(lambda v: float(g @ (x - mu)) / torch.sqrt(v + e), np.array(v)),
    source="batchnorm/arx.tex; part of a display; the upstream gradient is an input",
)

case(
    "rlhf-margin-loss",
    r"""$$\mathcal{L}(\theta) = - \log \left( \sigma \left( r_{\theta}(y_c \mid x) - r_{\theta}(y_r \mid x) - m(y_c, y_r) \right) \right)$$""",
    inputs={
        r"x": normal(3),
        r"y_c": normal(4),
        r"y_r": normal(4),
        r"r_{\theta}": function(reward),
        r"m": function(policy(1)),
    },
    expect=lambda x, c, r, f, m: -log_expit(f(c, x) - f(r, x) - m(c, r)),
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
    batch=[r"x", r"y_c", r"y_r"],
)

case(
    "rlhf-rloo-baseline",
    r"""$$b(s, a_k) = \frac{1}{K-1}\sum_{i=1, i\neq k}^{K} R(s, a_i),$$""",
    inputs={r"s": normal(3), r"a": normal(5, 4), r"R": function(reward)},
    expect=lambda s, a, R: np.array([np.delete(R(s, a), k).mean() for k in range(5)]),
    source="natolambert/rlhf-book book/chapters/06-policy-gradients.md; k is free on both sides",
)

case(
    "weng-variance-interpolation",
    r"""\boldsymbol{\Sigma}_\theta(\mathbf{x}_t, t) = \exp(\mathbf{v} \log \beta_t + (1-\mathbf{v}) \log \tilde{\beta}_t)""",
    inputs={r"\mathbf{v}": unit(5), r"\beta_t": unit(), r"\tilde{\beta}_t": unit()},
    expect=lambda v, a, b: a**v * b ** (1 - v),
    source="lilianweng/lilianweng.github.io posts/2021-07-11-diffusion-models/index.html",
    batch=[r"\mathbf{v}"],
)

case(
    "weng-knn-lm",
    r"""p(y \vert \mathbf{x}) &= \lambda \; p_\text{kNN}(y \vert \mathbf{x}) + (1- \lambda) \; p_\text{LM}(y \vert \mathbf{x})""",
    inputs={
        r"y": normal(4),
        r"\mathbf{x}": normal(3),
        r"\lambda": unit(),
        r"p_\text{kNN}": function(policy(1)),
        r"p_\text{LM}": function(policy(2)),
    },
    expect=lambda y, x, l, p, q: l * p(y, x) + (1 - l) * q(y, x),
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; part of a display",
    batch=[r"y", r"\mathbf{x}"],
)

case(
    "dlbook-ridge",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MX}{\boldsymbol{\mathit{X}}}
\newcommand{\MI}{\boldsymbol{\mathit{I}}}
\newcommand{\Vy}{\boldsymbol{\mathit{y}}}
\begin{align}
\label{eq:717mw}
   \Vw = (\MX^\top \MX + \alpha \MI)^{-1} \MX^\top \Vy .
\end{align}""",
    inputs={r"\MX": normal(7, 3), r"\Vy": normal(7), r"\alpha": positive()},
    expect=lambda X, y, a: np.linalg.lstsq(np.vstack([X, a**0.5 * np.eye(3)]), np.r_[y, 0, 0, 0])[0],
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; macros from math_symbol.tex",
    batch=[r"\Vy"],
)

case(
    "dlbook-rbm-conditional",
    r"""\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vc}{\boldsymbol{\mathit{c}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\begin{align}
 P(\Vh  \mid  \Vv) = \prod_{j=1}^{n_h} \sigma \big( (2\Vh-1) \odot (\Vc + \MW^\top \Vv) \big)_j .
\end{align}""",
    inputs={r"\Vh": bits(3), r"\Vv": bits(5), r"\Vc": normal(3), r"\MW": normal(5, 3)},
    expect=lambda h, v, c, W: stats.bernoulli.pmf(h, expit(c + v @ W)).prod(),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vh", r"\Vv"],
)

case(
    "spinningup-natural-step",
    r"""\theta_{k+1} = \theta_k + \sqrt{\frac{2 \delta}{g^T H^{-1} g}} H^{-1} g.""",
    inputs={r"\theta_k": normal(4), r"g": normal(4), r"H": spd(4), r"\delta": unit()},
    expect=lambda t, g, H, d: t + solve(H, g) * np.sqrt(2 * d / (g @ solve(H, g))),
    source="openai/spinningup docs/algorithms/trpo.rst",
)

case(
    "mlcs-gaussian-kernel",
    r"""\begin{equation}
\kappa(\vec{x},\vec{x}')=\exp\left(-\frac{1}{2}(\vec{x}-\vec{x}')^T\vec{\Sigma}^{-1}(\vec{x}-\vec{x}')\right)
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{x}'": normal(3), r"\vec{\Sigma}": spd(3)},
    expect=lambda x, y, S: stats.multivariate_normal.pdf(x, y, S) / stats.multivariate_normal.pdf(y, y, S),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
    batch=[r"\vec{x}", r"\vec{x}'"],
)

case(
    "mlcs-reconstruction-error",
    r"""J(\vec{W},\vec{Z})=\frac{1}{N}\sum\limits_{i=1}^N \lVert\vec{x}_i-\hat{\vec{x}}_i\rVert^2 \\
\text{where } \hat{\vec{x}}_i=\vec{W}\vec{z}_i""",
    inputs={r"\vec{x}": normal(7, 5), r"\vec{W}": normal(5, 3), r"\vec{z}": normal(7, 3)},
    expect=lambda x, W, z: sq(x - z @ W.T).mean(),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex; the definition from the text appended",
)

case(
    "labml-hyper-scaling",
    r"""$$d(z) = W_{hz} z_h$$
$$\textcolor{lightgreen}{d(z) \odot (W_{hd} h)}$$""",
    inputs={r"z_h": normal(3), r"h": normal(5), r"W_{hz}": normal(5, 3), r"W_{hd}": normal(5, 5)},
    expect=lambda z, h, A, B: ((A @ z)[:, None] * B) @ h,
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/hypernetworks/hyper_lstm.py; 2 displays joined",
    batch=[r"z_h", r"h"],
)

case(
    "dice-multiclass",
    r"""$$\mathcal{L}_{\text{Dice}} = 1 - \frac{1}{C} \sum_{c=0}^{C-1} \frac{2 \sum_{i=1}^N p_{i,c} y_{i,c} + \epsilon}{\sum_{i=1}^N p_{i,c}^2 + \sum_{i=1}^N y_{i,c}^2 + \epsilon}$$""",
    inputs={r"p": simplex(7, 3), r"y": bits(7, 3), r"\epsilon": unit()},
    expect=lambda p, y, e: 1 - np.mean((2 * (p * y).sum(0) + e) / (sq(p.T) + sq(y.T) + e)),
    source="public notes on GitHub",
    batch=[r"p", r"y"],
)

case(
    "gated-deltanet",
    r"""$$\mathbf{S}_t = \mathbf{S}_{t-1}\left(\alpha_t(\mathbf{I} - \beta_t \boldsymbol{k}_t \boldsymbol{k}_t^\mathsf{T})\right) + \beta_t \boldsymbol{v}_t \boldsymbol{k}_t^\mathsf{T}$$""",
    inputs={
        r"\mathbf{S}_{t-1}": normal(4, 3),
        r"\boldsymbol{k}_t": normal(3),
        r"\boldsymbol{v}_t": normal(4),
        r"\alpha_t": unit(),
        r"\beta_t": unit(),
    },
    expect=lambda S, k, v, a, b: a * S + b * np.outer(v - a * S @ k, k),
    source="public notes on GitHub",
    batch=[r"\mathbf{S}_{t-1}", r"\boldsymbol{k}_t", r"\boldsymbol{v}_t"],
)

case(
    "tsne-student",
    r"""$$q_{ij} = \frac{(1 + \|\mathbf{y}_i - \mathbf{y}_j\|^2)^{-1}}{\sum_{k \neq l}(1 + \|\mathbf{y}_k - \mathbf{y}_l\|^2)^{-1}}$$""",
    inputs={r"\mathbf{y}": normal(5, 2)},
    expect=lambda y: (k := 1 / (1 + cdist(y, y, "sqeuclidean"))) / others(k).sum(),
    source="public notes on GitHub; the diagonal is as the formula gives it",
    batch=[r"\mathbf{y}"],
)

case(
    "conv-channels",
    r"""$$ \mathbf{Y}_{c',i,j} = \sum_{c=0}^{C-1} \sum_{m=0}^{k-1} \sum_{n=0}^{k-1} \mathbf{W}_{c',c,m,n} \cdot \mathbf{X}_{c,i+m,j+n} $$""",
    inputs={r"\mathbf{X}": normal(2, 7, 9), r"\mathbf{W}": normal(4, 2, 3, 3)},
    expect=lambda X, W: in_torch(F.conv2d, X, W),
    source="public notes on GitHub",
    batch=[r"\mathbf{X}"],
)

case(
    "masked-cross-attention",
    r"""\mathbf{X}_l = \text{softmax}(\boldsymbol{\mathcal{M}}_{l-1} + \mathbf{Q}_l \mathbf{K}_l^\top)\mathbf{V}_l + \mathbf{X}_{l-1}""",
    inputs={
        r"\boldsymbol{\mathcal{M}}_{l-1}": normal(5, 7),
        r"\mathbf{Q}_l": normal(5, 3),
        r"\mathbf{K}_l": normal(7, 3),
        r"\mathbf{V}_l": normal(7, 4),
        r"\mathbf{X}_{l-1}": normal(5, 4),
    },
    expect=lambda M, Q, K, V, X: X + in_torch(F.scaled_dot_product_attention, Q, K, V, M, scale=1.0),
    source="public notes on GitHub; the row label cut",
    batch=[
        r"\boldsymbol{\mathcal{M}}_{l-1}",
        r"\mathbf{Q}_l",
        r"\mathbf{K}_l",
        r"\mathbf{V}_l",
        r"\mathbf{X}_{l-1}",
    ],
)
