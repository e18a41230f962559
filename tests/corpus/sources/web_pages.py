"""Formulas from public pages and notes. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.distributions as D
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references import (
    bits,
    denoiser,
    layer,
    rbf,
    relu,
    run_recurrent,
    scaled,
    sdpa,
    sq,
    sqnorm,
)
from numpy.linalg import inv, norm
from scipy import signal, special
from scipy.spatial import distance
from scipy.spatial.distance import cdist
from scipy.special import expit, log_softmax, softmax


def gp_posterior(ks, K, s, y, xs, k):
    factor = scipy.linalg.cho_factor(K + s**2 * np.eye(len(K)))
    return {
        r"\mu_*": ks @ scipy.linalg.cho_solve(factor, y),
        r"\sigma_*^2": k(xs, xs) - ks @ scipy.linalg.cho_solve(factor, ks),
    }


def barlow(a, b, lam):
    C = (a / norm(a, axis=0)).T @ (b / norm(b, axis=0))
    return sqnorm(1 - np.diag(C)) + lam * ((C**2).sum() - sqnorm(np.diag(C)))


def gmm_m_step(g, x):
    return {
        r"\pi": g.mean(0),
        r"\boldsymbol{\mu}": np.stack([np.average(x, 0, w) for w in g.T]),
        r"\boldsymbol{\Sigma}": np.stack([np.cov(x.T, aweights=w, bias=True) for w in g.T]),
    }


def wkv(k, v, w, u):
    top, bottom, out = 0, 0, []
    for kt, vt in zip(k, v, strict=False):
        out.append((top + np.exp(u + kt) * vt) / (bottom + np.exp(u + kt)))
        top, bottom = np.exp(-w) * top + np.exp(kt) * vt, np.exp(-w) * bottom + np.exp(kt)
    return np.stack(out)


def others(matrix):
    return matrix * (1 - np.eye(len(matrix)))


def cosine(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


case(
    "nerf-quadrature",
    r"$$\hat{C}(\mathbf{r}) = \sum_{i=1}^{N} T_i \left(1 - \exp(-\sigma_i \delta_i)\right) \mathbf{c}_i, \quad T_i = \exp\left(-\sum_{j=1}^{i-1} \sigma_j \delta_j\right)$$",
    inputs={r"\sigma": positive(7), r"\delta": unit(7), r"\mathbf{c}": unit(7, 3)},
    expect=lambda s, d, c: -np.diff(np.cumprod(np.r_[1, np.exp(-s * d)])) @ c,
    batch=[r"\sigma", r"\delta", r"\mathbf{c}"],
    source="public notes on GitHub",
)

case(
    "gp-posterior",
    r"""$$\mu_* = \mathbf{k}_*^\top (K + \sigma_n^2 I)^{-1} \mathbf{y}$$

$$\sigma_*^2 = k(\mathbf{x}_*, \mathbf{x}_*) - \mathbf{k}_*^\top (K + \sigma_n^2 I)^{-1} \mathbf{k}_*$$""",
    inputs={
        r"\mathbf{k}_*": unit(5),
        "K": spd(5),
        r"\sigma_n": unit(),
        r"\mathbf{y}": normal(5),
        r"\mathbf{x}_*": normal(3),
        "k": function(lambda a, b: 4 + (a * b).sum(-1)),
    },
    expect=gp_posterior,
    batch=[r"\mathbf{k}_*", r"\mathbf{x}_*"],
    source="public notes on GitHub",
)

case(
    "vae-kl",
    r"D_{KL}\big(q(z|x) \parallel p(z)\big) = -\frac{1}{2} \sum_{j=1}^{J} \left(1 + \log(\sigma_j^2) - \mu_j^2 - \sigma_j^2\right)",
    inputs={r"\mu": normal(5), r"\sigma": positive(5)},
    expect=lambda m, s: in_torch(
        lambda m, s: D.kl_divergence(D.Normal(m, s), D.Normal(0 * m, 1)).sum(), m, s
    ),
    batch=[r"\mu", r"\sigma"],
    source="public notes on GitHub",
)

case(
    "differential-attention",
    r"""\boxed{
\text{DiffAttn}(X) = \Bigl(\text{softmax}\!\left(\tfrac{Q_1 K_1^\top}{\sqrt{d}}\right) - \lambda \cdot \text{softmax}\!\left(\tfrac{Q_2 K_2^\top}{\sqrt{d}}\right)\Bigr) V
}""",
    inputs={
        "Q_1": normal(5, 4),
        "K_1": normal(7, 4),
        "Q_2": normal(5, 4),
        "K_2": normal(7, 4),
        "V": normal(7, 3),
        r"\lambda": unit(),
    },
    expect=lambda Q1, K1, Q2, K2, V, lam: sdpa(Q1, K1, V) - lam * sdpa(Q2, K2, V),
    batch=["Q_1", "K_1", "Q_2", "K_2", "V"],
    source="public notes on GitHub",
)

case(
    "linear-cka",
    r"$$\text{CKA}(X, Y) = \frac{\| Y^{T} X \|_F^{2}}{\| X^{T} X \|_F \cdot \| Y^{T} Y \|_F}$$",
    inputs={"X": normal(7, 3), "Y": normal(7, 4)},
    expect=lambda X, Y: 1 - distance.cosine((X @ X.T).ravel(), (Y @ Y.T).ravel()),
    batch=["X", "Y"],
    source="public notes on GitHub",
)

case(
    "barlow-twins",
    r"""$$\mathcal{C}_{ij} = \frac{\sum_b z_{b,i}^A \, z_{b,j}^B}{\sqrt{\sum_b (z_{b,i}^A)^2} \sqrt{\sum_b (z_{b,j}^B)^2}}$$

$$\mathcal{L}_{\text{BT}} = \underbrace{\sum_i (1 - \mathcal{C}_{ii})^2}_{\text{invariance}} + \lambda \underbrace{\sum_i \sum_{j \neq i} \mathcal{C}_{ij}^2}_{\text{redundancy reduction}}$$""",
    inputs={"z^A": normal(7, 4), "z^B": normal(7, 4), r"\lambda": unit()},
    expect=barlow,
    source="public notes on GitHub",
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
    "gmm-m-step",
    r"""$$N_k = \sum_{n=1}^N \gamma_{nk}, \quad \pi_k = \frac{N_k}{N}, \quad \boldsymbol{\mu}_k = \frac{1}{N_k} \sum_{n=1}^N \gamma_{nk} \mathbf{x}_n$$
$$\boldsymbol{\Sigma}_k = \frac{1}{N_k} \sum_{n=1}^N \gamma_{nk} (\mathbf{x}_n - \boldsymbol{\mu}_k)(\mathbf{x}_n - \boldsymbol{\mu}_k)^T$$""",
    inputs={r"\gamma": simplex(7, 4), r"\mathbf{x}": normal(7, 3)},
    expect=gmm_m_step,
    batch=[r"\gamma", r"\mathbf{x}"],
    source="public notes on GitHub",
)

case(
    "vq-vae-loss",
    r"$$\mathcal{L}_{\text{VQ-VAE}} = \underbrace{\|x - \hat{x}\|_2^2}_{\text{Reconstruction Loss}} + \underbrace{\| \text{sg}[z_e(x)] - e \|_2^2}_{\text{Codebook Loss}} + \underbrace{\beta \| z_e(x) - \text{sg}[e] \|_2^2}_{\text{Commitment Loss}}$$",
    inputs={
        "x": normal(5),
        r"\hat{x}": normal(5),
        "e": normal(3),
        r"\beta": unit(),
        "z_e": function(layer(5, 3)),
    },
    expect=lambda x, xh, e, beta, enc: sqnorm(x - xh) + (1 + beta) * sqnorm(enc(x) - e),
    batch=["x", r"\hat{x}", "e"],
    source="public notes on GitHub",
)

case(
    "squeeze-excitation",
    r"$$\mathbf{s} = \mathbf{F}_{ex}(\mathbf{z}, \mathbf{W}) = \sigma(\mathbf{W}_2 \cdot \text{ReLU}(\mathbf{W}_1 \mathbf{z}))$$",
    inputs={r"\mathbf{z}": normal(7), r"\mathbf{W}_1": normal(3, 7), r"\mathbf{W}_2": normal(7, 3)},
    expect=lambda z, W1, W2: expit(W2 @ relu(W1 @ z)),
    batch=[r"\mathbf{z}"],
    source="public notes on GitHub",
)

case(
    "flow-matching-loss",
    r"\mathcal{L}_{\text{CFM}}(\theta) = \mathbb{E}_{t, q(x_1), p(x_0)} \left\| v_\theta\big((1-t)x_0 + tx_1\big) - (x_1 - x_0) \right\|^2",
    inputs={"t": unit(7), "x_0": normal(7, 3), "x_1": normal(7, 3), r"v_\theta": function(layer(3, 3))},
    expect=lambda t, x0, x1, v: np.mean(
        [sqnorm(v(a + s * (b - a)) - (b - a)) for s, a, b in zip(t, x0, x1, strict=False)]
    ),
    source="public notes on GitHub",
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
    "symmetric-quantisation",
    r"""$$x_q = \text{clamp}\left(\left\lfloor \frac{x}{s} \right\rceil, -2^{b-1}, 2^{b-1} - 1\right), \quad s = \frac{\max(|x|)}{2^{b-1} - 1}$$

$$\hat{x} = x_q \times s$$""",
    inputs={"x": normal(7), "b": const(4)},
    expect=lambda x, b: (s := abs(x).max() / (top := 2 ** (b - 1) - 1)) * np.rint(x / s).clip(-top - 1, top),
    batch=["x"],
    source="public notes on GitHub",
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
    "conv-channels",
    r"""$$ \mathbf{Y}_{c',i,j} = \sum_{c=0}^{C-1} \sum_{m=0}^{k-1} \sum_{n=0}^{k-1} \mathbf{W}_{c',c,m,n} \cdot \mathbf{X}_{c,i+m,j+n} $$""",
    inputs={r"\mathbf{X}": normal(2, 7, 9), r"\mathbf{W}": normal(4, 2, 3, 3)},
    expect=lambda X, W: in_torch(F.conv2d, X, W),
    source="public notes on GitHub",
    batch=[r"\mathbf{X}"],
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
    "conv-bracket-indices",
    r"""$$O[i,j] = \sum_{m=0}^{k-1} \sum_{n=0}^{k-1} I[i+m,\ j+n] \cdot K[m,n] + b$$""",
    inputs={r"I": normal(7, 9), r"K": normal(3, 3), r"b": normal()},
    expect=lambda I, K, b: signal.correlate2d(I, K, "valid") + b,
    source="public notes on GitHub",
    batch=[r"I"],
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
    "tsne-objective",
    r"""$$\mathcal{L}_{\text{t-SNE}} = \text{KL}(P \| Q) = \sum_{i \neq j} p_{ij} \log \frac{p_{ij}}{q_{ij}}$$""",
    inputs={r"p": unit(5, 5), r"q": unit(5, 5)},
    expect=lambda p, q: others(special.rel_entr(p, q)).sum(),
    source="public notes on GitHub",
    batch=[r"p", r"q"],
)

case(
    "mmd-biased",
    r"""\text{MMD}^2 = \frac{1}{n_s^2} \sum_{i,j=1}^{n_s} k(x_i^s, x_j^s) + \frac{1}{n_t^2} \sum_{i,j=1}^{n_t} k(x_i^t, x_j^t) - \frac{2}{n_s n_t} \sum_{i=1}^{n_s} \sum_{j=1}^{n_t} k(x_i^s, x_j^t)""",
    inputs={r"x^s": normal(5, 3), r"x^t": normal(7, 3), r"k": function(rbf)},
    expect=lambda x, y, k: k(x[:, None], x).mean() + k(y[:, None], y).mean() - 2 * k(x[:, None], y).mean(),
    source="public notes on GitHub",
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
    "siglip-loss",
    r"""$$
z_{ij} = t \cdot (\mathbf{u}_i^T \mathbf{v}_j) + b
$$
$$
\mathcal{L}_{\text{SigLIP}} = - \frac{1}{B} \sum_{i=1}^B \sum_{j=1}^B \log \sigma\left( y_{ij} z_{ij} \right)
$$""",
    inputs={
        r"\mathbf{u}": normal(5, 3),
        r"\mathbf{v}": normal(5, 3),
        "y": const(2 * np.eye(5) - 1),
        "t": positive(),
        "b": normal(),
    },
    expect=lambda u, v, y, t, b: in_torch(F.soft_margin_loss, t * u @ v.T + b, y, reduction="sum") / len(u),
    source="public notes on GitHub; 2 displays joined",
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
    "moco-v2-infonce",
    r"\mathcal{L}_{q, k^+, \{k^-\}} = -\log \frac{\exp(q{\cdot}k^+ / \tau)}{\exp(q{\cdot}k^+ / \tau) + {\displaystyle\sum_{k^-}}\exp(q{\cdot}k^-  / \tau)}.",
    inputs={"q": normal(3), "k^+": normal(3), "k^-": normal(7, 3), r"\tau": positive()},
    expect=lambda q, kp, kn, tau: -log_softmax(np.vstack([kp, kn]) @ q / tau)[0],
    batch=["q", "k^+"],
    source="public notes on GitHub; MoCo v2 eq. 1",
)

case(
    "rwkv-wkv",
    r"wkv_t = \frac{\sum_{i=1}^{t-1} e^{-(t-1-i)w + k_i} \odot v_i + e^{u + k_t} \odot v_t}{\sum_{i=1}^{t-1} e^{-(t-1-i)w + k_i} + e^{u + k_t}}",
    inputs={"k": normal(5, 3), "v": normal(5, 3), "w": positive(3), "u": normal(3)},
    expect=wkv,
    batch=["k", "v"],
    source="public notes on GitHub; RWKV eq. 16; t is a true index; the reference is the recurrent form",
)

case(
    "soft-label-distillation",
    r"\mathcal{L}_{\text{KD}} = -\sum_{i=1}^N \sum_{j=1}^C p_i^T(j) \log p_i^S(j)",
    inputs={"p^T": simplex(7, 4), "p^S": simplex(7, 4)},
    expect=lambda teacher, student: in_torch(F.cross_entropy, np.log(student), teacher, reduction="sum"),
    batch=["p^T", "p^S"],
    source="public notes on GitHub; T is the teacher, S the student, and (j) picks a class",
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
    "nt-xent",
    r"""\ell_{i, j}=-\log \frac{\exp \left(\operatorname{sim}\left(\boldsymbol{z}_{i}, \boldsymbol{z}_{j}\right) / \tau\right)}{\sum_{k=1}^{2 N} \mathbb{1}_{[k \neq i]} \exp \left(\operatorname{sim}\left(\boldsymbol{z}_{i}, \boldsymbol{z}_{k}\right) / \tau\right)}""",
    inputs={
        r"\boldsymbol{z}": normal(8, 3),
        r"\tau": unit(),
        r"N": const(4),
        r"\operatorname{sim}": function(cosine),
    },
    expect=lambda z, t, N, f: (
        np.log(others(np.exp(s := np.array([[f(a, b) for b in z] for a in z]) / t)).sum(1, keepdims=True)) - s
    ),
    source="public notes on GitHub; i and j are free on both sides",
)

case(
    "token-attention-weights",
    r"""\mathbf{A} = \text{softmax}(\mathbf{Q}_ {\text{in}} \mathbf{K}_ {\text{in}}^{\mathsf{T}} / \sqrt{m})""",
    inputs={r"\mathbf{Q}_{\text{in}}": normal(5, 3), r"\mathbf{K}_{\text{in}}": normal(7, 3), r"m": const(3)},
    expect=lambda Q, K, m: in_torch(F.scaled_dot_product_attention, Q, K, np.eye(len(K))),
    source="public notes on GitHub; m is the width of the queries",
    batch=[r"\mathbf{Q}_{\text{in}}", r"\mathbf{K}_{\text{in}}"],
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
    expect=lambda x, y, m, s: (x - m(x)) * (s(y) / s(x)) + m(y),
    source="public notes on GitHub; mu and sigma are inputs",
    batch=[r"x", r"y"],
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

case(
    "backprop-error",
    r"""$$\delta^{(l)} = (W^{(l+1)})^T \delta^{(l+1)} \odot \sigma'(z^{(l)})$$""",
    inputs={
        r"W^{(l+1)}": normal(3, 5),
        r"\delta^{(l+1)}": normal(3),
        r"z^{(l)}": normal(5),
        r"\sigma'": function(lambda z: expit(z) * expit(-z)),
    },
    expect=lambda W, d, z, f: np.diag(f(z)) @ W.T @ d,
    source="public notes on GitHub; the derivative of the activation is an input",
    batch=[r"\delta^{(l+1)}", r"z^{(l)}"],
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
    "mmd-unbiased",
    r"""$$\text{MMD}^2 = \frac{1}{n(n-1)}\sum_{i \neq j} k(x_i, x_j) + \frac{1}{m(m-1)}\sum_{i \neq j} k(y_i, y_j) - \frac{2}{nm}\sum_{i,j} k(x_i, y_j)$$
$$\text{where } k(a, b) = \exp\left(-\frac{\|a - b\|^2}{2\sigma^2}\right)$$""",
    inputs={r"x": normal(5, 3), r"y": normal(7, 3), r"\sigma": positive(), r"n": const(5), r"m": const(7)},
    expect=lambda x, y, s, n, m: (
        others((k := lambda a, b: np.exp(-cdist(a, b, "sqeuclidean") / 2 / s**2))(x, x)).sum() / (n * n - n)
        + others(k(y, y)).sum() / (m * m - m)
        - 2 * k(x, y).sum() / (n * m)
    ),
    source="public notes on GitHub; the kernel from the text appended",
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
    "gumbel-sigmoid",
    r"""\begin{align}
\tilde{m}_j = \sigma_\tau\!\left(\log \frac{s_j}{1 - s_j} + g_1 - g_2\right), \quad g_1, g_2 \sim \text{Gumbel}(0,1),
\label{eq:gumbel}
\end{align}
where $\sigma_\tau(x) = \text{sigmoid}(x / \tau)$""",
    inputs={"s": unit(5), "g_1": normal(), "g_2": normal(), r"\tau": positive()},
    expect=lambda s, g1, g2, tau: expit((scipy.special.logit(s) + g1 - g2) / tau),
    batch=["s", "g_1", "g_2"],
    source="public notes on GitHub; the noise is an input",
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
    "chamfer-distance",
    r"\frac{1}{|\mathcal{K}^{(r)}|} \sum_{\mathbf{x} \in \mathcal{K}^{(r)}} \min_{\mathbf{y} \in \hat{\mathcal{K}}} \| \mathbf{x} - \mathbf{y} \|_2^2 + \frac{1}{|\hat{\mathcal{K}}|} \sum_{\mathbf{y} \in \hat{\mathcal{K}}} \min_{\mathbf{x} \in \mathcal{K}^{(r)}} \| \mathbf{x} - \mathbf{y} \|_2^2,",
    inputs={r"\mathbf{x}": normal(5, 3), r"\mathbf{y}": normal(7, 3)},
    expect=lambda x, y: (d := distance.cdist(x, y, "sqeuclidean")).min(1).mean() + d.min(0).mean(),
    batch=[r"\mathbf{x}", r"\mathbf{y}"],
    source="public notes on GitHub; the right side alone; each bound variable is passed as its set's stack",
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

case(
    "query-attention",
    r"""$$\text{Attention}(\mathbf{q}, K, V) = \sum_i \text{softmax}(\mathbf{q}^T \mathbf{k}_i) \mathbf{v}_i$$""",
    inputs={r"\mathbf{q}": normal(3), r"\mathbf{k}": normal(5, 3), r"\mathbf{v}": normal(5, 4)},
    expect=lambda q, k, v: softmax(k @ q) @ v,
    source="public notes on GitHub; the softmax is over i",
    batch=[r"\mathbf{q}", r"\mathbf{k}", r"\mathbf{v}"],
)

case(
    "dora-weight",
    r"W' = m \cdot \frac{W_0 + BA}{\lVert W_0 + BA \rVert_c}",
    inputs={"m": positive(7), "W_0": normal(5, 7), "B": normal(5, 3), "A": normal(3, 7)},
    expect=lambda m, W0, B, A: m * in_torch(F.normalize, W0 + B @ A, dim=0),
    source="public notes on GitHub; the subscript c is DoRA's norm of each column",
)

case(
    "hmm-forward-step",
    r"$$\alpha_{t+1}(j) = \left[\sum_{i=1}^N \alpha_t(i) a_{ij}\right] b_{jx_{t+1}}$$",
    inputs={r"\alpha_t": simplex(4), "a": simplex(4, 4), "b": simplex(4, 7), "x_{t+1}": integers(7)},
    expect=lambda alpha, a, b, x: (alpha @ a) * b[:, x],
    batch=[r"\alpha_t", "x_{t+1}"],
    source="public notes on GitHub; x_{t+1} is the observed symbol, from 0",
)
