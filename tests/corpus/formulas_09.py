"""Forty formulas from library documentation, papers and notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references_07_11 import (
    NEIGHBOURS,
    bits,
    cosine,
    denoiser,
    gradient,
    layer,
    others,
    reward,
    sq,
    standardise,
    via_jax,
)
from numpy.linalg import norm, solve
from scipy import signal, special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, softmax

case(
    "torch-hardshrink",
    r"""\text{HardShrink}(x) = \begin{cases} x, & \text{ if } x > \lambda \\ x, & \text{ if } x < -\lambda \\ 0, & \text{ otherwise } \end{cases}""",
    inputs={r"x": normal(3, 7), r"\lambda": unit()},
    expect=lambda x, l: in_torch(F.hardshrink, x, l),
    source="torch.nn.Hardshrink",
    batch=[r"x"],
)

case(
    "torch-nll-mean",
    r"""\ell(x, y) = \sum_{n=1}^N \frac{1}{\sum_{n=1}^N w_{y_n}} l_n""",
    inputs={r"l": positive(7), r"y": integers(4, 7), r"w": positive(4)},
    expect=lambda l, y, w: in_torch(F.nll_loss, -np.outer(l / w[y], np.ones(4)), y, w),
    source="torch.nn.NLLLoss; the 'mean' branch alone",
)

case(
    "torch-bmm",
    r"""\text{out}_i = \text{input}_i \mathbin{@} \text{mat2}_i""",
    inputs={r"\text{input}": normal(2, 5, 3), r"\text{mat2}": normal(2, 3, 4)},
    expect=lambda a, b: in_torch(torch.bmm, a, b),
    source="torch.bmm",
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
    "torch-trapezoid-uniform",
    r"""\begin{aligned} \sum_{i = 1}^{n} \frac{\Delta x}{2} (y_i + y_{i-1}) \end{aligned}""",
    inputs={r"y": normal(7), r"\Delta x": positive()},
    expect=lambda y, d: in_torch(torch.trapezoid, y, dx=d),
    source="torch.trapezoid",
    batch=[r"y"],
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
    "torch-cosine-recursive",
    r"""\eta_{t+1} = \eta_{\min} + (\eta_t - \eta_{\min}) \cdot \frac{1 + \cos\left(\frac{(T_{cur}+1) \pi}{T_{max}}\right)} {1 + \cos\left(\frac{T_{cur} \pi}{T_{max}}\right)}""",
    inputs={r"\eta_t": positive(), r"\eta_{\min}": const(0.1), r"T_{cur}": const(3), r"T_{max}": const(10)},
    expect=lambda e, lo, t, T: (
        lo + (e - lo) * (np.cos((t + 1) * np.pi / 2 / T) / np.cos(t * np.pi / 2 / T)) ** 2
    ),
    source="torch.optim.lr_scheduler.CosineAnnealingLR",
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
    "scipy-inverse-wishart",
    r"""f(S) = \frac{|\Sigma|^\frac{\nu}{2}}{2^{ \frac{\nu p}{2} } |S|^{\frac{\nu + p + 1}{2}} \Gamma_p \left(\frac{\nu}{2} \right)} \exp\left( -tr(\Sigma S^{-1}) / 2 \right)""",
    inputs={
        r"S": spd(2),
        r"\Sigma": spd(2),
        r"\nu": const(3.5),
        r"p": const(2),
        r"\Gamma_p": function(lambda a: np.exp(special.multigammaln(a, 2))),
    },
    expect=lambda S, V, nu, p, G: stats.invwishart.pdf(S, nu, V),
    source="scipy.stats.invwishart",
    batch=[r"S"],
)

case(
    "scipy-gamma",
    r"""f(x, \alpha, \beta) = \frac{\beta^\alpha x^{\alpha - 1} e^{-\beta x }}{\Gamma(\alpha)}""",
    inputs={r"x": positive(5), r"\alpha": positive(), r"\beta": positive()},
    expect=lambda x, a, b: stats.gamma.pdf(x, a, scale=1 / b),
    source="scipy.stats.gamma",
    batch=[r"x"],
)

case(
    "scipy-softmax",
    r"""\sigma(x)_j = \frac{e^{x_j}}{\sum_k e^{x_k}}""",
    inputs={r"x": normal(5)},
    expect=lambda x: softmax(x),
    source="scipy.special.softmax",
    batch=[r"x"],
)

case(
    "jax-gelu-erfc",
    r"""\mathrm{gelu}(x) = \frac{x}{2} \left(\mathrm{erfc} \left( \frac{-x}{\sqrt{2}} \right) \right)""",
    inputs={r"x": normal(3, 5)},
    expect=lambda x: via_jax("nn.gelu", x, approximate=False),
    source="jax.nn.gelu",
    batch=[r"x"],
)

case(
    "jax-triangular",
    r"""f(x; a, b, c) = \frac{2}{c-a} \left\{ \begin{array}{ll} \frac{x-a}{b-a} & a \leq x \leq b \\ \frac{c-x}{c-b} & b \leq x \leq c \end{array} \right.""",
    inputs={r"x": positive(7), r"a": const(0.0), r"b": const(1.0), r"c": const(2.5)},
    expect=lambda x, a, b, c: stats.triang.pdf(x, (b - a) / (c - a), a, c - a),
    source="jax.random.triangular",
    batch=[r"x"],
)

case(
    "pyg-rgcn",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta}_{\textrm{root}} \cdot \mathbf{x}_i + \sum_{r \in \mathcal{R}} \sum_{j \in \mathcal{N}_r(i)} \frac{1}{|\mathcal{N}_r(i)|} \mathbf{\Theta}_r \cdot \mathbf{x}_j,""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(np.stack([NEIGHBOURS, NEIGHBOURS.T])),
        r"\mathbf{\Theta}_{\textrm{root}}": normal(4, 3),
        r"\mathbf{\Theta}": normal(2, 4, 3),
    },
    expect=lambda x, A, R, W: (
        x @ R.T + sum(a / a.sum(1, keepdims=True) @ x @ w.T for a, w in zip(A, W, strict=False))
    ),
    source="torch_geometric.nn.conv.RGCNConv); N has axes r, i, j",
    batch=[r"\mathbf{x}"],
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
    "sklearn-gaussian-nb",
    r"""P(x_i \mid y) = \frac{1}{\sqrt{2\pi\sigma^2_y}} \exp\left(-\frac{(x_i - \mu_y)^2}{2\sigma^2_y}\right)""",
    inputs={r"x_i": normal(), r"\mu_y": normal(), r"\sigma_y": positive()},
    expect=lambda x, m, s: stats.norm.pdf(x, m, s),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst; one class",
    batch=[r"x_i"],
)

case(
    "optax-adamw",
    r"""\begin{align*} v_t &\leftarrow \beta_2 \cdot v_{t-1} + (1-\beta_2) \cdot {g_t}^2 \\ \hat{m}_t &\leftarrow m_t / {(1-\beta_1^t)} \\ \hat{v}_t &\leftarrow v_t / {(1-\beta_2^t)} \\ u_t &\leftarrow -\alpha_t \cdot \left( \hat{m}_t / \left({\sqrt{\hat{v}_t + \bar{\varepsilon}} + \varepsilon} \right) + \lambda \theta_{t} \right) \end{align*}""",
    inputs={
        r"m_t": normal(5),
        r"v_{t-1}": positive(5),
        r"g_t": normal(5),
        r"\theta_{t}": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha_t": unit(),
        r"\lambda": unit(),
    },
    expect=lambda m, v, g, w, a, b, t, eb, e, lr, l: {
        "v_t": (V := b * v + (1 - b) * g * g),
        "u_t": -lr * l * w - lr * m / (1 - a**t) / (np.sqrt(V / (1 - b**t) + eb) + e),
    },
    source="optax.adamw (excerpt); the reference follows the docstring",
    batch=[r"m_t", r"v_{t-1}", r"g_t", r"\theta_{t}"],
)

case(
    "cs231n-attribute-hinge",
    r"""L_i = \sum_j \max(0, 1 - y_{ij} f_j)""",
    inputs={r"y": const(np.where(NEIGHBOURS[:3], 1.0, -1.0)), r"f": normal(5)},
    expect=lambda y, f: np.clip(1 - y * f, 0, None).sum(1),
    source="cs231n/neural-networks-2.md; i is free on both sides",
)

case(
    "d2l-gaussian-likelihood",
    r"""P(y \mid \mathbf{x}) = \frac{1}{\sqrt{2 \pi \sigma^2}} \exp\left(-\frac{1}{2 \sigma^2} (y - \mathbf{w}^\top \mathbf{x} - b)^2\right).""",
    inputs={
        r"y": normal(),
        r"\mathbf{x}": normal(3),
        r"\mathbf{w}": normal(3),
        r"b": normal(),
        r"\sigma": positive(),
    },
    expect=lambda y, x, w, b, s: stats.norm.pdf(y, w @ x + b, s),
    source="d2l-en/linear-regression.md",
    batch=[r"y", r"\mathbf{x}"],
)

case(
    "d2l-linear-rnn",
    r"""$$\mathbf{h}_t = \mathbf{W}_{hx} \mathbf{x}_t + \mathbf{W}_{hh} \mathbf{h}_{t-1} \text{ and }
\mathbf{o}_t = \mathbf{W}_{oh} \mathbf{h}_t$$""",
    inputs={
        r"\mathbf{x}_t": normal(3),
        r"\mathbf{h}_{t-1}": normal(4),
        r"\mathbf{W}_{hx}": normal(4, 3),
        r"\mathbf{W}_{hh}": normal(4, 4),
        r"\mathbf{W}_{oh}": normal(2, 4),
    },
    expect=lambda x, h, A, B, C: {r"\mathbf{h}_t": A @ x + B @ h, r"\mathbf{o}_t": C @ (A @ x + B @ h)},
    source="d2l-ai/d2l-en chapter_recurrent-neural-networks/bptt.md",
    batch=[r"\mathbf{x}_t", r"\mathbf{h}_{t-1}"],
)

case(
    "d2l-cbow",
    r"""$$P(w_c \mid \mathcal{W}_o) = \frac{\exp\left(\mathbf{u}_c^\top \bar{\mathbf{v}}_o\right)}{\sum_{i \in \mathcal{V}} \exp\left(\mathbf{u}_i^\top \bar{\mathbf{v}}_o\right)}.$$""",
    inputs={r"\mathbf{u}": normal(7, 3), r"\bar{\mathbf{v}}_o": normal(3), r"c": integers(7)},
    expect=lambda u, v, c: softmax(u @ v)[c],
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md; c is a word index",
    batch=[r"\bar{\mathbf{v}}_o"],
)

case(
    "d2l-sigmoid-derivative",
    r"""\frac{d}{dx} \operatorname{sigmoid}(x) = \frac{\exp(-x)}{(1 + \exp(-x))^2} = \operatorname{sigmoid}(x)\left(1-\operatorname{sigmoid}(x)\right).""",
    inputs={r"x": normal(5)},
    expect=lambda x: gradient(lambda x: x.sigmoid().sum(), x),
    source="d2l-en/mlp.md",
    batch=[r"x"],
)

case(
    "gcn-labelled-cross-entropy",
    r"""\mathcal{L}= -\sum_{l\in\mathcal{Y}_L}\sum_{f=1}^F Y_{lf} \ln Z_{lf} \, , \label{eq:}""",
    inputs={r"Y": simplex(5, 3), r"Z": simplex(5, 3)},
    expect=lambda Y, Z: in_torch(F.cross_entropy, np.log(Z), Y, reduction="sum"),
    source="gcn/main.tex; the rows given are the labelled nodes",
)

case(
    "retnet-block",
    r"""\begin{aligned} \label{eq:arch} Y^l &= \mathrm{MSR}(\mathrm{LN}(X^l)) + X^l \\ X^{l+1} &= \mathrm{FFN}(\mathrm{LN}(Y^l)) + Y^l \end{aligned}""",
    inputs={
        r"X^l": normal(5, 4),
        r"\mathrm{MSR}": function(layer(4, 4, 1)),
        r"\mathrm{FFN}": function(layer(4, 4, 2)),
        r"\mathrm{LN}": function(standardise),
    },
    expect=lambda X, m, f, n: (Y := X + m(n(X))) + f(n(Y)),
    source="retnet/main.tex; the sublayers are inputs",
    batch=[r"X^l"],
)

case(
    "ddpm-mean-matching",
    r"""\newcommand{\E}{\mathbb{E}}
\newcommand{\Eb}[2]{\E_{#1}\!\left[#2\right]}
\newcommand{\bx}{\mathbf{x}}
\newcommand{\bmu}{{\boldsymbol{\mu}}}
L_{t-1} = \Eb{q}{ \frac{1}{2\sigma_t^2} \|\tilde\bmu_t(\bx_t,\bx_0) - \bmu_\theta(\bx_t, t)\|^2 } + C \label{eq:vb_term_orig}""",
    inputs={
        r"\bx_t": normal(7, 3),
        r"\bx_0": normal(7, 3),
        r"t": const(4),
        r"\sigma_t": positive(),
        r"C": normal(),
        r"\tilde\bmu_t": function(lambda a, b: 0.3 * a + 0.6 * b),
        r"\bmu_\theta": function(denoiser),
    },
    expect=lambda x, z, t, s, C, f, g: sq(f(x, z) - g(x, t)).mean() / 2 / s**2 + C,
    source="ddpm/main.tex; the samples are stacked",
)

case(
    "rope-untied-score",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\def\p{{\boldsymbol p}}
\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n +\p_m^{\intercal}\mathbf{U}_q^{\intercal}\mathbf{U}_k\p_n+b_{i,j} \label{fn:rela-posi4}""",
    inputs={
        r"\x_m": normal(5),
        r"\x_n": normal(5),
        r"\p_m": normal(4),
        r"\p_n": normal(4),
        r"\W_q": normal(3, 5),
        r"\W_k": normal(3, 5),
        r"\mathbf{U}_q": normal(3, 4),
        r"\mathbf{U}_k": normal(3, 4),
        r"b_{i,j}": normal(),
    },
    expect=lambda x, y, p, q, A, B, C, D, b: (A @ x) @ (B @ y) + (C @ p) @ (D @ q) + b,
    source="rope/roformer_arxiv.tex; one pair of positions",
    batch=[r"\x_m", r"\x_n"],
)

case(
    "rlhf-softplus-loss",
    r"""$$\mathcal{L}(\theta) = \log \left( 1 + e^{r_{\theta}(y_r \mid x) - r_{\theta}(y_c \mid x)} \right)$$""",
    inputs={r"x": normal(3), r"y_c": normal(4), r"y_r": normal(4), r"r_{\theta}": function(reward)},
    expect=lambda x, c, r, f: -log_expit(f(c, x) - f(r, x)),
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
    batch=[r"x", r"y_c", r"y_r"],
)

case(
    "rlhf-bradley-terry-scores",
    r"""$$P(i > j) = \frac{e^{r_i}}{e^{r_i} + e^{r_j}} = \sigma(r_i-r_j).$$""",
    inputs={r"r_i": normal(), r"r_j": normal()},
    expect=lambda a, b: softmax([a, b])[0],
    source="natolambert/rlhf-book book/chapters/05-reward-models.md; one pair of items",
    batch=[r"r_i", r"r_j"],
)

case(
    "weng-mixup",
    r"""I_\text{mixup} \gets \alpha I_1 + (1-\alpha) I_2""",
    inputs={r"I_1": normal(4, 5), r"I_2": normal(4, 5), r"\alpha": unit()},
    expect=lambda a, b, t: in_torch(torch.lerp, b, a, t),
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; I_1 and I_2 are images",
    batch=[r"I_1", r"I_2"],
)

case(
    "weng-classifier-guidance",
    r"""\bar{\boldsymbol{\epsilon}}_\theta(\mathbf{x}_t, t) = \boldsymbol{\epsilon}_\theta(x_t, t) - \sqrt{1 - \bar{\alpha}_t} \; w \nabla_{\mathbf{x}_t} \log f_\phi(y \vert \mathbf{x}_t)""",
    inputs={
        r"\mathbf{x}_t": normal(5),
        r"t": const(3),
        r"\bar{\alpha}_t": unit(),
        r"w": positive(),
        r"\nabla_{\mathbf{x}_t} \log f_\phi(y \vert \mathbf{x}_t)": normal(5),
        r"\boldsymbol{\epsilon}_\theta": function(denoiser),
    },
    expect=lambda x, t, a, w, g, f: f(x, t) - w * g * (1 - a) ** 0.5,
    source="lilianweng/lilianweng.github.io posts/2021-07-11-diffusion-models/index.html; the classifier's gradient is an input",
    batch=[r"\mathbf{x}_t", r"\nabla_{\mathbf{x}_t} \log f_\phi(y \vert \mathbf{x}_t)"],
)

case(
    "dlbook-regularised-optimum",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MQ}{\boldsymbol{\mathit{Q}}}
\newcommand{\MI}{\boldsymbol{\mathit{I}}}
\newcommand{\VLambda}{\boldsymbol{\Lambda}}
\begin{align}
 \tilde \Vw &= ( \MQ \VLambda \MQ^\top + \alpha \MI)^{-1} \MQ \VLambda \MQ^\top \Vw^* \\
 &=  [ \MQ( \VLambda+ \alpha \MI)  \MQ^\top ]^{-1} \MQ \VLambda \MQ^\top \Vw^* \\
 &= \MQ( \VLambda+ \alpha \MI)^{-1} \VLambda \MQ^\top \Vw^*. \label{eq:713L2}
\end{align}""",
    inputs={
        r"\MQ": const(stats.ortho_group.rvs(3, random_state=0)),
        r"\VLambda": const(np.diag([0.5, 2.0, 3.0])),
        r"\alpha": positive(),
        r"\Vw^*": normal(3),
    },
    expect=lambda Q, L, a, w: Q @ (np.diag(L) / (np.diag(L) + a) * (w @ Q)),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; macros from math_symbol.tex",
)

case(
    "dlbook-dbm-conditional",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
P(h_i^{(1)}=1  \mid  \Vv, \Vh^{(2)}) &= \sigma \big( \Vv^\top  \MW_{:,i}^{(1)}
 + \MW_{i,:}^{(2)}\Vh^{(2)} \big) ,""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh^{(2)}": normal(3),
        r"\MW^{(1)}": normal(5, 4),
        r"\MW^{(2)}": normal(4, 3),
    },
    expect=lambda v, h, A, B: expit(v @ A + B @ h),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; part of a display; i is free on both sides; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh^{(2)}"],
)

case(
    "mlcs-factor-posterior",
    r"""\begin{align}
\vec{\Sigma}_i & \triangleq (\vec{\Sigma}_0^{-1}+\vec{W}^T\vec{\Psi}^{-1}\vec{W})^{-1} \\
\vec{\mu}_i & \triangleq \vec{\Sigma}_i[\vec{W}^T\vec{\Psi}^{-1}(\vec{x}_i-\vec{\mu})+\vec{\Sigma}_0^{-1}\vec{\mu}_0]
\end{align}""",
    inputs={
        r"\vec{x}_i": normal(5),
        r"\vec{\mu}": normal(5),
        r"\vec{\mu}_0": normal(3),
        r"\vec{\Sigma}_0": spd(3),
        r"\vec{W}": normal(5, 3),
        r"\vec{\Psi}": spd(5),
    },
    expect=lambda x, m, z, S, W, P: z + S @ W.T @ solve(W @ S @ W.T + P, x - m - W @ z),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex; part of a display, the special cases cut; one sample",
    batch=[r"\vec{x}_i"],
)

case(
    "mlcs-frobenius",
    r"""\begin{equation}
\lVert A\rVert_F \triangleq \sqrt{\sum\limits_{i=1}^M \sum\limits_{j=1}^N a_{ij}^2}=\sqrt{\mathrm{tr}(\vec{A}^T\vec{A})}
\end{equation}""",
    inputs={r"\vec{A}": normal(5, 3)},
    expect=lambda A: norm(A),
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
    batch=[r"\vec{A}"],
)

case(
    "labml-stacked-input",
    r"""$$\hat{x}_t = \begin{pmatrix}
h_{t-1} \\
x_t
\end{pmatrix}$$""",
    inputs={r"h_{t-1}": normal(4), r"x_t": normal(3)},
    expect=lambda h, x: np.r_[h, x],
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/hypernetworks/hyper_lstm.py",
    batch=[r"h_{t-1}", r"x_t"],
)

case(
    "nt-xent",
    r"""\ell_{i, j}=-\log \frac{\exp \left(\operatorname{sim}\left(\boldsymbol{z}_{i}, \boldsymbol{z}_{j}\right) / \tau\right)}{\sum_{k=1}^{2 N} \mathbb{1}_{[k \neq i]} \exp \left(\operatorname{sim}\left(\boldsymbol{z}_{i}, \boldsymbol{z}_{k}\right) / \tau\right)}""",
    inputs={
        r"\boldsymbol{z}": normal(8, 3),
        r"\tau": unit(),
        r"N": const(4),
        r"\operatorname{sim}": function(cosine),
    },
    expect=lambda z, t, N, f: (
        np.log(others(np.exp(s := (1 - cdist(z, z, "cosine")) / t)).sum(1, keepdims=True)) - s
    ),
    source="public notes on GitHub; i and j are free on both sides",
)

case(
    "deep-embedded-clustering",
    r"""$$q_{ij} = \frac{(1 + \|z_i - \mu_j\|^2)^{-1}}{\sum_{j'} (1 + \|z_i - \mu_{j'}\|^2)^{-1}}, \quad p_{ij} = \frac{q_{ij}^2 / f_j}{\sum_{j'} q_{ij'}^2 / f_{j'}}, \quad f_j = \sum_i q_{ij}$$""",
    inputs={r"z": normal(7, 3), r"\mu": normal(4, 3)},
    expect=lambda z, m: {
        "q": (q := softmax(-np.log1p(cdist(z, m, "sqeuclidean")), axis=1)),
        "p": softmax(np.log(q**2 / q.sum(0)), axis=1),
    },
    source="public notes on GitHub",
)

case(
    "soft-dice",
    r"""$$\mathcal{L}_{\text{Dice}} = 1 - \frac{2 \sum p_i y_i + \epsilon}{\sum p_i + \sum y_i + \epsilon}, \qquad \epsilon = 10^{-5}$$""",
    inputs={r"p": unit(7), r"y": bits(7)},
    expect=lambda p, y: 1 - (2 * p @ y + 1e-5) / ((p + y).sum() + 1e-5),
    source="public notes on GitHub",
    batch=[r"p", r"y"],
)

case(
    "conv-function-indices",
    r"""$$\text{output}(i, j) = \sum_{m=0}^{K-1} \sum_{n=0}^{K-1} \text{input}(i+m, j+n) \cdot \text{kernel}(m, n)$$""",
    inputs={r"\text{input}": normal(7, 9), r"\text{kernel}": normal(3, 3)},
    expect=lambda x, k: signal.correlate2d(x, k, "valid"),
    source="public notes on GitHub",
    batch=[r"\text{input}"],
)

case(
    "token-attention-weights",
    r"""\mathbf{A} = \text{softmax}(\mathbf{Q}_ {\text{in}} \mathbf{K}_ {\text{in}}^{\mathsf{T}} / \sqrt{m})""",
    inputs={r"\mathbf{Q}_{\text{in}}": normal(5, 3), r"\mathbf{K}_{\text{in}}": normal(7, 3), r"m": const(3)},
    expect=lambda Q, K, m: in_torch(F.scaled_dot_product_attention, Q, K, np.eye(7)),
    source="public notes on GitHub; m is the width of the queries",
    batch=[r"\mathbf{Q}_{\text{in}}", r"\mathbf{K}_{\text{in}}"],
)
