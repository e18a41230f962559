"""Forty formulas from library documentation, papers and notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, spd, unit
from corpus.references_07_11 import (
    NEIGHBOURS,
    bits,
    denoiser,
    gradient,
    layer,
    mix,
    others,
    policy,
    reward,
    via_jax,
    wide,
)
from scipy import signal, special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit, log_softmax, softmax

case(
    "torch-prelu",
    r"""\text{PReLU}(x) = \max(0,x) + a * \min(0,x)""",
    inputs={r"x": normal(7), r"a": unit()},
    expect=lambda x, a: in_torch(F.prelu, x, np.array([a])),
    source="torch.nn.PReLU",
    batch=[r"x"],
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
    "torch-clamp",
    r"""y_i = \min(\max(x_i, \text{min\_value}_i), \text{max\_value}_i)""",
    inputs={r"x": wide(7), r"\text{min\_value}": normal(7), r"\text{max\_value}": positive(7)},
    expect=lambda x, a, b: in_torch(torch.clamp, x, a, b),
    source="torch.clamp",
    batch=[r"x"],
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
    "torch-hann",
    r"""w[n] = \frac{1}{2}\ \left[1 - \cos \left( \frac{2 \pi n}{N - 1} \right)\right] = \sin^2 \left( \frac{\pi n}{N - 1} \right),""",
    inputs={r"n": const(np.arange(7)), r"N": const(7)},
    expect=lambda n, N: in_torch(torch.hann_window, N, periodic=False, dtype=torch.float64),
    source="torch.hann_window",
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
    "torch-general-cosine",
    r"""w_n = \sum^{M-1}_{i=0} (-1)^i a_i \cos{ \left( \frac{2 \pi i n}{M - 1}\right)}""",
    inputs={r"a": normal(7), r"M": const(7), r"n": const(np.arange(7))},
    expect=lambda a, M, n: torch.signal.windows.general_cosine(M, a=a.tolist(), dtype=torch.float64).numpy(),
    source="torch.signal.windows.general_cosine; a has M coefficients, as the sum is written",
)

case(
    "scipy-boxcox",
    r"""y = \begin{cases} \frac{x^\lambda - 1}{\lambda}, &\text{for } \lambda \neq 0 \\ \log(x), &\text{for } \lambda = 0 \end{cases}""",
    inputs={r"x": positive(5), r"\lambda": normal()},
    expect=lambda x, l: special.boxcox(x, l),
    source="scipy.stats.boxcox",
    batch=[r"x"],
)

case(
    "scipy-hypergeom",
    r"""p(k, M, n, N) = \frac{\binom{n}{k} \binom{M - n}{N - k}} {\binom{M}{N}}""",
    inputs={r"k": integers(5), r"M": const(20), r"n": const(7), r"N": const(12)},
    expect=lambda k, M, n, N: stats.hypergeom.pmf(k, M, n, N),
    source="scipy.stats.hypergeom",
    batch=[r"k"],
)

case(
    "scipy-kstat",
    r"""k_2 &= \frac{nS_2 - S_1^2}{n(n-1)}, \\ S_r \equiv \sum_{i=1}^n X_i^r,""",
    inputs={r"X": normal(7)},
    expect=lambda X: {"k_2": stats.kstat(X, 2)},
    source="scipy.stats.kstat; 2 displays joined, the first in part",
    batch=[r"X"],
)

case(
    "jax-sparse-sigmoid",
    r"""\mathrm{sparse\_sigmoid}(x) = \begin{cases} 0, & x \leq -1\\ \frac{1}{2}(x+1), & -1 < x < 1 \\ 1, & 1 \leq x \end{cases}""",
    inputs={r"x": normal(3, 7)},
    expect=lambda x: via_jax("nn.sparse_sigmoid", x),
    source="jax.nn.sparse_sigmoid",
    batch=[r"x"],
)

case(
    "jax-poisson",
    r"""f(k; \lambda) = \frac{\lambda^k e^{-\lambda}}{k!}""",
    inputs={r"k": integers(6, 5), r"\lambda": positive()},
    expect=lambda k, l: stats.poisson.pmf(k, l),
    source="jax.random.poisson",
    batch=[r"k"],
)

case(
    "pyg-graphconv-unweighted",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta}_1 \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{\Theta}_2 \mathbf{x}_j.""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}_1": normal(4, 3),
        r"\mathbf{\Theta}_2": normal(4, 3),
    },
    expect=lambda x, A, a, b: x @ a.T + A @ x @ b.T,
    source="torch_geometric.nn.conv.GraphConv, version 1.6.1",
    batch=[r"\mathbf{x}"],
)

case(
    "torchmetrics-msle",
    r"""\text{MSLE} = \frac{1}{N}\sum_i^N (\log_e(1 + y_i) - \log_e(1 + \hat{y_i}))^2""",
    inputs={r"y": positive(7), r"\hat{y}": positive(7)},
    expect=lambda y, p: np.mean((np.log1p(y) - np.log1p(p)) ** 2),
    source="torchmetrics.MeanSquaredLogError",
    batch=[r"y", r"\hat{y}"],
)

case(
    "sklearn-complement-rule",
    r"""\hat{c} = \arg\min_c \sum_{i} t_i w_{ci}""",
    inputs={r"t": positive(5), r"w": normal(4, 5)},
    expect=lambda t, w: np.argmin(w @ t),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst",
    batch=[r"t"],
)

case(
    "optax-adabelief",
    r"""\begin{align*} m_t &\leftarrow \beta_1 \cdot m_{t-1} + (1-\beta_1) \cdot g_t \\ s_t &\leftarrow \beta_2 \cdot s_{t-1} + (1-\beta_2) \cdot (g_t - m_t)^2 + \bar{\varepsilon} \\ \hat{m}_t &\leftarrow m_t / {(1-\beta_1^t)} \\ \hat{s}_t &\leftarrow s_t / {(1-\beta_2^t)} \\ u_t &\leftarrow -\alpha_t \cdot \hat{m}_t / \left(\sqrt{\hat{s}_t} + \varepsilon \right) \end{align*}""",
    inputs={
        r"m_{t-1}": normal(5),
        r"s_{t-1}": positive(5),
        r"g_t": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha_t": unit(),
    },
    expect=lambda m, s, g, a, b, t, eb, e, lr: {
        "m_t": (M := g + a * (m - g)),
        "s_t": (S := b * s + (1 - b) * (g - M) ** 2 + eb),
        "u_t": -lr * M / (1 - a**t) / (np.sqrt(S / (1 - b**t)) + e),
    },
    source="optax.adabelief (excerpt); the reference follows the docstring",
    batch=[r"m_{t-1}", r"s_{t-1}", r"g_t"],
)

case(
    "cs231n-logistic",
    r"""P(y = 1 \mid x; w, b) = \frac{1}{1 + e^{-(w^Tx +b)}} = \sigma (w^Tx + b)""",
    inputs={r"x": normal(5), r"w": normal(5), r"b": normal()},
    expect=lambda x, w, b: expit(w @ x + b),
    source="cs231n/neural-networks-2.md",
    batch=[r"x"],
)

case(
    "d2l-softmax-regression",
    r"""\begin{aligned} \mathbf{O} &= \mathbf{X} \mathbf{W} + \mathbf{b}, \\ \hat{\mathbf{Y}} & = \mathrm{softmax}(\mathbf{O}). \end{aligned}""",
    inputs={r"\mathbf{X}": normal(5, 3), r"\mathbf{W}": normal(3, 4), r"\mathbf{b}": normal(4)},
    expect=lambda X, W, b: softmax(X @ W + b, axis=1),
    source="d2l-en/softmax-regression.md",
    batch=[r"\mathbf{X}"],
)

case(
    "d2l-adam",
    r"""$$\hat{\mathbf{v}}_t = \frac{\mathbf{v}_t}{1 - \beta_1^t} \text{ and } \hat{\mathbf{s}}_t = \frac{\mathbf{s}_t}{1 - \beta_2^t}.$$
$$\mathbf{g}_t' = \frac{\eta \hat{\mathbf{v}}_t}{\sqrt{\hat{\mathbf{s}}_t} + \epsilon}$$
$$\mathbf{x}_t \leftarrow \mathbf{x}_{t-1} - \mathbf{g}_t'.$$""",
    inputs={
        r"\mathbf{v}_t": normal(5),
        r"\mathbf{s}_t": positive(5),
        r"\mathbf{x}_{t-1}": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\eta": unit(),
        r"\epsilon": unit(),
    },
    expect=lambda v, s, x, a, b, t, lr, e: x - lr * v / (1 - a**t) / (np.sqrt(s / (1 - b**t)) + e),
    source="d2l-ai/d2l-en chapter_optimization/adam.md; 3 displays joined",
    batch=[r"\mathbf{v}_t", r"\mathbf{s}_t", r"\mathbf{x}_{t-1}"],
)

case(
    "d2l-gmf",
    r"""\mathbf{x} = \mathbf{p}_u \odot \mathbf{q}_i \\
\hat{y}_{ui} = \alpha(\mathbf{h}^\top \mathbf{x}),""",
    inputs={
        r"\mathbf{p}_u": normal(5),
        r"\mathbf{q}_i": normal(5),
        r"\mathbf{h}": normal(5),
        r"\alpha": function(np.tanh),
    },
    expect=lambda p, q, h, f: f(h @ (p * q)),
    source="d2l-ai/d2l-en chapter_recommender-systems/neumf.md; one user and one item",
    batch=[r"\mathbf{p}_u", r"\mathbf{q}_i"],
)

case(
    "weng-contrastive-pair",
    r"""-\log\frac{\exp(f(\mathbf{x})^\top f(\mathbf{x}^+) / \tau)}{ \exp(f(\mathbf{x})^\top f(\mathbf{x}^+) / \tau) + \sum_{i=1}^M \exp(f(\mathbf{x})^\top f(\mathbf{x}_i^-) / \tau)}""",
    inputs={
        r"\mathbf{x}": normal(5),
        r"\mathbf{x}^+": normal(5),
        r"\mathbf{x}^-": normal(7, 5),
        r"\tau": unit(),
        r"f": function(layer(5, 3)),
    },
    expect=lambda x, p, n, t, f: -log_softmax(f(np.vstack([p, n])) @ f(x) / t)[0],
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; the term inside the expectation",
    batch=[r"\mathbf{x}", r"\mathbf{x}^+"],
)

case(
    "gat-averaged-heads",
    r"""\vec{h}'_i = \sigma\left(\frac{1}{K}\sum_{k=1}^K \sum_{j\in\mathcal{N}_i}\alpha_{ij}^k{\bf W}^k\vec{h}_j\right)""",
    inputs={
        r"\vec{h}": normal(5, 3),
        r"\alpha": unit(2, 5, 5),
        r"{\bf W}": normal(2, 4, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\sigma": function(np.tanh),
    },
    expect=lambda h, a, W, A, f: f(np.einsum("kij,kab,jb->ia", a * A, W, h) / 2),
    source="gat/iclr2018_conference.tex; sigma is any activation, so it is an input; alpha has axes k, i, j",
    batch=[r"\vec{h}"],
)

case(
    "dpo-bradley-terry",
    r"""\label{eq:bradley-terry} p^*(y_1\succ y_2 \mid x)=\frac{\exp\left(r^*(x, y_1)\right)}{\exp\left(r^*(x, y_1)\right) + \exp\left(r^*(x, y_2)\right)}.""",
    inputs={r"x": normal(3), r"y_1": normal(4), r"y_2": normal(4), r"r^*": function(reward)},
    expect=lambda x, a, b, r: expit(r(x, a) - r(x, b)),
    source="dpo/main.tex",
    batch=[r"x", r"y_1", r"y_2"],
)

case(
    "ddim-coloured-beta",
    r"""{\color{teal} \beta_t} = 1 - \frac{\alpha_t}{\alpha_{t-1}}""",
    inputs={r"\alpha_t": unit(), r"\alpha_{t-1}": unit()},
    expect=lambda a, b: (b - a) / b,
    source="ddim/sections/9_appendix.tex; part of a display",
)

case(
    "rope-linear-kernel-attention",
    r"""\def\Q{{\boldsymbol Q}}
\def\K{{\boldsymbol K}}
\def\V{{\boldsymbol V}}
\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\v{{\boldsymbol v}}
\operatorname{Attention}(\Q,\K,\V)_m=\frac{\sum_{n=1}^{N}\phi(\q_m)^{\intercal}\varphi(\k_n)\v_n}{\sum_{n=1}^{N}\phi(\q_m)^{\intercal}\varphi(\k_n)}, \label{fn:linear-attention}""",
    inputs={
        r"\q": normal(5, 3),
        r"\k": normal(5, 3),
        r"\v": normal(5, 4),
        r"\phi": function(expit),
        r"\varphi": function(np.exp),
    },
    expect=lambda q, k, v, f, g: (s := f(q) @ g(k).T) @ v / s.sum(1, keepdims=True),
    source="rope/roformer_arxiv.tex; m is free on both sides",
    batch=[r"\q", r"\k", r"\v"],
)

case(
    "rlhf-outcome-loss",
    r"""$$\mathcal{L}_{\text{CE}}(\theta) = -\mathbb{E}_{(s,r)\sim \mathcal{D}}[r\log p_\theta(s) + (1-r)\log(1-p_\theta(s))]$$""",
    inputs={r"s": normal(7, 3), r"r": bits(7), r"p_\theta": function(lambda s: expit(mix(s)))},
    expect=lambda s, r, p: in_torch(F.binary_cross_entropy, p(s), r),
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
)

case(
    "weng-cpc-score",
    r"""f_k(\mathbf{x}_{t+k}, \mathbf{c}_t) = \exp(\mathbf{z}_{t+k}^\top \mathbf{W}_k \mathbf{c}_t)""",
    inputs={r"\mathbf{z}_{t+k}": normal(4), r"\mathbf{c}_t": normal(3), r"\mathbf{W}_k": normal(4, 3)},
    expect=lambda z, c, W: np.exp(z @ W @ c),
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; the proportionality cut",
    batch=[r"\mathbf{z}_{t+k}", r"\mathbf{c}_t"],
)

case(
    "weng-cosine-schedule",
    r"""\bar{\alpha}_t = \frac{f(t)}{f(0)}\quad\text{where }f(t)=\cos\Big(\frac{t/T+s}{1+s}\cdot\frac{\pi}{2}\Big)""",
    inputs={r"t": integers(10), r"T": const(10), r"s": unit()},
    expect=lambda t, T, s: np.cos((t / T + s) / (1 + s) * np.pi / 2) / np.cos(s / (1 + s) * np.pi / 2),
    source="lilianweng/lilianweng.github.io posts/2021-07-11-diffusion-models/index.html; part of a display",
    batch=[r"t"],
)

case(
    "dlbook-soft-threshold",
    r"""\begin{align}
w_i = \text{sign}(w_i^*) \max\Big\{ |w_i^*| - \frac{\alpha}{H_{i,i}} , 0\Big\} .
\end{align}""",
    inputs={r"w^*": normal(5), r"H": spd(5), r"\alpha": positive()},
    expect=lambda w, H, a: w - np.clip(w, -a / np.diag(H), a / np.diag(H)),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex",
)

case(
    "dlbook-dbm-energy",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\newcommand{\Vtheta}{\boldsymbol{\theta}}
\begin{align}
    E(\Vv, \Vh^{(1)}, \Vh^{(2)}, \Vh^{(3)}; \Vtheta)  = -\Vv^\top \MW^{(1)}\Vh^{(1)}
 - \Vh^{(1)^\top}\MW^{(2)}\Vh^{(2)}- \Vh^{(2)^\top}\MW^{(3)}\Vh^{(3)}.
\end{align}""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh^{(1)}": normal(4),
        r"\Vh^{(2)}": normal(3),
        r"\Vh^{(3)}": normal(2),
        r"\MW^{(1)}": normal(5, 4),
        r"\MW^{(2)}": normal(4, 3),
        r"\MW^{(3)}": normal(3, 2),
    },
    expect=lambda v, a, b, c, A, B, C: -(v @ A @ a + a @ B @ b + b @ C @ c),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh^{(1)}", r"\Vh^{(2)}", r"\Vh^{(3)}"],
)

case(
    "spinningup-surrogate",
    r"""\newcommand{\E}{{\mathrm E}}
\newcommand{\underE}[2]{\underset{\begin{subarray}{c}#1 \end{subarray}}{\E}\left[ #2 \right]}
{\mathcal L}(\theta_k, \theta) = \underE{s,a \sim \pi_{\theta_k}}{
\frac{\pi_{\theta}(a|s)}{\pi_{\theta_k}(a|s)} A^{\pi_{\theta_k}}(s,a)
},""",
    inputs={
        r"s": normal(7, 3),
        r"a": normal(7, 2),
        r"\pi_{\theta}": function(policy(1)),
        r"\pi_{\theta_k}": function(policy(2)),
        r"A^{\pi_{\theta_k}}": function(reward),
    },
    expect=lambda s, a, p, q, A: np.mean(p(a, s) / q(a, s) * A(s, a)),
    source="openai/spinningup docs/algorithms/trpo.rst; macros from docs/conf.py",
)

case(
    "mlcs-mercer-entries",
    r"""\begin{equation}
k_{ij}=(\vec{\Lambda}^{\frac{1}{2}}\vec{U}_{:,i})^T(\vec{\Lambda}^{\frac{1}{2}}\vec{U}_{:,j})
\end{equation}""",
    inputs={r"\vec{\Lambda}": const(np.diag([0.5, 2.0, 3.0])), r"\vec{U}": normal(3, 5)},
    expect=lambda L, U: U.T @ L @ U,
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
)

case(
    "mlcs-factor-bound",
    r"""\begin{equation}
L_{\mathrm{max}}=\lfloor D+0.5(1-\sqrt{1+8D}) \rfloor
\end{equation}""",
    inputs={r"D": const(13)},
    expect=lambda D: max(L for L in range(D) if D + L * D - L * (L - 1) / 2 <= D * (D + 1) / 2),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
)

case(
    "labml-group-statistics",
    r"""$$\hat{x}_i = \frac{1}{\sigma_i} (x_i - \mu_i)$$
\begin{align}
\mu_i &= \frac{1}{m} \sum_{k \in \mathcal{S}_i} x_k \\
\sigma_i  &= \sqrt{\frac{1}{m} \sum_{k \in \mathcal{S}_i} (x_k - \mu_i)^2 + \epsilon}
\end{align}""",
    inputs={
        r"x": normal(8),
        r"\mathcal{S}": const(np.kron(np.eye(2), np.ones((4, 4))).astype(bool)),
        r"m": const(4),
        r"\epsilon": unit(),
    },
    expect=lambda x, S, m, e: in_torch(F.group_norm, x[None], 2, eps=e)[0],
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/normalization/group_norm/__init__.py; 2 displays joined; S is a boolean matrix",
    batch=[r"x"],
)

case(
    "mmd-unbiased",
    r"""$$\text{MMD}^2 = \frac{1}{n(n-1)}\sum_{i \neq j} k(x_i, x_j) + \frac{1}{m(m-1)}\sum_{i \neq j} k(y_i, y_j) - \frac{2}{nm}\sum_{i,j} k(x_i, y_j)$$
$$\text{where } k(a, b) = \exp\left(-\frac{\|a - b\|^2}{2\sigma^2}\right)$$""",
    inputs={r"x": normal(5, 3), r"y": normal(7, 3), r"\sigma": positive(), r"n": const(5), r"m": const(7)},
    expect=lambda x, y, s, n, m: (
        others((k := lambda a, b: np.exp(-cdist(a, b, "sqeuclidean") / 2 / s**2))(x, x)).sum() / 20
        + others(k(y, y)).sum() / 42
        - 2 * k(x, y).mean()
    ),
    source="public notes on GitHub; the kernel from the text appended",
)

case(
    "linear-attention-state",
    r"""$$\mathbf{S}_t = \mathbf{S}_{t-1} + \mathbf{k}_t \mathbf{v}_t^\top, \qquad \mathbf{o}_t = \mathbf{q}_t^\top \, \mathbf{S}_t$$""",
    inputs={
        r"\mathbf{S}_{t-1}": normal(3, 4),
        r"\mathbf{k}_t": normal(3),
        r"\mathbf{v}_t": normal(4),
        r"\mathbf{q}_t": normal(3),
    },
    expect=lambda S, k, v, q: {r"\mathbf{S}_t": S + np.outer(k, v), r"\mathbf{o}_t": q @ S + (q @ k) * v},
    source="public notes on GitHub",
    batch=[r"\mathbf{S}_{t-1}", r"\mathbf{k}_t", r"\mathbf{v}_t", r"\mathbf{q}_t"],
)

case(
    "backprop-error",
    r"""$$\delta^{(l)} = (W^{(l+1)})^T \delta^{(l+1)} \odot \sigma'(z^{(l)})$$""",
    inputs={
        r"W^{(l+1)}": normal(3, 5),
        r"\delta^{(l+1)}": normal(3),
        r"z^{(l)}": normal(5),
        r"\sigma'": function(lambda z: expit(z) * expit(-z)),
    },
    expect=lambda W, d, z, f: gradient(lambda z: torch.tensor(d @ W) @ torch.sigmoid(z), z),
    source="public notes on GitHub; the derivative of the activation is an input",
    batch=[r"\delta^{(l+1)}", r"z^{(l)}"],
)

case(
    "conv-bracket-indices",
    r"""$$O[i,j] = \sum_{m=0}^{k-1} \sum_{n=0}^{k-1} I[i+m,\ j+n] \cdot K[m,n] + b$$""",
    inputs={r"I": normal(7, 9), r"K": normal(3, 3), r"b": normal()},
    expect=lambda I, K, b: signal.correlate2d(I, K, "valid") + b,
    source="public notes on GitHub",
    batch=[r"I"],
)

case(
    "consistency-model",
    r"""$$f_\theta(x_t, \sigma_t) = c_{\text{skip}}(\sigma_t) x_t + c_{\text{out}}(\sigma_t) F_\theta(x_t, \sigma_t)$$
$$\text{where } c_{\text{skip}}(\sigma) = \frac{\sigma_d^2}{\sigma_d^2 + (\sigma - \sigma_0)^2} \text{ and } c_{\text{out}}(\sigma) = \frac{\sigma_d(\sigma - \sigma_0)}{\sqrt{\sigma_d^2 + \sigma^2}}$$""",
    inputs={
        r"x_t": normal(5),
        r"\sigma_t": positive(),
        r"\sigma_d": positive(),
        r"\sigma_0": unit(),
        r"F_\theta": function(denoiser),
    },
    expect=lambda x, s, d, z, f: x / (1 + ((s - z) / d) ** 2) + d * (s - z) / np.hypot(d, s) * f(x, s),
    source="public notes on GitHub; the definitions from the text appended",
    batch=[r"x_t"],
)
