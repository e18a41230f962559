"""Forty formulas from library documentation, papers and notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references_07_11 import (
    NEIGHBOURS,
    gradient,
    layer,
    mix,
    others,
    policy,
    rbf,
    reward,
    sq,
    via_jax,
)
from numpy.linalg import norm, solve
from scipy import special, stats
from scipy.special import expit

case(
    "torch-softsign",
    r"""\text{SoftSign}(x) = \frac{x}{ 1 + |x|}""",
    inputs={r"x": normal(3, 5)},
    expect=lambda x: in_torch(F.softsign, x),
    source="torch.nn.Softsign",
    batch=[r"x"],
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
    "torch-kaiser",
    r"""out_i = I_0 \left( \beta \sqrt{1 - \left( {\frac{i - N/2}{N/2}} \right) ^2 } \right) / I_0( \beta )""",
    inputs={r"i": const(np.arange(7)), r"N": const(6), r"\beta": positive(), r"I_0": function(special.i0)},
    expect=lambda i, N, b, f: in_torch(
        torch.kaiser_window, N + 1, periodic=False, beta=b, dtype=torch.float64
    ),
    source="torch.kaiser_window; N is the window's length less one",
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
    "torch-multigammaln",
    r"""\log(\Gamma_{p}(a)) = C + \displaystyle \sum_{i=1}^{p} \log\left(\Gamma\left(a - \frac{i - 1}{2}\right)\right)""",
    inputs={r"a": lambda rng: rng.uniform(2, 5), r"p": const(3), r"C": const(1.5 * np.log(np.pi))},
    expect=lambda a, p, C: special.multigammaln(a, p),
    source="torch.special.multigammaln; C is an input",
    batch=[r"a"],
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
    "scipy-negative-binomial",
    r"""f(k) = \binom{k+n-1}{n-1} p^n (1-p)^k""",
    inputs={r"k": integers(6, 5), r"n": const(4), r"p": unit()},
    expect=lambda k, n, p: stats.nbinom.pmf(k, n, p),
    source="scipy.stats.nbinom",
    batch=[r"k"],
)

case(
    "scipy-cramer-von-mises",
    r"""T = n\omega^2 = \frac{1}{12n} + \sum_{i=1}^n \left[ \frac{2i-1}{2n} - F(x_i) \right]^2""",
    inputs={r"x": lambda rng: np.sort(rng.normal(size=7)), r"F": function(special.ndtr)},
    expect=lambda x, f: stats.cramervonmises(x, "norm").statistic,
    source="scipy.stats.cramervonmises; x is sorted",
    batch=[r"x"],
)

case(
    "scipy-normal-inverse-gamma",
    r"""f(x, \sigma^2; \mu, \lambda, \alpha, \beta) = \frac{\sqrt{\lambda}}{\sqrt{2 \pi \sigma^2}} \frac{\beta^\alpha}{\Gamma(\alpha)} \left( \frac{1}{\sigma^2} \right)^{\alpha + 1} \exp \left(- \frac{2 \beta + \lambda (x - \mu)^2} {2 \sigma^2} \right)""",
    inputs={
        r"x": normal(5),
        r"\sigma^2": positive(),
        r"\mu": normal(),
        r"\lambda": positive(),
        r"\alpha": positive(),
        r"\beta": positive(),
    },
    expect=lambda x, v, m, l, a, b: stats.normal_inverse_gamma.pdf(x, v, m, l, a, b),
    source="scipy.stats.normal_inverse_gamma",
    batch=[r"x"],
)

case(
    "jax-log-sigmoid",
    r"""\mathrm{log\_sigmoid}(x) = \log(\mathrm{sigmoid}(x)) = -\log(1 + e^{-x})""",
    inputs={r"x": normal(5)},
    expect=lambda x: via_jax("nn.log_sigmoid", x),
    source="jax.nn.log_sigmoid",
    batch=[r"x"],
)

case(
    "jax-correlate",
    r"""c_k = \sum_j a_{k + j} \overline{v_j}""",
    inputs={r"a": normal(9), r"v": normal(3)},
    expect=lambda a, v: np.correlate(a, v),
    source="jax.numpy.correlate; real inputs, the default valid mode",
    batch=[r"a"],
)

case(
    "pyg-gin-matrix",
    r"""\mathbf{X}^{\prime} = h_{\mathbf{\Theta}} \left( \left( \mathbf{A} + (1 + \epsilon) \cdot \mathbf{I} \right) \cdot \mathbf{X} \right),""",
    inputs={
        r"\mathbf{A}": unit(5, 5),
        r"\mathbf{X}": normal(5, 3),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda A, X, e, h: h(A @ X + X + e * X),
    source="torch_geometric.nn.conv.GINConv",
    batch=[r"\mathbf{X}"],
)

case(
    "sklearn-pinball",
    r"""\text{pinball}(y, \hat{y}) = \frac{1}{n_{\text{samples}}} \sum_{i=0}^{n_{\text{samples}}-1}  \alpha \max(y_i - \hat{y}_i, 0) + (1 - \alpha) \max(\hat{y}_i - y_i, 0)""",
    inputs={r"y": normal(7), r"\hat{y}": normal(7), r"\alpha": unit()},
    expect=lambda y, p, a: np.mean((y - p) * (a - (y < p))),
    source="scikit-learn/scikit-learn doc/modules/model_evaluation.rst)",
    batch=[r"y", r"\hat{y}"],
)

case(
    "sklearn-multinomial-nb",
    r"""\hat{\theta}_{yi} = \frac{ N_{yi} + \alpha}{N_y + \alpha n} \\ \text{where } N_{y} = \sum_{i=1}^{n} N_{yi}""",
    inputs={r"N": positive(3, 5), r"\alpha": unit()},
    expect=lambda N, a: (N + a) / (N + a).sum(1, keepdims=True),
    source="scikit-learn/scikit-learn doc/modules/naive_bayes.rst; the definition from the text appended",
)

case(
    "mxnet-cross-entropy",
    r"""\text{CE(label, output)} = - \sum_i \text{label}_i \log(\text{output}_i)""",
    inputs={r"\text{label}": simplex(5), r"\text{output}": simplex(5)},
    expect=lambda y, p: in_torch(F.cross_entropy, np.log(p), y),
    source="MXNet SoftmaxOutput)",
    batch=[r"\text{label}", r"\text{output}"],
)

case(
    "cs231n-binary-svm",
    r"""L_i = C \max(0, 1 - y_i w^Tx_i) + R(W)""",
    inputs={
        r"x_i": normal(5),
        r"y_i": lambda rng: rng.choice([-1.0, 1.0]),
        r"w": normal(5),
        r"C": positive(),
        r"W": normal(3, 5),
        r"R": function(lambda W: (W**2).sum((-1, -2))),
    },
    expect=lambda x, y, w, C, W, R: C * max(0, 1 - y * (w @ x)) + R(W),
    source="cs231n/linear-classify.md; one sample",
    batch=[r"x_i", r"y_i"],
)

case(
    "d2l-quadratic",
    r"""f(\mathbf{x}) = \bar{f}(\bar{\mathbf{x}}) = \frac{1}{2} \bar{\mathbf{x}}^\top \boldsymbol{\Lambda} \bar{\mathbf{x}} + \bar{\mathbf{c}}^\top \bar{\mathbf{x}} + b.""",
    inputs={
        r"\bar{\mathbf{x}}": normal(3),
        r"\boldsymbol{\Lambda}": const(np.diag([0.5, 2.0, 3.0])),
        r"\bar{\mathbf{c}}": normal(3),
        r"b": normal(),
    },
    expect=lambda x, L, c, b: np.diag(L) @ x**2 / 2 + c @ x + b,
    source="d2l-en/adagrad.md",
    batch=[r"\bar{\mathbf{x}}"],
)

case(
    "d2l-skip-gram-gradient",
    r"""\begin{aligned}
\frac{\partial \text{log}\, P(w_o \mid w_c)}{\partial \mathbf{v}_c}
&= \mathbf{u}_o - \frac{\sum_{j \in \mathcal{V}} \exp(\mathbf{u}_j^\top \mathbf{v}_c)\mathbf{u}_j}{\sum_{i \in \mathcal{V}} \exp(\mathbf{u}_i^\top \mathbf{v}_c)}\\
&= \mathbf{u}_o - \sum_{j \in \mathcal{V}} \left(\frac{\text{exp}(\mathbf{u}_j^\top \mathbf{v}_c)}{ \sum_{i \in \mathcal{V}} \text{exp}(\mathbf{u}_i^\top \mathbf{v}_c)}\right) \mathbf{u}_j
\end{aligned}""",
    inputs={r"\mathbf{u}": normal(7, 3), r"\mathbf{v}_c": normal(3), r"o": integers(7)},
    expect=lambda u, v, o: gradient(lambda v: (torch.tensor(u) @ v).log_softmax(0)[o], v),
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md; the last row cut; o is a word index",
    batch=[r"\mathbf{v}_c"],
)

case(
    "d2l-cosine",
    r"""$$\frac{\mathbf{x}^\top \mathbf{y}}{\|\mathbf{x}\| \|\mathbf{y}\|} \in [-1, 1].$$""",
    inputs={r"\mathbf{x}": normal(5), r"\mathbf{y}": normal(5)},
    expect=lambda x, y: in_torch(F.cosine_similarity, x, y, dim=0),
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md",
    batch=[r"\mathbf{x}", r"\mathbf{y}"],
)

case(
    "d2l-hit-rate",
    r"""$$\text{Hit}@\ell = \frac{1}{m} \sum_{u \in \mathcal{U}} \textbf{1}(rank_{u, g_u} <= \ell),$$""",
    inputs={
        r"rank": lambda rng: rng.random((7, 5)).argsort(1) + 1,
        r"g": integers(5, 7),
        r"\ell": const(2),
        r"m": const(7),
    },
    expect=lambda r, g, l, m: np.mean(r[np.arange(7), g] <= l),
    source="d2l-ai/d2l-en chapter_recommender-systems/neumf.md; g holds item indices",
)

case(
    "batchnorm-input-gradient",
    r"""\newcommand{\jac}[2]{\frac{\partial #1}{\partial #2}}
\newcommand{\xhat}{\widehat{x}}
\newcommand{\setB}{\mathcal{B}}
\textstyle  \jac{\ell}{x_i} &\textstyle= \jac{\ell}{\xhat_i} \cdot
\frac{1}{\sqrt{\sigma_\setB^2+\epsilon}} + \jac{\ell}{\sigma_\setB^2}\cdot
\frac{2(x_i-\mu_\setB)}{m} + \jac{\ell}{\mu_\setB}\cdot \frac{1}{m}""",
    inputs={
        r"\jac{\ell}{\xhat}": normal(5),
        r"\jac{\ell}{\sigma_\setB^2}": normal(),
        r"\jac{\ell}{\mu_\setB}": normal(),
        r"x": normal(5),
        r"\mu_\setB": normal(),
        r"\sigma_\setB^2": positive(),
        r"\epsilon": unit(),
        r"m": const(5),
    },
    expect=lambda g, gv, gm, x, mu, v, e, m: g * (v + e) ** -0.5 + (2 * gv * (x - mu) + gm) / m,
    source="batchnorm/arx.tex; part of a display; the upstream gradients are inputs",
)

case(
    "gcn-filter",
    r"""Z = \tilde{D}^{-\frac{1}{2}}\tilde{A}\tilde{D}^{-\frac{1}{2}}X\Theta \, , \label{eq:fourier-conv-approx4}""",
    inputs={
        r"\tilde{D}": const(np.diag([3.0, 3.0, 4.0, 2.0, 3.0])),
        r"\tilde{A}": const(NEIGHBOURS + np.eye(5)),
        r"X": normal(5, 3),
        r"\Theta": normal(3, 4),
    },
    expect=lambda D, A, X, T: A / np.sqrt(np.outer(np.diag(D), np.diag(D))) @ X @ T,
    source="gcn/main.tex",
    batch=[r"X"],
)

case(
    "dpo-optimal-policy",
    r"""\newcommand{\piref}{\pi_\text{ref}}
\label{eq:op_policy} \pi_r(y\mid x) = \frac{1}{Z(x)}\piref(y\mid x)\exp\left(\frac{1}{\beta}r(x, y)\right),""",
    inputs={
        r"x": normal(3),
        r"y": normal(4),
        r"\beta": positive(),
        r"Z": function(lambda x: 1 + sq(x)),
        r"\piref": function(policy(1)),
        r"r": function(reward),
    },
    expect=lambda x, y, b, Z, p, r: p(y, x) * np.exp(r(x, y) / b) / Z(x),
    source="dpo/main.tex",
    batch=[r"x", r"y"],
)

case(
    "ddim-rescaled",
    r"""\def\vx{{\bm{x}}}
\bar{\vx}(t) = \frac{\vx(t)}{\sqrt{\alpha(t)}} \\ \sigma(t) = \sqrt{\frac{1 - \alpha(t)}{\alpha(t)}}.""",
    inputs={
        r"t": unit(),
        r"\vx": function(lambda t: np.sin(np.multiply.outer(t, np.arange(1.0, 4.0)))),
        r"\alpha": function(lambda t: np.exp(-t)),
    },
    expect=lambda t, x, a: {r"\bar{\vx}": x(t) * np.exp(t / 2), r"\sigma": np.sqrt(np.expm1(t))},
    source="ddim/sections/9_appendix.tex",
)

case(
    "lora-projection-metric",
    r"""d(U_A^i, U_B^j) = \sqrt{ p - \sum_{i = 1}^p \sigma_i^2} \in [0, \sqrt{p}]""",
    inputs={r"\sigma": unit(5)},
    expect=lambda s: norm(np.sin(np.arccos(s))),
    source="lora/iclr2022_conference.tex",
)

case(
    "rlhf-rloo-advantage",
    r"""$$A(s, a_k) = \frac{K}{K - 1}\left(R(s, a_k) - \frac{1}{K}\sum_{i=1}^{K} R(s, a_i)\right).$$""",
    inputs={r"s": normal(3), r"a": normal(5, 4), r"R": function(reward)},
    expect=lambda s, a, R: R(s, a) - np.array([np.delete(R(s, a), k).mean() for k in range(5)]),
    source="natolambert/rlhf-book book/chapters/06-policy-gradients.md; k is free on both sides",
)

case(
    "weng-ddim-step",
    r"""\mathbf{x}_{t-1} &= \sqrt{\bar{\alpha}_{t-1}}\mathbf{x}_0 + \sqrt{1 - \bar{\alpha}_{t-1} - \sigma_t^2} \frac{\mathbf{x}_t - \sqrt{\bar{\alpha}_t}\mathbf{x}_0}{\sqrt{1 - \bar{\alpha}_t}} + \sigma_t\boldsymbol{\epsilon}""",
    inputs={
        r"\mathbf{x}_0": normal(5),
        r"\mathbf{x}_t": normal(5),
        r"\boldsymbol{\epsilon}": normal(5),
        r"\bar{\alpha}_{t-1}": const(0.7),
        r"\bar{\alpha}_t": const(0.6),
        r"\sigma_t": const(0.2),
    },
    expect=lambda z, x, e, p, a, s: (
        p**0.5 * z + ((1 - p - s * s) / (1 - a)) ** 0.5 * (x - a**0.5 * z) + s * e
    ),
    source="lilianweng/lilianweng.github.io posts/2021-07-11-diffusion-models/index.html; the last member of the chain",
    batch=[r"\mathbf{x}_0", r"\mathbf{x}_t", r"\boldsymbol{\epsilon}"],
)

case(
    "weng-distance-weighting",
    r"""f(\mathbf{R}^{(i)}; \beta_i) &= \frac{1 + \exp(\beta_i)}{1 + \exp(\beta_i - \mathbf{R}^{(i)})}""",
    inputs={r"\mathbf{R}^{(i)}": normal(5, 7), r"\beta_i": normal()},
    expect=lambda R, b: expit(R - b) / expit(-b),
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; part of a display; one head",
)

case(
    "dlbook-rnn-output-gradient",
    r"""\newcommand{\MV}{\boldsymbol{\mathit{V}}}
\newcommand{\Vo}{\boldsymbol{\mathit{o}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\nabla_{\MV} L &= \sum_t (\nabla_{\Vo^{(t)}} L) \Vh^{(t)^\top},""",
    inputs={r"\nabla_{\Vo} L": normal(7, 3), r"\Vh": normal(7, 4)},
    expect=lambda g, h: g.T @ h,
    source="exacity/deeplearningbook-chinese Chapter10/sequence_modeling_rnn.tex; part of a display, the chain's middle member cut; macros from math_symbol.tex",
)

case(
    "dlbook-boltzmann-energy",
    r"""\newcommand{\Vv}{\boldsymbol{\mathit{v}}}
\newcommand{\Vh}{\boldsymbol{\mathit{h}}}
\newcommand{\MR}{\boldsymbol{\mathit{R}}}
\newcommand{\MW}{\boldsymbol{\mathit{W}}}
\newcommand{\MS}{\boldsymbol{\mathit{S}}}
\newcommand{\Vb}{\boldsymbol{\mathit{b}}}
\newcommand{\Vc}{\boldsymbol{\mathit{c}}}
\begin{align}
 E(\Vv, \Vh) = -\Vv^\top \MR \Vv - \Vv^\top \MW \Vh - \Vh^\top \MS \Vh - \Vb^\top \Vv - \Vc^\top \Vh.
\end{align}""",
    inputs={
        r"\Vv": normal(5),
        r"\Vh": normal(3),
        r"\MR": normal(5, 5),
        r"\MW": normal(5, 3),
        r"\MS": normal(3, 3),
        r"\Vb": normal(5),
        r"\Vc": normal(3),
    },
    expect=lambda v, h, R, W, S, b, c: -v @ (R @ v + W @ h + b) - h @ (S @ h + c),
    source="exacity/deeplearningbook-chinese Chapter20/deep_generative_models.tex; macros from math_symbol.tex",
    batch=[r"\Vv", r"\Vh"],
)

case(
    "spinningup-line-search",
    r"""\begin{equation*}
\theta_{k+1} = \theta_k + \alpha^j \sqrt{ \frac{2\delta}{\hat{x}_k^T \hat{H}_k \hat{x}_k}} \hat{x}_k,
\end{equation*}""",
    inputs={
        r"\theta_k": normal(4),
        r"\hat{x}_k": normal(4),
        r"\hat{H}_k": spd(4),
        r"\delta": unit(),
        r"\alpha": unit(),
        r"j": const(3),
    },
    expect=lambda t, x, H, d, a, j: t + a**j * x * np.sqrt(2 * d / (x @ H @ x)),
    source="openai/spinningup docs/algorithms/trpo.rst",
)

case(
    "mlcs-fisher-kernel",
    r"""\begin{equation}
\kappa(\vec{x}_i,\vec{x}_j)=g(\vec{x}_i)^T\vec{F}^{-1}g(\vec{x}_j)
\end{equation}""",
    inputs={
        r"\vec{x}_i": normal(5),
        r"\vec{x}_j": normal(5),
        r"\vec{F}": spd(3),
        r"g": function(layer(5, 3)),
    },
    expect=lambda a, b, M, g: g(a) @ solve(M, g(b)),
    source="soulmachine/machine-learning-cheat-sheet chapterKernels.tex; x_i and x_j are the function's arguments",
    batch=[r"\vec{x}_i", r"\vec{x}_j"],
)

case(
    "mlcs-factor-covariance",
    r"""\begin{equation}\label{eqn:FA-prior}
\vec{C} \triangleq \mathrm{cov}[\vec{x}]=\vec{W}\vec{W}^T+\vec{\Psi}
\end{equation}""",
    inputs={r"\vec{W}": normal(5, 3), r"\vec{\Psi}": spd(5)},
    expect=lambda W, P: W @ W.T + P,
    source="soulmachine/machine-learning-cheat-sheet chapterLatentLinearModels.tex",
)

case(
    "labml-value-clip",
    r"""V^{\pi_\theta}_{CLIP}(s_t)
 &= clip\Bigl(V^{\pi_\theta}(s_t) - \hat{V_t}, -\epsilon, +\epsilon\Bigr)""",
    inputs={
        r"s_t": normal(3),
        r"\hat{V_t}": normal(),
        r"\epsilon": positive(),
        r"V^{\pi_\theta}": function(mix),
    },
    expect=lambda s, v, e, V: np.clip(V(s) - v, -e, e),
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/rl/ppo/__init__.py; part of a display",
    batch=[r"s_t", r"\hat{V_t}"],
)

case(
    "tsne-objective",
    r"""$$\mathcal{L}_{\text{t-SNE}} = \text{KL}(P \| Q) = \sum_{i \neq j} p_{ij} \log \frac{p_{ij}}{q_{ij}}$$""",
    inputs={r"p": unit(5, 5), r"q": unit(5, 5)},
    expect=lambda p, q: others(special.rel_entr(p, q)).sum(),
    source="public notes on GitHub",
    batch=[r"p", r"q"],
)

case(
    "aft-recurrent",
    r"""$$\mathbf{S}_t = \mathbf{S}_{t-1} + \exp(\mathbf{K}_t) \odot \mathbf{v}_t$$
$$\mathbf{Z}_t = \mathbf{Z}_{t-1} + \exp(\mathbf{K}_t)$$
$$\mathbf{y}_t = \sigma_q(\mathbf{q}_t) \odot \frac{\mathbf{S}_t}{\mathbf{Z}_t}$$""",
    inputs={
        r"\mathbf{S}_{t-1}": normal(5),
        r"\mathbf{Z}_{t-1}": positive(5),
        r"\mathbf{K}_t": normal(5),
        r"\mathbf{v}_t": normal(5),
        r"\mathbf{q}_t": normal(5),
        r"\sigma_q": function(expit),
    },
    expect=lambda S, Z, K, v, q, f: {r"\mathbf{y}_t": f(q) * (S + np.exp(K) * v) / (Z + np.exp(K))},
    source="public notes on GitHub; 3 displays joined",
    batch=[r"\mathbf{S}_{t-1}", r"\mathbf{Z}_{t-1}", r"\mathbf{K}_t", r"\mathbf{v}_t", r"\mathbf{q}_t"],
)

case(
    "adain",
    r"""$$\text{AdaIN}(x, y) = \sigma(y)\bigg(\frac{x - \mu(x)}{\sigma(x)}\bigg) + \mu(y)$$""",
    inputs={
        r"x": normal(3, 5),
        r"y": normal(3, 5),
        r"\mu": function(lambda x: x.mean(-1, keepdims=True)),
        r"\sigma": function(lambda x: x.std(-1, keepdims=True)),
    },
    expect=lambda x, y, m, s: stats.zscore(x, axis=-1) * s(y) + m(y),
    source="public notes on GitHub; mu and sigma are inputs",
    batch=[r"x", r"y"],
)

case(
    "mmd-biased",
    r"""\text{MMD}^2 = \frac{1}{n_s^2} \sum_{i,j=1}^{n_s} k(x_i^s, x_j^s) + \frac{1}{n_t^2} \sum_{i,j=1}^{n_t} k(x_i^t, x_j^t) - \frac{2}{n_s n_t} \sum_{i=1}^{n_s} \sum_{j=1}^{n_t} k(x_i^s, x_j^t)""",
    inputs={r"x^s": normal(5, 3), r"x^t": normal(7, 3), r"k": function(rbf)},
    expect=lambda x, y, k: k(x[:, None], x).mean() + k(y[:, None], y).mean() - 2 * k(x[:, None], y).mean(),
    source="public notes on GitHub",
)
