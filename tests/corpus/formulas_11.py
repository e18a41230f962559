"""Forty formulas from library documentation, papers and notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, unit
from corpus.references_07_11 import (
    NEIGHBOURS,
    denoiser,
    labels,
    layer,
    mix,
    policy,
    rbf,
    reward,
    sq,
    standardise,
    wide,
)
from numpy.linalg import norm
from scipy import special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, softmax

case(
    "torch-relu6",
    r"""\text{ReLU6}(x) = \min(\max(0,x), 6)""",
    inputs={r"x": wide(3, 9)},
    expect=lambda x: in_torch(F.relu6, x),
    source="torch.nn.ReLU6",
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
    "torch-frac",
    r"""\text{out}_{i} = \text{input}_{i} - \left\lfloor |\text{input}_{i}| \right\rfloor * \operatorname{sgn}(\text{input}_{i})""",
    inputs={r"\text{input}": wide(7)},
    expect=lambda x: in_torch(torch.frac, x),
    source="torch.frac",
    batch=[r"\text{input}"],
)

case(
    "torch-bartlett",
    r"""w[n] = 1 - \left| \frac{2n}{N-1} - 1 \right| = \begin{cases} \frac{2n}{N - 1} & \text{if } 0 \leq n \leq \frac{N - 1}{2} \\ 2 - \frac{2n}{N - 1} & \text{if } \frac{N - 1}{2} < n < N \\ \end{cases},""",
    inputs={r"n": const(np.arange(8)), r"N": const(8)},
    expect=lambda n, N: in_torch(torch.bartlett_window, N, periodic=False, dtype=torch.float64),
    source="torch.bartlett_window",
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
    "torch-qr",
    r"""A = QR\mathrlap{\qquad Q \in \mathbb{K}^{m \times n}, R \in \mathbb{K}^{n \times n}}""",
    inputs={r"Q": normal(5, 3), r"R": normal(3, 3)},
    expect=lambda Q, R: Q @ R,
    source="torch.linalg.qr",
    batch=[r"Q", r"R"],
)

case(
    "scipy-yeojohnson-llf",
    r"""l = -\frac{N}{2} \log(\hat{\sigma}^2) + (\lambda - 1) \sum_i^N \text{sign}(x_i) \log(|x_i| + 1)""",
    inputs={r"x": normal(7), r"\hat{\sigma}": positive(), r"\lambda": normal()},
    expect=lambda x, s, l: stats.yeojohnson_llf(l, x) + 3.5 * np.log(stats.yeojohnson(x, l).var() / s**2),
    source="scipy.stats.yeojohnson_llf; the variance of the transformed data is an input",
    batch=[r"x"],
)

case(
    "scipy-log-laplace",
    r"""f(x, c) = \begin{cases}\frac{c}{2} x^{ c-1} &\text{for } 0 < x < 1\\ \frac{c}{2} x^{-c-1} &\text{for } x \ge 1 \end{cases}""",
    inputs={r"x": positive(7), r"c": positive()},
    expect=lambda x, c: stats.loglaplace.pdf(x, c),
    source="scipy.stats.loglaplace",
    batch=[r"x"],
)

case(
    "scipy-binomial-tail",
    r"""\mathrm{bdtr}(k, n, p) = \sum_{j=0}^{\lfloor k \rfloor} {{n}\choose{j}} p^j (1-p)^{n-j}""",
    inputs={r"k": const(3), r"n": const(8), r"p": unit()},
    expect=lambda k, n, p: special.bdtr(k, n, p),
    source="scipy.special.bdtr",
    batch=[r"p"],
)

case(
    "jax-gumbel",
    r"""f_{pdf}(x; \mu, \beta) = \frac{1}{\beta} \exp\left( -\frac{x - \mu}{\beta} - \exp\left( -\frac{x - \mu}{\beta} \right) \right)""",
    inputs={r"x": normal(5), r"\mu": normal(), r"\beta": positive()},
    expect=lambda x, m, b: stats.gumbel_r.pdf(x, m, b),
    source="jax.scipy.stats.gumbel_r.logpdf",
    batch=[r"x"],
)

case(
    "jax-multinomial",
    r"""f(x, n, p) = n! \prod_{i=1}^k \frac{p_i^{x_i}}{x_i!}""",
    inputs={r"x": lambda rng: rng.multinomial(7, [0.25] * 4), r"n": const(7), r"p": simplex(4)},
    expect=lambda x, n, p: stats.multinomial.pmf(x, n, p),
    source="jax.scipy.stats.multinomial.logpmf",
    batch=[r"x"],
)

case(
    "pyg-nnconv",
    r"""\mathbf{x}^{\prime}_i = \mathbf{\Theta} \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathbf{x}_j \cdot h_{\mathbf{\Theta}}(\mathbf{e}_{i,j}),""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 2),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{\Theta}": normal(4, 3),
        r"h_{\mathbf{\Theta}}": function(lambda e: layer(2, 12)(e).reshape(*e.shape[:-1], 3, 4)),
    },
    expect=lambda x, e, A, T, h: x @ T.T + np.einsum("ij,ja,ijab->ib", A * 1.0, x, h(e)),
    source="torch_geometric.nn.conv.NNConv; h gives one matrix per edge",
    batch=[r"\mathbf{x}"],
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
    "sklearn-label-ranking-loss",
    r"""ranking\_loss(y, \hat{f}) =  \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}} - 1} \frac{1}{||y_i||_0(n_\text{labels} - ||y_i||_0)} \left|\left\{(k, l): \hat{f}_{ik} \leq \hat{f}_{il}, y_{ik} = 1, y_{il} = 0 \right\}\right| \\
\text{where } \hat{f} \in \mathbb{R}^{n_\text{samples} \times n_\text{labels}}""",
    inputs={r"y": labels(5, 4), r"\hat{f}": normal(5, 4)},
    expect=lambda y, f: np.mean(
        [np.mean(s[t == 1][:, None] <= s[t == 0]) for t, s in zip(y, f, strict=False)]
    ),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst; the declaration from the text appended",
)

case(
    "optax-sgd-nesterov",
    r"""\begin{align*} m_t &\leftarrow g_t + \mu m_{t-1} \\ u_t &\leftarrow -\alpha_t (g_t + \mu m_t) \end{align*}""",
    inputs={r"g_t": normal(5), r"m_{t-1}": normal(5), r"\mu": unit(), r"\alpha_t": unit()},
    expect=lambda g, m, mu, a: {"m_t": g + mu * m, "u_t": -a * ((1 + mu) * g + mu * mu * m)},
    source="optax.sgd); the Nesterov branch alone",
    batch=[r"g_t", r"m_{t-1}"],
)

case(
    "cs231n-shifted-softmax",
    r"""\frac{e^{f_{y_i}}}{\sum_j e^{f_j}} = \frac{Ce^{f_{y_i}}}{C\sum_j e^{f_j}} = \frac{e^{f_{y_i} + \log C}}{\sum_j e^{f_j + \log C}}""",
    inputs={r"f": normal(5), r"y_i": integers(5), r"C": positive()},
    expect=lambda f, y, C: softmax(f)[y],
    source="cs231n/linear-classify.md; one sample, whose label is y_i",
    batch=[r"f", r"y_i"],
)

case(
    "cs231n-l2-loss",
    r"""L_i = \Vert f - y_i \Vert_2^2""",
    inputs={r"f": normal(5), r"y_i": normal(5)},
    expect=lambda f, y: in_torch(F.mse_loss, f, y, reduction="sum"),
    source="cs231n/neural-networks-2.md; one sample, whose target is y_i",
    batch=[r"f", r"y_i"],
)

case(
    "d2l-written-out-logits",
    r"""o_2 &= x_1 w_{21} + x_2 w_{22} + x_3 w_{23} + x_4 w_{24} + b_2,""",
    inputs={
        r"x_1": normal(),
        r"x_2": normal(),
        r"x_3": normal(),
        r"x_4": normal(),
        r"w_{21}": normal(),
        r"w_{22}": normal(),
        r"w_{23}": normal(),
        r"w_{24}": normal(),
        r"b_2": normal(),
    },
    expect=lambda *a: np.dot(a[:4], a[4:8]) + a[8],
    source="d2l-en/softmax-regression.md; part of a display",
    batch=[r"x_1", r"x_2", r"x_3", r"x_4"],
)

case(
    "d2l-collapsed-mlp",
    r"""\mathbf{O} = (\mathbf{X} \mathbf{W}^{(1)} + \mathbf{b}^{(1)})\mathbf{W}^{(2)} + \mathbf{b}^{(2)} = \mathbf{X} \mathbf{W}^{(1)}\mathbf{W}^{(2)} + \mathbf{b}^{(1)} \mathbf{W}^{(2)} + \mathbf{b}^{(2)} = \mathbf{X} \mathbf{W} + \mathbf{b}.""",
    inputs={
        r"\mathbf{X}": normal(5, 3),
        r"\mathbf{W}^{(1)}": normal(3, 4),
        r"\mathbf{b}^{(1)}": normal(4),
        r"\mathbf{W}^{(2)}": normal(4, 2),
        r"\mathbf{b}^{(2)}": normal(2),
    },
    expect=lambda X, A, a, B, b: (X @ A + a) @ B + b,
    source="d2l-en/mlp.md; the chain's last member has other symbols",
    batch=[r"\mathbf{X}"],
)

case(
    "d2l-bptt-powers",
    r"""\partial_{\mathbf{W}_{hx}} \mathbf{h}_t & = \sum_{j=1}^t \left(\mathbf{W}_{hh}^\top\right)^{t-j} \mathbf{x}_j.""",
    inputs={r"\mathbf{W}_{hh}": normal(3, 3), r"\mathbf{x}": normal(5, 3)},
    expect=lambda W, x: np.array(
        [sum(x[j] @ np.linalg.matrix_power(W, t - j) for j in range(t + 1)) for t in range(5)]
    ),
    source="d2l-ai/d2l-en chapter_recurrent-neural-networks/bptt.md; part of a display; t is free on both sides",
    batch=[r"\mathbf{x}"],
)

case(
    "d2l-neumf-prediction",
    r"""$$\hat{y}_{ui} = \sigma(\mathbf{h}^\top[\mathbf{x}, \phi^L(z^{(L)})]).$$""",
    inputs={
        r"\mathbf{x}": normal(3),
        r"z^{(L)}": normal(5),
        r"\mathbf{h}": normal(7),
        r"\phi^L": function(layer(5, 4)),
    },
    expect=lambda x, z, h, f: expit(h[:3] @ x + h[3:] @ f(z)),
    source="d2l-ai/d2l-en chapter_recommender-systems/neumf.md",
    batch=[r"\mathbf{x}", r"z^{(L)}"],
)

case(
    "gat-concatenated-heads",
    r"""\DeclareMathOperator*{\concat}{\scalebox{1}[1.5]{$\parallel$}}
\vec{h}'_i = \concat_{k=1}^K \sigma\left(\sum_{j\in\mathcal{N}_i}\alpha_{ij}^k{\bf W}^k\vec{h}_j\right)""",
    inputs={
        r"\vec{h}": normal(5, 3),
        r"\alpha": unit(2, 5, 5),
        r"{\bf W}": normal(2, 4, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\sigma": function(np.tanh),
    },
    expect=lambda h, a, W, A, f: np.hstack([f((c * A) @ h @ w.T) for c, w in zip(a, W, strict=False)]),
    source="gat/iclr2018_conference.tex; sigma is any activation, so it is an input; alpha has axes k, i, j",
    batch=[r"\vec{h}"],
)

case(
    "layernorm-feed-forward",
    r"""\newcommand{\T}{\top}
\newcommand{\actFunc}{{f}}
\newcommand{\bias}{{b}}
\newcommand{\weights}{{w}}
\newcommand{\hidden}{{h}}
\newcommand{\act}{{a}}
\act^l_i = {\weights^l_i}^\T \hidden^l \qquad \hidden^{l+1}_i = \actFunc(\act^l_i + \bias^l_i)""",
    inputs={
        r"\hidden^l": normal(5),
        r"\weights^l": normal(3, 5),
        r"\bias^l": normal(3),
        r"\actFunc": function(np.tanh),
    },
    expect=lambda h, w, b, f: f(in_torch(F.linear, h, w, b)),
    source="layernorm/ln_paper_arxiv.tex; macros from macros.tex; l is the layer, and i is free on both sides",
    batch=[r"\hidden^l"],
)

case(
    "dpo-partition",
    r"""\newcommand{\piref}{\pi_\text{ref}}
Z(x) = \sum_{y}\piref(y|x)\exp\left(\frac{1}{\beta}r(x, y)\right).""",
    inputs={
        r"x": normal(3),
        r"y": normal(7, 4),
        r"\beta": positive(),
        r"\piref": function(policy(1)),
        r"r": function(reward),
    },
    expect=lambda x, y, b, p, r: sum(p(a, x) * np.exp(r(x, a) / b) for a in y),
    source="dpo/main.tex; y is the stack of all answers",
)

case(
    "rope-transformer-xl-score",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\def\p{{\boldsymbol p}}
\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n+\x_m^{\intercal}\W_q^{\intercal}\widetilde{\W}_k\tilde{\p}_{m-n}+\mathbf{u}^{\intercal}\W_q^{\intercal}\W_k\x_n+\mathbf{v}^{\intercal}\W_q^{\intercal}\widetilde{\W}_k\tilde{\p}_{m-n} \label{fn:rela-posi2}""",
    inputs={
        r"\x_m": normal(5),
        r"\x_n": normal(5),
        r"\tilde{\p}_{m-n}": normal(4),
        r"\W_q": normal(3, 5),
        r"\W_k": normal(3, 5),
        r"\widetilde{\W}_k": normal(3, 4),
        r"\mathbf{u}": normal(5),
        r"\mathbf{v}": normal(5),
    },
    expect=lambda x, y, p, Q, K, R, u, v: (Q @ (x + u)) @ (K @ y) + (Q @ (x + v)) @ (R @ p),
    source="rope/roformer_arxiv.tex; one pair of positions",
    batch=[r"\x_m", r"\x_n"],
)

case(
    "batchnorm-per-dimension",
    r"""\newcommand{\xhat}{\widehat{x}}
\newcommand{\kk}{{(k)}}
\newcommand{\E}{\text{E}}
\newcommand{\Var}{\text{Var}}
\xhat^\kk = \frac{x^\kk-\E[x^\kk]}{ \sqrt{\Var[x^\kk]}}""",
    inputs={r"x^\kk": normal(7)},
    expect=lambda x: stats.zscore(x),
    source="batchnorm/arx.tex; the values of one dimension over the data",
)

case(
    "rlhf-instructgpt-loss",
    r"""$$\mathcal{L}(\theta) = - \frac{1}{\binom{K}{2}} \mathbb{E}_{(x, y_c, y_r)\sim D} \log \left( \sigma \left( r_{\theta}(y_c \mid x) - r_{\theta}(y_r \mid x) \right) \right)$$""",
    inputs={
        r"x": normal(7, 3),
        r"y_c": normal(7, 4),
        r"y_r": normal(7, 4),
        r"K": const(5),
        r"r_{\theta}": function(reward),
    },
    expect=lambda x, c, r, K, f: -log_expit(f(c, x) - f(r, x)).mean() / 10,
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
)

case(
    "weng-debiased-mixture",
    r"""p^-_x(\mathbf{x}') = (p(\mathbf{x}') - \eta^+ p^+_x(\mathbf{x}'))/\eta^-""",
    inputs={
        r"\mathbf{x}'": normal(5),
        r"\eta^+": unit(),
        r"\eta^-": unit(),
        r"p": function(lambda x: expit(mix(x))),
        r"p^+_x": function(lambda x: expit(mix(x, 1))),
    },
    expect=lambda x, a, b, p, q: (p(x) - a * q(x)) / b,
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html",
    batch=[r"\mathbf{x}'"],
)

case(
    "weng-compression-loss",
    r"""\mathcal{L}_{ac} = \| \textbf{old_mem}^{(i)} - g(\textbf{new_cm}^{(i)}) \|_2""",
    inputs={
        r"\textbf{old_mem}^{(i)}": normal(8),
        r"\textbf{new_cm}^{(i)}": normal(4),
        r"g": function(layer(4, 8)),
    },
    expect=lambda a, b, g: norm(a - g(b)),
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; the memories are given flat",
    batch=[r"\textbf{old_mem}^{(i)}", r"\textbf{new_cm}^{(i)}"],
)

case(
    "dlbook-weight-decay",
    r"""\newcommand{\Vw}{\boldsymbol{\mathit{w}}}
\newcommand{\MX}{\boldsymbol{\mathit{X}}}
\newcommand{\Vy}{\boldsymbol{\mathit{y}}}
\begin{align}
 \Vw \leftarrow (1-\epsilon \alpha)\Vw - \epsilon \nabla_{\Vw} J(\Vw;\MX, \Vy).
\end{align}""",
    inputs={
        r"\Vw": normal(5),
        r"\nabla_{\Vw} J(\Vw;\MX, \Vy)": normal(5),
        r"\epsilon": unit(),
        r"\alpha": unit(),
    },
    expect=lambda w, g, e, a: w - e * (g + a * w),
    source="exacity/deeplearningbook-chinese Chapter7/regularization.tex; the gradient is an input; macros from math_symbol.tex",
)

case(
    "dlbook-rbm-hidden",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\begin{align}
 P(h_j=1  \mid  \Vv) &= \frac{\exp \{ c_j + \Vv^\top \MW_{:,j} \} }{\exp\{ 0 \} + \exp \{ c_j + \Vv^\top \MW_{:,j}\}} \\
 &= \sigma (c_j + \Vv^\top \MW_{:,j}).
\end{align}""",
    inputs={r"\Vv": normal(5), r"c": normal(3), r"\MW": normal(5, 3)},
    expect=lambda v, c, W: expit(c + v @ W),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; the chain's first member cut; j is free on both sides; macros from math_symbol.tex",
    batch=[r"\Vv"],
)

case(
    "mlcs-product-kernel",
    r"""\begin{equation}
\kappa(\vec{x}_i,\vec{x}_j)=\frac{1}{(4\pi\sigma^2)^{D/2}}\exp\left(-\frac{1}{4\sigma^2}\lVert\vec{x}_i-\vec{x}_j\rVert^2\right)
\end{equation}""",
    inputs={r"\vec{x}_i": normal(3), r"\vec{x}_j": normal(3), r"\sigma": positive(), r"D": const(3)},
    expect=lambda a, b, s, D: stats.multivariate_normal.pdf(a, b, 2 * s * s),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex; x_i and x_j are the function's arguments",
    batch=[r"\vec{x}_i", r"\vec{x}_j"],
)

case(
    "mlcs-kernel-features",
    r"""\begin{equation}\label{eqn:kernel-machine}
\phi(\vec{x})=(\kappa(\vec{x},\vec{\mu}_1),\cdots,\kappa(\vec{x},\vec{\mu}_K))
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{\mu}": normal(5, 3), r"\kappa": function(rbf)},
    expect=lambda x, m, k: np.array([k(x, c) for c in m]),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex",
    batch=[r"\vec{x}"],
)

case(
    "labml-lstm-state",
    r"""$$c_t = \sigma(f_t) \odot c_{t-1} + \sigma(i_t) \odot \tanh(g_t) $$
$$h_t = \sigma(o_t) \odot \tanh(LN(c_t))$$""",
    inputs={
        r"f_t": normal(5),
        r"i_t": normal(5),
        r"g_t": normal(5),
        r"o_t": normal(5),
        r"c_{t-1}": normal(5),
        r"LN": function(standardise),
    },
    expect=lambda f, i, g, o, c, n: {
        "c_t": (C := expit(f) * c + expit(i) * np.tanh(g)),
        "h_t": expit(o) * np.tanh(n(C)),
    },
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/hypernetworks/hyper_lstm.py; 2 displays joined; LN is an input",
    batch=[r"f_t", r"i_t", r"g_t", r"o_t", r"c_{t-1}"],
)

case(
    "mppi-update",
    r"""\begin{aligned}
w_k &= \frac{\exp\!\left(-\frac{J^{(k)}-J_{\min}}{\lambda}\right)}
{\sum_{j=1}^{N}\exp\!\left(-\frac{J^{(j)}-J_{\min}}{\lambda}\right)},\\[4pt]
\mu_t &\leftarrow \sum_{k=1}^{N} w_k\,\tilde{u}_t^{(k)}.
\end{aligned}""",
    inputs={r"J": positive(7), r"J_{\min}": const(0.5), r"\lambda": positive(), r"\tilde{u}_t": normal(7, 3)},
    expect=lambda J, m, l, u: softmax(-J / l) @ u,
    source="public notes on GitHub; one time step",
)

case(
    "edm-denoiser",
    r"""$$D_{\boldsymbol{\theta}}(\mathbf{x}; \sigma) = c_{\text{skip}}(\sigma) \mathbf{x} + c_{\text{out}}(\sigma) F_{\boldsymbol{\theta}}(c_{\text{in}}(\sigma) \mathbf{x}; c_{\text{noise}}(\sigma))$$
$$c_{\text{in}}(\sigma) = \frac{1}{\sqrt{\sigma^2 + \sigma_{\text{data}}^2}}, \quad c_{\text{out}}(\sigma) = \frac{\sigma \cdot \sigma_{\text{data}}}{\sqrt{\sigma^2 + \sigma_{\text{data}}^2}}$$
$$c_{\text{skip}}(\sigma) = \frac{\sigma_{\text{data}}^2}{\sigma^2 + \sigma_{\text{data}}^2}, \quad c_{\text{noise}}(\sigma) = 0.25 \ln(\sigma)$$""",
    inputs={
        r"\mathbf{x}": normal(5),
        r"\sigma": positive(),
        r"\sigma_{\text{data}}": positive(),
        r"F_{\boldsymbol{\theta}}": function(denoiser),
    },
    expect=lambda x, s, d, f: (d / (h := np.hypot(s, d))) ** 2 * x + s * d / h * f(x / h, np.log(s) / 4),
    source="public notes on GitHub; the coefficients joined from",
    batch=[r"\mathbf{x}"],
)

case(
    "sliding-average-pool",
    r"""$$p_{i,j} = \frac{1}{k^2} \sum_{m=0}^{k-1} \sum_{n=0}^{k-1} h_{i+m, j+n}$$""",
    inputs={r"h": normal(7, 9), r"k": const(3)},
    expect=lambda h, k: in_torch(F.avg_pool2d, h[None], k, 1)[0],
    source="public notes on GitHub",
    batch=[r"h"],
)

case(
    "query-attention",
    r"""$$\text{Attention}(\mathbf{q}, K, V) = \sum_i \text{softmax}(\mathbf{q}^T \mathbf{k}_i) \mathbf{v}_i$$""",
    inputs={r"\mathbf{q}": normal(3), r"\mathbf{k}": normal(5, 3), r"\mathbf{v}": normal(5, 4)},
    expect=lambda q, k, v: softmax(k @ q) @ v,
    source="public notes on GitHub; the softmax is over i",
    batch=[r"\mathbf{q}", r"\mathbf{k}", r"\mathbf{v}"],
)
