"""Formulas from labml's annotated implementations. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, normal, positive, unit
from corpus.references import (
    bits,
    layer,
    leaky_relu,
    mix,
    relu,
    scaled,
    sdpa,
    sqnorm,
    standardise,
    standardised,
)
from numpy.linalg import norm
from scipy.special import expit


def corrected_average(g, beta):
    m = 0
    for step in g:
        m = beta * m + (1 - beta) * step
    return m / (1 - beta ** len(g))


def causal_kernel_attention(q, k, v, kappa):
    return np.stack([np.average(v[: i + 1], 0, kappa(k[: i + 1], q[i])) for i in range(len(q))])


case(
    "labml-capsule-margin",
    r"$$\mathcal{L}_k = T_k \max(0, m^{+} - \lVert\mathbf{v}_k\rVert)^2 + \lambda (1 - T_k) \max(0, \lVert\mathbf{v}_k\rVert - m^{-})^2$$",
    inputs={
        "T": bits(5),
        r"\mathbf{v}": scaled(0.4, 5, 3),
        "m^{+}": const(0.9),
        "m^{-}": const(0.3),
        r"\lambda": const(0.5),
    },
    expect=lambda T, v, high, low, lam: np.where(
        T == 1, relu(high - norm(v, axis=-1)) ** 2, lam * relu(norm(v, axis=-1) - low) ** 2
    ),
    batch=["T", r"\mathbf{v}"],
    source="labml-nn 0.5.1 labml_nn/capsule_networks/__init__.py",
)

case(
    "labml-demodulation",
    r"$$w''_{i,j,k} = \frac{w'_{i,j,k}}{\sqrt{\sum_{i,k} (w'_{i, j, k})^2 + \epsilon}}$$",
    inputs={"w'": normal(3, 4, 5), r"\epsilon": const(0.5)},
    expect=lambda w, eps: w / np.sqrt((w**2).sum((0, 2), keepdims=True) + eps),
    batch=["w'"],
    source="labml-nn 0.5.1 labml_nn/gan/stylegan/__init__.py",
)

case(
    "labml-minibatch-std",
    r"\begin{align} \mu_{i} &= \frac{1}{N} \sum_g x_{g,i} \\ \sigma_{i} &= \sqrt{\frac{1}{N} \sum_g (x_{g,i} - \mu_i)^2 + \epsilon} \end{align}",
    inputs={"x": normal(4, 7), "N": const(4), r"\epsilon": const(0.1)},
    expect=lambda x, N, eps: np.sqrt(x.var(0) + eps),
    source="labml-nn 0.5.1 labml_nn/gan/stylegan/__init__.py",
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
    "labml-gatv2-scores",
    r"\begin{align} e_{ij} &= \mathbf{a}^\top \text{LeakyReLU} \Big( \mathbf{W} \Big[ \overrightarrow{h_i} \Vert \overrightarrow{h_j} \Big] \Big) \\ &= \mathbf{a}^\top \text{LeakyReLU} \Big( \mathbf{W}_l \overrightarrow{h_i} + \mathbf{W}_r \overrightarrow{h_j} \Big) \end{align}",
    inputs={
        r"\overrightarrow{h}": normal(5, 3),
        r"\mathbf{a}": normal(4),
        r"\mathbf{W}_l": normal(4, 3),
        r"\mathbf{W}_r": normal(4, 3),
        r"\text{LeakyReLU}": function(leaky_relu),
    },
    expect=lambda h, a, Wl, Wr, leaky: np.array([[a @ leaky(Wl @ u + Wr @ v) for v in h] for u in h]),
    batch=[r"\overrightarrow{h}"],
    source="labml-nn 0.5.1 labml_nn/graphs/gatv2/__init__.py; only the last member of the chain is computable from the inputs",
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

case(
    "labml-contrast-norm",
    r"$$y_{t,i,j,k} = \frac{x_{t,i,j,k}}{\sum_{l=1}^H \sum_{m=1}^W x_{t,i,l,m}}$$",
    inputs={"x": positive(2, 3, 4, 5)},
    expect=lambda x: x / x.sum((2, 3), keepdims=True),
    source="labml-nn 0.5.1 labml_nn/normalization/instance_norm/__init__.py",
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
    "labml-weight-standardisation",
    r"""$$\hat{W}_{i,j} = \frac{W_{i,j} - \mu_{W_{i,\cdot}}} {\sigma_{W_{i,\cdot}}}$$
\begin{align} W &\in \mathbb{R}^{O \times I} \\ \mu_{W_{i,\cdot}} &= \frac{1}{I} \sum_{j=1}^I W_{i,j} \\ \sigma_{W_{i,\cdot}} &= \sqrt{\frac{1}{I} \sum_{j=1}^I W^2_{i,j} - \mu^2_{W_{i,\cdot}} + \epsilon} \\ \end{align}""",
    inputs={"W": normal(4, 7), r"\epsilon": const(0.1)},
    expect=lambda W, eps: in_torch(F.layer_norm, W, W.shape[1:], eps=eps),
    source="labml-nn 0.5.1 labml_nn/normalization/weight_standardization/__init__.py; 2 displays joined",
)

case(
    "labml-unrolled-momentum",
    r"\sigma(g_1, ..., g_t) &= \frac{(1 - \beta_1)\sum_{i=1}^t \beta_1^{t-i} g_i}{1 - \beta_1^t}",
    inputs={"g": normal(7), r"\beta_1": unit(), "t": const(7)},
    expect=lambda g, beta, t: corrected_average(g, beta),
    batch=["g"],
    source="labml-nn 0.5.1 labml_nn/optimizers/radam.py; part of a display; t is the length of g",
)

case(
    "labml-td-residual",
    r"\delta_t &= r_t + \gamma V(s_{t+1}) - V(s_t)",
    inputs={
        "r_t": normal(),
        "s_{t+1}": normal(3),
        "s_t": normal(3),
        r"\gamma": unit(),
        "V": function(lambda s: np.tanh(mix(s))),
    },
    expect=lambda r, s2, s, gamma, V: r + gamma * V(s2) - V(s),
    batch=["r_t", "s_{t+1}", "s_t"],
    source="labml-nn 0.5.1 labml_nn/rl/ppo/gae.py; part of a display",
)

case(
    "labml-aft-local",
    r"\begin{align} w'_{t,t'} = \begin{cases} w_{t,t'}, & {\text{for } \lvert t-t' \rvert \lt s} \\ 0, & \text{otherwise} \end{cases} \end{align}",
    inputs={"w": normal(7, 7), "s": const(3)},
    expect=lambda w, s: np.triu(np.tril(w, s - 1), 1 - s),
    source="labml-nn 0.5.1 labml_nn/transformers/aft/__init__.py",
)

case(
    "labml-reglu",
    r"$$FFN_{ReGLU}(x)(x, W_1, V, W_2) = (\max(0, x W_1) \otimes x V) W_2$$",
    inputs={"x": normal(5, 3), "W_1": normal(3, 7), "V": normal(3, 7), "W_2": normal(7, 4)},
    expect=lambda x, W1, V, W2: (relu(x @ W1) * (x @ V)) @ W2,
    batch=["x"],
    source=r"labml-nn 0.5.1 labml_nn/transformers/configs.py; \otimes is the elementwise product; the doubled argument list is the source's",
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
    "labml-causal-kernel-attention",
    r"y^{(i)} &= \sum^i_{j=1} \frac { v^{(j)} \kappa(k^{(j)}, q^{(i)}) } { \sum^i_{j'=1} \kappa(k^{(j')}, q^{(i)}) }",
    inputs={
        "q": normal(5, 4),
        "k": normal(5, 4),
        "v": normal(5, 3),
        r"\kappa": function(lambda k, q: np.exp((k * q).sum(-1) / 2)),
    },
    expect=causal_kernel_attention,
    batch=["q", "k", "v"],
    source="labml-nn 0.5.1 labml_nn/transformers/fast_weights/__init__.py; the chain's middle member cut",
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
    "labml-gmlp",
    r"\begin{align} Z &= \sigma(XU) \\ \tilde{Z} &= s(Z) \\ Y &= \tilde{Z}V \\ \end{align}",
    inputs={
        "X": normal(5, 3),
        "U": normal(3, 8),
        "V": normal(4, 7),
        r"\sigma": function(np.tanh),
        "s": function(lambda Z: Z[..., :4] * Z[..., 4:]),
    },
    expect=lambda X, U, V, act, s: s(act(X @ U)) @ V,
    batch=["X"],
    source="labml-nn 0.5.1 labml_nn/transformers/gmlp/__init__.py; sigma is any activation, so it is an input",
)

case(
    "labml-rope-2d",
    r"\begin{align} RoPE\big(x^{(1)}_m, x^{(2)}_m, m\big) &= \begin{pmatrix} \cos m \theta & - \sin m \theta \\ \sin m \theta & \cos m \theta \end{pmatrix} \begin{pmatrix} x^{(1)}_m \\ x^{(2)}_m \\ \end{pmatrix} \\ &= \begin{pmatrix} x^{(1)}_m \cos m\theta - x^{(2)}_m \sin m \theta \\ x^{(2)}_m \cos m\theta + x^{(1)}_m \sin m \theta \\ \end{pmatrix} \\ \end{align}",
    inputs={"x^{(1)}_m": normal(), "x^{(2)}_m": normal(), "m": const(3), r"\theta": unit()},
    expect=lambda a, b, m, theta: np.array([(a + 1j * b) * np.exp(1j * m * theta)]).view(float),
    batch=["x^{(1)}_m", "x^{(2)}_m"],
    source="labml-nn 0.5.1 labml_nn/transformers/rope/__init__.py",
)

case(
    "labml-evidential-risk",
    r"""\mathcal{L}(\Theta) &= \sum_{k=1}^K \Big( ( y_k -\hat{p}_k)^2 + \frac{\hat{p}_k(1 - \hat{p}_k)}{S + 1} \Big) \\
\hat{p}_k = \frac{\textcolor{orange}{\alpha_k}}{S} \\
S = \sum_{k=1}^K \textcolor{orange}{\alpha_k}""",
    inputs={"y": lambda rng: np.eye(5)[rng.integers(5)], r"\alpha": positive(5)},
    expect=lambda y, a: sqnorm(y - scipy.stats.dirichlet.mean(a)) + scipy.stats.dirichlet.var(a).sum(),
    batch=["y", r"\alpha"],
    source="labml-nn 0.5.1 labml_nn/uncertainty/evidence/__init__.py; the chain's middle members cut; the document's inline definitions appended",
)

case(
    "labml-evidential-kl",
    r"""\begin{align} \log \Bigg( \frac{\Gamma \Big( \sum_{k=1}^K \tilde{\alpha}_k \Big)} {\Gamma(K) \prod_{k=1}^K \Gamma(\tilde{\alpha}_k)} \Bigg) + \sum_{k=1}^K (\tilde{\alpha}_k - 1) \Big[ \psi(\tilde{\alpha}_k) - \psi(\tilde{S}) \Big] \end{align}
$\tilde{S} = \sum_{k=1}^K \tilde{\alpha}_k$""",
    inputs={r"\tilde{\alpha}": positive(4), r"\psi": function(scipy.special.digamma)},
    expect=lambda a, psi: (
        scipy.special.gammaln(a.sum())
        - scipy.special.gammaln([len(a), *a]).sum()
        + sum((k - 1) * (psi(k) - psi(a.sum())) for k in a)
    ),
    batch=[r"\tilde{\alpha}"],
    source="labml-nn 0.5.1 labml_nn/uncertainty/evidence/__init__.py; the left side, which has an unclosed bracket, cut; the document's inline definitions appended",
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
    "labml-hyper-scaling",
    r"""$$d(z) = W_{hz} z_h$$
$$\textcolor{lightgreen}{d(z) \odot (W_{hd} h)}$$""",
    inputs={r"z_h": normal(3), r"h": normal(5), r"W_{hz}": normal(5, 3), r"W_{hd}": normal(5, 5)},
    expect=lambda z, h, A, B: ((A @ z)[:, None] * B) @ h,
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/hypernetworks/hyper_lstm.py; 2 displays joined",
    batch=[r"z_h", r"h"],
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
    expect=lambda x, S, m, e: np.array(
        [
            (own - (mean := x[row != 0].sum() / m)) / np.sqrt(((x[row != 0] - mean) ** 2).sum() / m + e)
            for own, row in zip(x, S, strict=True)
        ]
    ),
    source="labmlai/annotated_deep_learning_paper_implementations labml_nn/normalization/group_norm/__init__.py; 2 displays joined; S is a boolean matrix",
    batch=[r"x"],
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
