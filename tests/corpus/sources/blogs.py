"""Formulas from blogs and tutorials. References are model-written."""

import numpy as np
import torch
from corpus.cases import case, const, function, in_torch, integers, normal, positive, unit
from corpus.references import bits, denoiser, layer, mix, policy, relu, standardised
from numpy.linalg import norm
from scipy.special import expit, log_softmax, softmax


def factored_adam(R, C, G, X, beta, t, lr, eps):
    R, C = beta * R + (1 - beta) * (G**2).sum(1), beta * C + (1 - beta) * (G**2).sum(0)
    return {"X_t": X - lr * G / (np.sqrt(np.outer(R, C) / R.sum() / (1 - beta**t)) + eps)}


case(
    "adafactor-rank-one",
    r"$$R_i = \sum_{j=1}^m V_{ij}, \quad S_j = \frac{\sum_{i=1}^n V_{ij}}{\sum_{i=1}^n \sum_{j=1}^m V_{ij}}$$",
    inputs={"V": positive(4, 5)},
    expect=lambda V: {"R": V.sum(1), "S": V.sum(0) / V.sum()},
    batch=["V"],
    source="Imbernoulli/innovation_proior methods/adafactor/src/main.tex",
)

case(
    "adafactor-step",
    r"""$R_t = \beta_2 R_{t-1} + (1 - \beta_2) (G_t^2) 1_m$

$C_t = \beta_2 C_{t-1} + (1 - \beta_2) 1_n^\top (G_t^2)$

$\hat{V}_t = (R_t C_t / 1_n^\top R_t) / (1 - \beta_2^t)$

$X_t = X_{t-1} - \alpha_t G_t / (\sqrt{\hat{V}_t} + \epsilon)$""",
    inputs={
        "R_{t-1}": positive(4),
        "C_{t-1}": positive(5),
        "G_t": normal(4, 5),
        "X_{t-1}": normal(4, 5),
        r"\beta_2": unit(),
        "t": const(3),
        r"\alpha_t": unit(),
        r"\epsilon": const(0.1),
    },
    expect=factored_adam,
    source="Imbernoulli/innovation_proior methods/adafactor/src/main.tex; 4 lines of an algorithm; R is a column and C a row, and G is not square",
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
    expect=lambda k, q, v, f: softmax([f(key, q) for key in k]) @ v,
    batch=[r"\text{key}", r"\text{query}", r"\text{value}"],
    source="Transformers_and_MHAttention.ipynb",
)

case(
    "uva-feed-forward-block",
    r"$$ \begin{split} \text{FFN}(x) & = \max(0, xW_1+b_1)W_2 + b_2\\ x & = \text{LayerNorm}(x + \text{FFN}(x)) \end{split} $$",
    inputs={
        "x": normal(5, 4),
        "W_1": normal(4, 7),
        "b_1": normal(7),
        "W_2": normal(7, 4),
        "b_2": normal(4),
        r"\text{LayerNorm}": function(standardised),
    },
    expect=lambda x, W1, b1, W2, b2, ln: ln(x + relu(x @ W1 + b1) @ W2 + b2),
    batch=["x"],
    source="Transformers_and_MHAttention.ipynb; LayerNorm is an input because its epsilon and affine map are not in the formula",
)

case(
    "uva-positional-cases",
    r"$$ PE_{(pos,i)} = \begin{cases} \sin\left(\frac{pos}{10000^{i/d_{\text{model}}}}\right) & \text{if}\hspace{3mm} i \text{ mod } 2=0\\ \cos\left(\frac{pos}{10000^{(i-1)/d_{\text{model}}}}\right) & \text{otherwise}\\ \end{cases} $$",
    inputs={"pos": const(np.arange(5.0)), r"d_{\text{model}}": const(8)},
    expect=lambda pos, d: np.stack(
        [f(pos / 10000 ** (k / d)) for k in range(0, d, 2) for f in (np.sin, np.cos)][:d], axis=-1
    ),
    source="Transformers_and_MHAttention.ipynb; pos is given as the array of positions; i counts from 0 up to d_model",
)

case(
    "weng-debiased-negatives",
    r"g(\mathbf{x}, \{\mathbf{u}_i\}^N_{i=1}, \{\mathbf{v}_i\}_{i=1}^M) = \max\Big\{ \frac{1}{\eta^-}\Big( \frac{1}{N}\sum_{i=1}^N \exp(f(\mathbf{x})^\top f(\mathbf{u}_i)) - \frac{\eta^+}{M}\sum_{i=1}^M \exp(f(\mathbf{x})^\top f(\mathbf{v}_i)) \Big), \exp(-1/\tau) \Big\}",
    inputs={
        r"\mathbf{x}": normal(3),
        r"\mathbf{u}": normal(7, 3),
        r"\mathbf{v}": normal(5, 3),
        r"\eta^+": const(0.4),
        r"\eta^-": const(0.6),
        r"\tau": positive(),
        "f": function(layer(3, 4)),
    },
    expect=lambda x, u, v, plus, minus, tau, f: max(
        (np.exp(f(u) @ f(x)).mean() - plus * np.exp(f(v) @ f(x)).mean()) / minus, np.exp(-1 / tau)
    ),
    batch=[r"\mathbf{x}", r"\mathbf{u}", r"\mathbf{v}"],
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html",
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
    "weng-cutmix",
    r"$I_\text{cutmix} \gets \mathbf{M}_b \odot I_1 + (1-\mathbf{M}_b) \odot I_2$",
    inputs={r"\mathbf{M}_b": bits(4, 5), "I_1": unit(4, 5), "I_2": unit(4, 5)},
    expect=lambda M, a, b: np.where(M == 1, a, b),
    batch=["I_1", "I_2"],
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; I_1 and I_2 are images",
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
    "weng-cpc-score",
    r"""f_k(\mathbf{x}_{t+k}, \mathbf{c}_t) = \exp(\mathbf{z}_{t+k}^\top \mathbf{W}_k \mathbf{c}_t)""",
    inputs={r"\mathbf{z}_{t+k}": normal(4), r"\mathbf{c}_t": normal(3), r"\mathbf{W}_k": normal(4, 3)},
    expect=lambda z, c, W: np.exp(z @ W @ c),
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; the proportionality cut",
    batch=[r"\mathbf{z}_{t+k}", r"\mathbf{c}_t"],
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
    "weng-variance-interpolation",
    r"""\boldsymbol{\Sigma}_\theta(\mathbf{x}_t, t) = \exp(\mathbf{v} \log \beta_t + (1-\mathbf{v}) \log \tilde{\beta}_t)""",
    inputs={r"\mathbf{v}": unit(5), r"\beta_t": unit(), r"\tilde{\beta}_t": unit()},
    expect=lambda v, a, b: a**v * b ** (1 - v),
    source="lilianweng/lilianweng.github.io posts/2021-07-11-diffusion-models/index.html",
    batch=[r"\mathbf{v}"],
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
    "weng-distance-weighting",
    r"""f(\mathbf{R}^{(i)}; \beta_i) &= \frac{1 + \exp(\beta_i)}{1 + \exp(\beta_i - \mathbf{R}^{(i)})}""",
    inputs={r"\mathbf{R}^{(i)}": normal(5, 7), r"\beta_i": normal()},
    expect=lambda R, b: expit(R - b) / expit(-b),
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; part of a display; one head",
)

case(
    "weng-spalm-gate",
    r"\begin{aligned} \mathbf{m}_t &= \sum_{i=1}^k \frac{\exp(\mathbf{y}_i^\top \mathbf{h}^R_t)}{\sum_{j=1}^k \exp(\mathbf{y}_j^\top \mathbf{h}^R_t)} \cdot \mathbf{y}_i \\ \mathbf{g}_t &= \sigma(\mathbf{w}_g^\top \mathbf{h}_t^R) \\ \mathbf{z}_t &= (1 - \mathbf{g}_t) \odot \mathbf{m}_t + \mathbf{g}_t \odot \mathbf{h}^R_t \\ \end{aligned}",
    inputs={r"\mathbf{y}": normal(5, 3), r"\mathbf{h}^R_t": normal(3), r"\mathbf{w}_g": normal(3)},
    expect=lambda y, h, w: expit(-w @ h) * (softmax(y @ h) @ y) + expit(w @ h) * h,
    batch=[r"\mathbf{y}", r"\mathbf{h}^R_t"],
    source="lilianweng/lilianweng.github.io posts/2023-01-27-the-transformer-family-v2/index.html; part of a display; w_g is a vector, so the gate is one number",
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
    "yang-wy-form",
    r"\prod_{i=1}^{t} (\mathbf{I} - \beta_i \mathbf{k}_i \mathbf{k}_i^\top) = \mathbf{I} - \sum_{i=1}^t \mathbf{w}_i\mathbf{k}_i^\top",
    inputs={r"\mathbf{w}": normal(5, 3), r"\mathbf{k}": normal(5, 3)},
    expect=lambda w, k: np.eye(3) - w.T @ k,
    batch=[r"\mathbf{w}", r"\mathbf{k}"],
    source="sustcsonglin/sustcsonglin.github.io _posts/2024-12-03-deltanet-2.md; only the right member is computable from the inputs",
)

case(
    "yang-chunkwise",
    r"""\begin{align*}
\mathbf{S}_{[t+1]} &= \mathbf{S}_{[t]} + \mathbf{V}_{[t]}^\top \mathbf{K}_{[t]} && \in \mathbb{R}^{d\times d} \\
\mathbf{O}_{[t]} &= \mathbf{Q}_{[t]} \mathbf{S}_{[t]}^\top + (\mathbf{Q}_{[t]}\mathbf{K}_{[t]}^\top \odot \mathbf{M}) \mathbf{V}_{[t]} && \in \mathbb{R}^{C\times d}
\end{align*}""",
    inputs={
        r"\mathbf{S}_{[t]}": normal(3, 3),
        r"\mathbf{Q}_{[t]}": normal(5, 3),
        r"\mathbf{K}_{[t]}": normal(5, 3),
        r"\mathbf{V}_{[t]}": normal(5, 3),
        r"\mathbf{M}": const(np.tri(5)),
    },
    expect=lambda S, Q, K, V, M: {
        r"\mathbf{S}_{[t+1]}": S + (V[:, :, None] * K[:, None]).sum(0),
        r"\mathbf{O}_{[t]}": np.einsum("tab,tb->ta", S + np.einsum("ts,sa,sb->tab", M, V, K), Q),
    },
    batch=[r"\mathbf{S}_{[t]}", r"\mathbf{Q}_{[t]}", r"\mathbf{K}_{[t]}", r"\mathbf{V}_{[t]}"],
    source="sustcsonglin/sustcsonglin.github.io _posts/2024-12-03-deltanet-2.md; the reference is the token-by-token form",
)
