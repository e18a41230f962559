"""Formulas from course notes. References are model-written."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, spd, unit
from corpus.references import NEIGHBOURS, bits, layer, mix, policy, reward
from numpy.linalg import norm, solve
from scipy.spatial import distance
from scipy.special import expit, log_expit, softmax

case(
    "cs231n-full-svm",
    r"$$ L = \frac{1}{N} \sum_i \sum_{j\neq y_i} \left[ \max(0, f(x_i; W)_j - f(x_i; W)_{y_i} + \Delta) \right] + \lambda \sum_k\sum_l W_{k,l}^2 $$",
    inputs={
        "x": normal(7, 3),
        "y": integers(4, 7),
        "W": normal(4, 3),
        "N": const(7),
        r"\Delta": positive(),
        r"\lambda": unit(),
        "f": function(lambda x, W: (x[..., None, :] * W).sum(-1)),
    },
    expect=lambda x, y, W, N, margin, lam, f: (
        (scores := f(x, W)).shape[1]
        * in_torch(F.multi_margin_loss, scores, y, margin=margin, reduction="sum")
        / N
        + lam * (W**2).sum()
    ),
    source="cs231n/linear-classify.md",
)

case(
    "cs231n-weight-penalty",
    r"""R(W) = \sum_k\sum_l W_{k,l}^2""",
    inputs={r"W": normal(3, 5)},
    expect=lambda W: norm(W) ** 2,
    source="cs231n/linear-classify.md",
)

case(
    "cs231n-svm",
    r"L_i = \sum_{j\neq y_i} \max(0, w_j^T x_i - w_{y_i}^T x_i + \Delta)",
    inputs={"w": normal(4, 3), "x": normal(7, 3), "y": integers(4, 7), r"\Delta": positive()},
    expect=lambda w, x, y, margin: (
        len(w) * in_torch(F.multi_margin_loss, x @ w.T, y, margin=margin, reduction="none")
    ),
    batch=["x", "y"],
    source="cs231n/linear-classify.md; i is the sample",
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
    "cs231n-softmax-loss",
    r"$$ L_i = -\log\left(\frac{e^{f_{y_i}}}{ \sum_j e^{f_j} }\right) \hspace{0.5in} \text{or equivalently} \hspace{0.5in} L_i = -f_{y_i} + \log\sum_j e^{f_j} $$",
    inputs={"f": normal(5), "y_i": integers(5)},
    expect=lambda f, y: in_torch(F.cross_entropy, f, np.array(y)),
    batch=["f", "y_i"],
    source="cs231n/linear-classify.md; one sample, whose label is y_i",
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
    "cs231n-logistic",
    r"""P(y = 1 \mid x; w, b) = \frac{1}{1 + e^{-(w^Tx +b)}} = \sigma (w^Tx + b)""",
    inputs={r"x": normal(5), r"w": normal(5), r"b": normal()},
    expect=lambda x, w, b: expit(w @ x + b),
    source="cs231n/neural-networks-2.md",
    batch=[r"x"],
)

case(
    "cs231n-attribute-hinge",
    r"""L_i = \sum_j \max(0, 1 - y_{ij} f_j)""",
    inputs={r"y": const(np.where(NEIGHBOURS[:3], 1.0, -1.0)), r"f": normal(5)},
    expect=lambda y, f: np.clip(1 - y * f, 0, None).sum(1),
    source="cs231n/neural-networks-2.md; i is free on both sides",
)

case(
    "cs231n-l1-bars",
    r"$$ L_i = \Vert f - y_i \Vert_1 = \sum_j \mid f_j - (y_i)_j \mid $$",
    inputs={"f": normal(5), "y_i": normal(5)},
    expect=lambda f, y: distance.cityblock(f, y),
    batch=["f", "y_i"],
    source="cs231n/neural-networks-2.md; one sample, whose target is y_i",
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
    "cs231n-multilabel-logistic",
    r"$$ L_i = -\sum_j y_{ij} \log(\sigma(f_j)) + (1 - y_{ij}) \log(1 - \sigma(f_j)) $$",
    inputs={"y": bits(5, 4), "f": normal(4)},
    expect=lambda y, f: in_torch(
        F.binary_cross_entropy_with_logits, np.tile(f, (5, 1)), y, reduction="none"
    ).sum(1),
    batch=["y", "f"],
    source="cs231n/neural-networks-2.md; the unbracketed sum covers both terms",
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
    "rlhf-outcome-loss",
    r"""$$\mathcal{L}_{\text{CE}}(\theta) = -\mathbb{E}_{(s,r)\sim \mathcal{D}}[r\log p_\theta(s) + (1-r)\log(1-p_\theta(s))]$$""",
    inputs={r"s": normal(7, 3), r"r": bits(7), r"p_\theta": function(lambda s: expit(mix(s)))},
    expect=lambda s, r, p: in_torch(F.binary_cross_entropy, p(s), r),
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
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
    "rlhf-instructgpt-loss",
    r"""$$\mathcal{L}(\theta) = - \frac{1}{\binom{K}{2}} \mathbb{E}_{(x, y_c, y_r)\sim D} \log \left( \sigma \left( r_{\theta}(y_c \mid x) - r_{\theta}(y_r \mid x) \right) \right)$$""",
    inputs={
        r"x": normal(7, 3),
        r"y_c": normal(7, 4),
        r"y_r": normal(7, 4),
        r"K": const(5),
        r"r_{\theta}": function(reward),
    },
    expect=lambda x, c, r, K, f: -log_expit(f(c, x) - f(r, x)).mean() / (K * (K - 1) / 2),
    source="natolambert/rlhf-book book/chapters/05-reward-models.md",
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
    "rlhf-rloo-baseline",
    r"""$$b(s, a_k) = \frac{1}{K-1}\sum_{i=1, i\neq k}^{K} R(s, a_i),$$""",
    inputs={r"s": normal(3), r"a": normal(5, 4), r"R": function(reward)},
    expect=lambda s, a, R: np.array([np.delete(R(s, a), k).mean() for k in range(5)]),
    source="natolambert/rlhf-book book/chapters/06-policy-gradients.md; k is free on both sides",
)

case(
    "rlhf-rloo-advantage",
    r"""$$A(s, a_k) = \frac{K}{K - 1}\left(R(s, a_k) - \frac{1}{K}\sum_{i=1}^{K} R(s, a_i)\right).$$""",
    inputs={r"s": normal(3), r"a": normal(5, 4), r"R": function(reward)},
    expect=lambda s, a, R: R(s, a) - np.array([np.delete(R(s, a), k).mean() for k in range(5)]),
    source="natolambert/rlhf-book book/chapters/06-policy-gradients.md; k is free on both sides",
)

case(
    "spinningup-squashed-gaussian",
    r"\tilde{a}_{\theta}(s, \xi) = \tanh\left( \mu_{\theta}(s) + \sigma_{\theta}(s) \odot \xi \right), \;\;\;\;\; \xi \sim \mathcal{N}(0, I).",
    inputs={
        "s": normal(3),
        r"\xi": normal(4),
        r"\mu_{\theta}": function(layer(3, 4)),
        r"\sigma_{\theta}": function(lambda s: np.exp(layer(3, 4, 1)(s))),
    },
    expect=lambda s, xi, mu, sigma: np.tanh(mu(s) + sigma(s) * xi),
    batch=["s", r"\xi"],
    source="openai/spinningup docs/algorithms/sac.rst",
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
    "spinningup-polyak",
    r"""\begin{align*}
    \psi_{\text{targ}} &\leftarrow \rho \psi_{\text{targ}} + (1-\rho) \psi
\end{align*}""",
    inputs={r"\psi_{\text{targ}}": normal(3, 5), r"\psi": normal(3, 5), r"\rho": unit()},
    expect=lambda target, online, rho: in_torch(torch.lerp, online, target, rho),
    source="openai/spinningup docs/algorithms/sac.rst",
)

case(
    "spinningup-q-target",
    r"y_q (r,s',d) &= r + \gamma (1-d) V_{\psi_{\text{targ}}}(s') &&\\",
    inputs={
        "r": normal(),
        "s'": normal(3),
        "d": lambda rng: float(rng.random() < 0.4),
        r"\gamma": unit(),
        r"V_{\psi_{\text{targ}}}": function(mix),
    },
    expect=lambda r, s, d, gamma, V: r if d else r + gamma * V(s),
    batch=["r", "s'", "d"],
    source="openai/spinningup docs/algorithms/sac.rst; part of a display",
)

case(
    "spinningup-natural-step",
    r"""\theta_{k+1} = \theta_k + \sqrt{\frac{2 \delta}{g^T H^{-1} g}} H^{-1} g.""",
    inputs={r"\theta_k": normal(4), r"g": normal(4), r"H": spd(4), r"\delta": unit()},
    expect=lambda t, g, H, d: t + solve(H, g) * np.sqrt(2 * d / (g @ solve(H, g))),
    source="openai/spinningup docs/algorithms/trpo.rst",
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
