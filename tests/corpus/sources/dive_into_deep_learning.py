"""Formulas from Dive into Deep Learning. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references import gradient, gradient_at, layer, mix
from scipy import stats
from scipy.special import expit, log_softmax, softmax


def minibatch_step(w, b, x, y, lr):
    gw, _gb = gradient(lambda w, b: F.mse_loss(torch.tensor(x) @ w + b, torch.tensor(y)) / 2, w, b)
    return w - lr * gw


case(
    "d2l-forward-propagation",
    r"""$$\mathbf{z}= \mathbf{W}^{(1)} \mathbf{x}$$
$$\mathbf{h}= \phi (\mathbf{z}).$$
$$\mathbf{o}= \mathbf{W}^{(2)} \mathbf{h}.$$
$$L = l(\mathbf{o}, y).$$
$$s = \frac{\lambda}{2} \left(\|\mathbf{W}^{(1)}\|_F^2 + \|\mathbf{W}^{(2)}\|_F^2\right),$$
$$J = L + s.$$""",
    inputs={
        r"\mathbf{x}": normal(3),
        "y": normal(),
        r"\mathbf{W}^{(1)}": normal(5, 3),
        r"\mathbf{W}^{(2)}": normal(4, 5),
        r"\lambda": unit(),
        r"\phi": function(np.tanh),
        "l": function(lambda o, y: (mix(o) - y) ** 2),
    },
    expect=lambda x, y, W1, W2, lam, phi, l: (
        l(W2 @ phi(W1 @ x), y) + lam * ((W1**2).sum() + (W2**2).sum()) / 2
    ),
    batch=[r"\mathbf{x}", "y"],
    source="d2l-ai/d2l-en chapter_multilayer-perceptrons/backprop.md; 6 displays joined",
)

case(
    "d2l-backprop-weights",
    r"""$$
\frac{\partial J}{\partial \mathbf{W}^{(2)}}
= \text{prod}\left(\frac{\partial J}{\partial \mathbf{o}}, \frac{\partial \mathbf{o}}{\partial \mathbf{W}^{(2)}}\right) + \text{prod}\left(\frac{\partial J}{\partial s}, \frac{\partial s}{\partial \mathbf{W}^{(2)}}\right)
= \frac{\partial J}{\partial \mathbf{o}} \mathbf{h}^\top + \lambda \mathbf{W}^{(2)}
$$""",
    inputs={
        r"\frac{\partial J}{\partial \mathbf{o}}": normal(3),
        r"\mathbf{h}": normal(5),
        r"\mathbf{W}^{(2)}": normal(3, 5),
        r"\lambda": unit(),
    },
    expect=lambda up, h, W, lam: gradient(
        lambda W: torch.tensor(up) @ W @ torch.tensor(h) + lam * W.square().sum() / 2, W
    )[0],
    source="d2l-ai/d2l-en chapter_multilayer-perceptrons/backprop.md; the upstream gradient is an input",
)

case(
    "d2l-glove",
    r"$$\sum_{i\in\mathcal{V}} \sum_{j\in\mathcal{V}} h(x_{ij}) \left(\mathbf{u}_j^\top \mathbf{v}_i + b_i + c_j - \log\,x_{ij}\right)^2.$$",
    inputs={
        "x": positive(5, 5),
        r"\mathbf{u}": normal(5, 3),
        r"\mathbf{v}": normal(5, 3),
        "b": normal(5),
        "c": normal(5),
        "h": function(lambda x: np.minimum(x / 1.5, 1) ** 0.75),
    },
    expect=lambda x, u, v, b, c, h: (h(x) * (v @ u.T + b[:, None] + c - np.log(x)) ** 2).sum(),
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/glove.md",
)

case(
    "d2l-skip-gram",
    r"$$q_{ij}=\frac{\exp(\mathbf{u}_j^\top \mathbf{v}_i)}{ \sum_{k \in \mathcal{V}} \text{exp}(\mathbf{u}_k^\top \mathbf{v}_i)},$$",
    inputs={r"\mathbf{u}": normal(7, 3), r"\mathbf{v}": normal(5, 3)},
    expect=lambda u, v: softmax(v @ u.T, axis=1),
    batch=[r"\mathbf{v}"],
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/glove.md",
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
    "d2l-cbow",
    r"""$$P(w_c \mid \mathcal{W}_o) = \frac{\exp\left(\mathbf{u}_c^\top \bar{\mathbf{v}}_o\right)}{\sum_{i \in \mathcal{V}} \exp\left(\mathbf{u}_i^\top \bar{\mathbf{v}}_o\right)}.$$""",
    inputs={r"\mathbf{u}": normal(7, 3), r"\bar{\mathbf{v}}_o": normal(3), r"c": integers(7)},
    expect=lambda u, v, c: softmax(u @ v)[c],
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md; c is a word index",
    batch=[r"\bar{\mathbf{v}}_o"],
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
    "d2l-skip-gram-gradient",
    r"""\begin{aligned}
\frac{\partial \text{log}\, P(w_o \mid w_c)}{\partial \mathbf{v}_c}
&= \mathbf{u}_o - \frac{\sum_{j \in \mathcal{V}} \exp(\mathbf{u}_j^\top \mathbf{v}_c)\mathbf{u}_j}{\sum_{i \in \mathcal{V}} \exp(\mathbf{u}_i^\top \mathbf{v}_c)}\\
&= \mathbf{u}_o - \sum_{j \in \mathcal{V}} \left(\frac{\text{exp}(\mathbf{u}_j^\top \mathbf{v}_c)}{ \sum_{i \in \mathcal{V}} \text{exp}(\mathbf{u}_i^\top \mathbf{v}_c)}\right) \mathbf{u}_j
\end{aligned}""",
    inputs={r"\mathbf{u}": normal(7, 3), r"\mathbf{v}_c": normal(3), r"o": integers(7)},
    expect=lambda u, v, o: gradient_at(lambda v: (torch.tensor(u) @ v).log_softmax(0)[o], v),
    source="d2l-ai/d2l-en chapter_natural-language-processing-pretraining/word2vec.md; the last row cut; o is a word index",
    batch=[r"\mathbf{v}_c"],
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
    "d2l-matrix-factorisation",
    r"""$$\hat{\mathbf{R}} = \mathbf{PQ}^\top$$
$$\text{where } \mathbf{P} \in \mathbb{R}^{m \times k}, \mathbf{Q} \in \mathbb{R}^{n \times k}$$""",
    inputs={r"\mathbf{P}": normal(5, 3), r"\mathbf{Q}": normal(7, 3)},
    expect=lambda P, Q: np.inner(P, Q),
    source="d2l-ai/d2l-en chapter_recommender-systems/mf.md; the document's shape declarations appended",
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
    expect=lambda x, z, h, f: expit(h[: len(x)] @ x + h[len(x) :] @ f(z)),
    source="d2l-ai/d2l-en chapter_recommender-systems/neumf.md",
    batch=[r"\mathbf{x}", r"z^{(L)}"],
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
    expect=lambda r, g, l, m: np.mean(r[np.arange(len(g)), g] <= l),
    source="d2l-ai/d2l-en chapter_recommender-systems/neumf.md; g holds item indices",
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
    "d2l-jacobi-preconditioner",
    r"$$\tilde{\mathbf{Q}} = \textrm{diag}^{-\frac{1}{2}}(\mathbf{Q}) \mathbf{Q} \textrm{diag}^{-\frac{1}{2}}(\mathbf{Q}).$$",
    inputs={r"\mathbf{Q}": spd(4)},
    expect=lambda Q: Q / np.sqrt(np.outer(np.diag(Q), np.diag(Q))),
    batch=[r"\mathbf{Q}"],
    source="d2l-en/adagrad.md",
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
    "d2l-adagrad",
    r"$$\begin{aligned} \mathbf{s}_t & = \mathbf{s}_{t-1} + \mathbf{g}_t^2, \\ \mathbf{w}_t & = \mathbf{w}_{t-1} - \frac{\eta}{\sqrt{\mathbf{s}_t + \epsilon}} \cdot \mathbf{g}_t. \end{aligned}$$",
    inputs={
        r"\mathbf{s}_{t-1}": positive(5),
        r"\mathbf{g}_t": normal(5),
        r"\mathbf{w}_{t-1}": normal(5),
        r"\eta": unit(),
        r"\epsilon": const(0.1),
    },
    expect=lambda s, g, w, lr, eps: {
        r"\mathbf{s}_t": s + g * g,
        r"\mathbf{w}_t": w - lr * g / np.sqrt(s + g * g + eps),
    },
    batch=[r"\mathbf{s}_{t-1}", r"\mathbf{g}_t", r"\mathbf{w}_{t-1}"],
    source="d2l-en/adagrad.md; part of a display",
)

case(
    "d2l-house-price",
    r"$$\textrm{price} = w_{\textrm{area}} \cdot \textrm{area} + w_{\textrm{age}} \cdot \textrm{age} + b.$$",
    inputs={
        r"\textrm{area}": positive(),
        r"\textrm{age}": positive(),
        r"w_{\textrm{area}}": normal(),
        r"w_{\textrm{age}}": normal(),
        "b": normal(),
    },
    expect=lambda area, age, w1, w2, b: np.dot([w1, w2], [area, age]) + b,
    batch=[r"\textrm{area}", r"\textrm{age}"],
    source="d2l-en/linear-regression.md",
)

case(
    "d2l-linear-loss",
    r"""L(\mathbf{w}, b) =\frac{1}{n}\sum_{i=1}^n l^{(i)}(\mathbf{w}, b) =\frac{1}{n} \sum_{i=1}^n \frac{1}{2}\left(\mathbf{w}^\top \mathbf{x}^{(i)} + b - y^{(i)}\right)^2.""",
    inputs={r"\mathbf{w}": normal(3), r"b": normal(), r"\mathbf{x}": normal(5, 3), r"y": normal(5)},
    expect=lambda w, b, x, y: in_torch(F.mse_loss, x @ w + b, y) / 2,
    source="d2l-en/linear-regression.md",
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
    "d2l-minibatch-update",
    r"\begin{aligned} \mathbf{w} & \leftarrow \mathbf{w} - \frac{\eta}{|\mathcal{B}|} \sum_{i \in \mathcal{B}_t} \partial_{\mathbf{w}} l^{(i)}(\mathbf{w}, b) && = \mathbf{w} - \frac{\eta}{|\mathcal{B}|} \sum_{i \in \mathcal{B}_t} \mathbf{x}^{(i)} \left(\mathbf{w}^\top \mathbf{x}^{(i)} + b - y^{(i)}\right)\\ \end{aligned}",
    inputs={
        r"\mathbf{w}": normal(3),
        "b": normal(),
        r"\mathbf{x}": normal(7, 3),
        "y": normal(7),
        r"\eta": unit(),
    },
    expect=minibatch_step,
    source="d2l-en/linear-regression.md; part of a display; B and B_t are the minibatch",
)

case(
    "d2l-gaussian-nll",
    r"$$-\log P(\mathbf y \mid \mathbf X) = \sum_{i=1}^n \frac{1}{2} \log(2 \pi \sigma^2) + \frac{1}{2 \sigma^2} \left(y^{(i)} - \mathbf{w}^\top \mathbf{x}^{(i)} - b\right)^2.$$",
    inputs={
        r"\mathbf{x}": normal(7, 3),
        "y": normal(7),
        r"\mathbf{w}": normal(3),
        "b": normal(),
        r"\sigma": positive(),
    },
    expect=lambda x, y, w, b, s: -scipy.stats.norm.logpdf(y, x @ w + b, s).sum(),
    batch=[r"\mathbf{x}", "y"],
    source="d2l-en/linear-regression.md; the unbracketed sum covers both terms",
)

case(
    "d2l-sigmoid-derivative",
    r"""\frac{d}{dx} \operatorname{sigmoid}(x) = \frac{\exp(-x)}{(1 + \exp(-x))^2} = \operatorname{sigmoid}(x)\left(1-\operatorname{sigmoid}(x)\right).""",
    inputs={r"x": normal(5)},
    expect=lambda x: gradient_at(lambda x: x.sigmoid().sum(), x),
    source="d2l-en/mlp.md",
    batch=[r"x"],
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
    "d2l-multihead",
    r"""$$\mathbf{h}_i = f(\mathbf W_i^{(q)}\mathbf q, \mathbf W_i^{(k)}\mathbf k,\mathbf W_i^{(v)}\mathbf v) \in \mathbb R^{p_v},$$
$$\mathbf W_o \begin{bmatrix}\mathbf h_1\\\vdots\\\mathbf h_h\end{bmatrix} \in \mathbb{R}^{p_o}.$$""",
    inputs={
        r"\mathbf q": normal(5),
        r"\mathbf k": normal(7),
        r"\mathbf v": normal(9),
        r"\mathbf W^{(q)}": normal(2, 3, 5),
        r"\mathbf W^{(k)}": normal(2, 3, 7),
        r"\mathbf W^{(v)}": normal(2, 4, 9),
        r"\mathbf W_o": normal(10, 8),
        "f": function(lambda q, k, v: expit((q * k).sum(-1, keepdims=True) / 8) * v),
    },
    expect=lambda q, k, v, Wq, Wk, Wv, Wo, f: (
        Wo @ np.concatenate([f(a @ q, b @ k, c @ v) for a, b, c in zip(Wq, Wk, Wv, strict=False)])
    ),
    batch=[r"\mathbf q", r"\mathbf k", r"\mathbf v"],
    source="d2l-en/multihead-attention.md; 2 displays joined",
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
    "d2l-softmax-gradient",
    r"$$ \partial_{o_j} l(\mathbf{y}, \hat{\mathbf{y}}) = \frac{\exp(o_j)}{\sum_{k=1}^q \exp(o_k)} - y_j = \mathrm{softmax}(\mathbf{o})_j - y_j. $$",
    inputs={r"\mathbf{o}": normal(5), r"\mathbf{y}": simplex(5)},
    expect=lambda o, y: gradient(lambda o: F.cross_entropy(o, torch.tensor(y)), o)[0],
    batch=[r"\mathbf{o}", r"\mathbf{y}"],
    source="d2l-en/softmax-regression.md",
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
