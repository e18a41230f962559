"""Forty formulas from library documentation, papers and notes. References are model-written."""

import jax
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
from corpus.references_01_06 import (
    DEGREES,
    NEIGHBOURS,
    bits,
    gate_inputs,
    layer,
    relu,
    reward,
    run_optimiser,
    run_recurrent,
    scaled,
    sdpa,
    signs,
    via_jax,
)
from numpy.linalg import norm
from scipy.spatial import distance
from scipy.special import expit, log_expit, softmax

case(
    "torch-gelu-tanh",
    r"\text{GELU}(x) = 0.5 * x * (1 + \text{Tanh}(\sqrt{2 / \pi} * (x + 0.044715 * x^3)))",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(F.gelu, x, approximate="tanh"),
    batch=["x"],
    source="torch.nn.functional.gelu",
)

case(
    "torch-normalize",
    r"v = \frac{v}{\max(\lVert v \rVert_p, \epsilon)}.",
    inputs={"v": normal(5), "p": const(3), r"\epsilon": const(1.5)},
    expect=lambda v, p, eps: in_torch(F.normalize, v, p=p, dim=-1, eps=eps),
    batch=["v"],
    source="torch.nn.functional.normalize",
)

case(
    "torch-bce",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = - w_n \left[ y_n \cdot \log x_n + (1 - y_n) \cdot \log (1 - x_n) \right],",
    inputs={"x": unit(7), "y": unit(7), "w": positive(7)},
    expect=lambda x, y, w: in_torch(F.binary_cross_entropy, x, y, w, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.BCELoss",
)

case(
    "torch-cosine-embedding",
    r"\text{loss}(x, y) = \begin{cases} 1 - \cos(x_1, x_2), & \text{if } y = 1 \\ \max(0, \cos(x_1, x_2) - \text{margin}), & \text{if } y = -1 \end{cases}",
    inputs={"x_1": normal(5), "x_2": normal(5), "y": signs(), r"\text{margin}": const(-0.3)},
    expect=lambda a, b, y, margin: in_torch(F.cosine_embedding_loss, a, b, np.array(y), margin=margin),
    batch=["x_1", "x_2", "y"],
    source="torch.nn.CosineEmbeddingLoss; cos of two vectors is their cosine similarity",
)

case(
    "torch-rnn",
    r"h_t = \tanh(x_t W_{ih}^T + b_{ih} + h_{t-1}W_{hh}^T + b_{hh})",
    inputs={"x_t": normal(5), "h_{t-1}": normal(3), **gate_inputs("h")},
    expect=lambda x, h, *weights: run_recurrent(torch.nn.RNN, x, [h], weights)[0],
    batch=["x_t", "h_{t-1}"],
    source="torch.nn.RNN",
)

case(
    "torch-adagrad",
    r"\begin{aligned} &\hspace{5mm} \tilde{\gamma} \leftarrow \gamma / (1 +(t-1) \eta) \\ &\hspace{5mm}state\_sum_t \leftarrow state\_sum_{t-1} + g^2_t \\ &\hspace{5mm}\theta_t \leftarrow \theta_{t-1}- \tilde{\gamma} \frac{g_t}{\sqrt{state\_sum_t}+\epsilon} \end{aligned}",
    inputs={
        r"\theta_{t-1}": normal(5),
        "g_t": normal(5),
        r"state\_sum_{t-1}": positive(5),
        r"\gamma": unit(),
        r"\eta": unit(),
        r"\epsilon": const(0.1),
        "t": const(4),
    },
    expect=lambda theta, g, s, lr, decay, eps, t: run_optimiser(
        torch.optim.Adagrad,
        theta,
        g,
        {"sum": s},
        {r"state\_sum_t": "sum", r"\theta_t": "param"},
        t,
        lr=lr,
        lr_decay=decay,
        eps=eps,
    ),
    batch=[r"\theta_{t-1}", "g_t", r"state\_sum_{t-1}"],
    source="torch.optim.Adagrad (excerpt)",
)

case(
    "torch-max-pool1d",
    r"out(N_i, C_j, k) = \max_{m=0, \ldots, \text{kernel\_size} - 1} input(N_i, C_j, stride \times k + m)",
    inputs={"input": normal(2, 5, 14), r"\text{kernel\_size}": const(4), "stride": const(3)},
    expect=lambda x, size, stride: in_torch(F.max_pool1d, x, size, stride),
    source="torch.nn.MaxPool1d",
)

SVD_MATRIX = np.random.default_rng(1).normal(size=(5, 3))

SVD_U, SVD_S, SVD_VH = in_torch(torch.linalg.svd, SVD_MATRIX, full_matrices=False)

case(
    "torch-svd",
    r"A = U \operatorname{diag}(S) V^{\text{H}} \mathrlap{\qquad U \in \mathbb{K}^{m \times k}, S \in \mathbb{R}^k, V \in \mathbb{K}^{n \times k}}",
    inputs={"U": const(SVD_U), "S": const(SVD_S), "V": const(SVD_VH.T.copy())},
    expect=lambda U, S, V: SVD_MATRIX,
    source="torch.linalg.svd; the inputs are the library's factors",
)

case(
    "scipy-correlation",
    r"1 - \frac{(u - \bar{u}) \cdot (v - \bar{v})} {{\|(u - \bar{u})\|}_2 {\|(v - \bar{v})\|}_2}",
    inputs={"u": normal(7), "v": normal(7)},
    expect=lambda u, v: distance.correlation(u, v),
    batch=["u", "v"],
    source="scipy.spatial.distance.correlation",
)

case(
    "scipy-multivariate-t",
    r"f(x) = \frac{\Gamma((\nu + p)/2)}{\Gamma(\nu/2)\nu^{p/2}\pi^{p/2}|\Sigma|^{1/2}} \left[1 + \frac{1}{\nu} (\mathbf{x} - \boldsymbol{\mu})^{\top} \boldsymbol{\Sigma}^{-1} (\mathbf{x} - \boldsymbol{\mu}) \right]^{-(\nu + p)/2},",
    inputs={
        r"\mathbf{x}": normal(3),
        r"\boldsymbol{\mu}": normal(3),
        r"\boldsymbol{\Sigma}": spd(3),
        r"\nu": const(4.5),
        "p": const(3),
    },
    expect=lambda x, mu, S, nu, p: scipy.stats.multivariate_t.pdf(x, mu, S, nu),
    batch=[r"\mathbf{x}"],
    source="scipy.stats.multivariate_t; x and Sigma are written both plain and bold",
)

case(
    "jax-selu",
    r"\mathrm{selu}(x) = \lambda \begin{cases} x, & x > 0\\ \alpha e^x - \alpha, & x \le 0 \end{cases}",
    inputs={"x": normal(7), r"\lambda": const(1.0507009873554805), r"\alpha": const(1.6732632423543772)},
    expect=lambda x, lam, alpha: via_jax(jax.nn.selu, x),
    batch=["x"],
    source="jax.nn.selu",
)

case(
    "pyg-graphconv",
    r"\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \mathbf{W}_2 \sum_{j \in \mathcal{N}(i)} e_{j,i} \cdot \mathbf{x}_j",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        "e": unit(5, 5),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
    },
    expect=lambda x, N, e, W1, W2: x @ W1.T + (N * e.T) @ x @ W2.T,
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.GraphConv",
)

case(
    "pyg-mincut",
    r"\mathcal{L}_c = - \frac{\mathrm{Tr}(\mathbf{S}^{\top} \mathbf{A} \mathbf{S})} {\mathrm{Tr}(\mathbf{S}^{\top} \mathbf{D} \mathbf{S})}",
    inputs={r"\mathbf{S}": simplex(5, 3), r"\mathbf{A}": unit(5, 5), r"\mathbf{D}": const(DEGREES)},
    expect=lambda S, A, deg: -(S * (A @ S)).sum() / (S * (deg @ S)).sum(),
    batch=[r"\mathbf{S}", r"\mathbf{A}", r"\mathbf{D}"],
    source="torch_geometric.nn.dense_mincut_pool",
)

case(
    "torchmetrics-smape",
    r"\text{SMAPE} = \frac{2}{n}\sum_1^n\frac{| y_i - \hat{y_i} |}{\max(| y_i | + | \hat{y_i} |, \epsilon)}",
    inputs={"y": normal(7), r"\hat{y}": normal(7), r"\epsilon": const(1.0)},
    expect=lambda y, p, eps: 2 * np.mean(abs(y - p) / np.maximum(abs(y) + abs(p), eps)),
    batch=["y", r"\hat{y}"],
    source="torchmetrics.SymmetricMeanAbsolutePercentageError",
)

case(
    "sklearn-chi2-kernel",
    r"k(x, y) = \exp \left (-\gamma \sum_i \frac{(x[i] - y[i]) ^ 2}{x[i] + y[i]} \right )",
    inputs={"x": positive(5), "y": positive(5), r"\gamma": unit()},
    expect=lambda x, y, gamma: np.exp(-gamma * ((x - y) ** 2 / (x + y)).sum()),
    batch=["x", "y"],
    source="scikit-learn/scikit-learn doc/modules/metrics.rst",
)

case(
    "optax-lion",
    r"\begin{align*} c_t &\leftarrow \beta_1 \cdot m_{t-1} + (1-\beta_1) \cdot g_t \\ u_t &\leftarrow -\alpha_t \cdot \left( sign \left( c_t \right) + \lambda \theta_{t} \right)\\ m_t &\leftarrow \beta_2 \cdot m_{t-1} + (1-\beta_2) \cdot g_t \\ \end{align*}",
    inputs={
        "m_{t-1}": normal(7),
        "g_t": normal(7),
        r"\theta_{t}": normal(7),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"\alpha_t": unit(),
        r"\lambda": unit(),
    },
    expect=lambda m, g, theta, b1, b2, lr, decay: {
        "u_t": -lr * (np.sign(b1 * m + (1 - b1) * g) + decay * theta),
        "m_t": b2 * m + (1 - b2) * g,
    },
    batch=["m_{t-1}", "g_t", r"\theta_{t}"],
    source="optax.lion (excerpt)",
)

case(
    "kornia-psnr",
    r"\text{PSNR} = 10 \log_{10} \bigg(\frac{\text{MAX}_I^2}{\text{MSE}}\bigg), \quad \text{MSE} = \frac{1}{N}\sum_{k=1}^{N} (I_k - T_k)^2",
    inputs={"I": unit(7), "T": unit(7), r"\text{MAX}_I": const(2.0)},
    expect=lambda I, T, peak: 20 * np.log10(peak) - 10 * np.log10(np.mean((I - T) ** 2)),
    batch=["I", "T"],
    source="kornia.metrics.psnr",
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
    "batchnorm-algorithm",
    r"""\newcommand{\xhat}{\widehat{x}}
\newcommand{\setB}{\mathcal{B}}
\newcommand{\comt}{// }
\newcommand{\BN}[2]{\text{BN}_{#2}(#1)}
  \begin{flalign*}
      \mu_\setB &\leftarrow \frac{1}{m}\sum_{i=1}^m x_i &\text{\comt mini-batch mean}&\\
  \sigma_\setB^2 &\leftarrow \frac{1}{m}\sum_{i=1}^m (x_i-\mu_\setB)^2& \text{\comt mini-batch variance}&\\
\xhat_i &\leftarrow \frac{x_i-\mu_\setB}{\sqrt{\sigma_\setB^2+\epsilon}}
&\text{\comt normalize}&\\
  y_i &\leftarrow \gamma\xhat_i + \beta
  \equiv\BN{x_i}{\gamma,\beta}
    &\text{\comt scale and shift}&
  \end{flalign*}""",
    inputs={"x": normal(7), r"\gamma": normal(), r"\beta": normal(), r"\epsilon": const(0.1)},
    expect=lambda x, g, b, eps: {
        "y": in_torch(
            F.batch_norm, x[:, None], None, None, np.array([g]), np.array([b]), training=True, eps=eps
        )[:, 0]
    },
    source="batchnorm/arx.tex",
)

case(
    "ddim-step",
    r"""\def\vx{{\bm{x}}}
\begin{align} \vx_{t-1} & = \sqrt{\alpha_{t-1}} \underbrace{\left(\frac{\vx_t - \sqrt{1 - \alpha_t} \epsilon_\theta^{(t)}(\vx_t)}{\sqrt{\alpha_t}}\right)}_{\text{`` predicted } \vx_0 \text{''}} + \underbrace{\sqrt{1 - \alpha_{t-1} - \sigma_t^2} \cdot \epsilon_\theta^{(t)}(\vx_t)}_{\text{``direction pointing to } \vx_t \text{''}} + \underbrace{\sigma_t \epsilon_t}_{\text{random noise}} \label{eq:sample-eq-gen} \end{align}""",
    inputs={
        r"\vx_t": normal(5),
        r"\epsilon_t": normal(5),
        r"\alpha_{t-1}": const(0.7),
        r"\alpha_t": const(0.6),
        r"\sigma_t": const(0.2),
        r"\epsilon_\theta^{(t)}": function(layer(5, 5)),
    },
    expect=lambda x, noise, prev, a, s, net: (
        np.sqrt(prev / a) * (x - np.sqrt(1 - a) * net(x)) + np.sqrt(1 - prev - s**2) * net(x) + s * noise
    ),
    batch=[r"\vx_t", r"\epsilon_t"],
    source="ddim/sections/3_method.tex",
)

case(
    "dpo-reward-model",
    r"\begin{equation}\label{eq:reward_model} \mathcal{L}_R(r_{\phi}, \mathcal{D}) = -\mathbb{E}_{(x, y_w, y_l)\sim \mathcal{D}}\bigl[\log \sigma(r_{\phi}(x, y_w)- r_{\phi}(x, y_l))\bigr] \end{equation}",
    inputs={"x": normal(7, 3), "y_w": normal(7, 4), "y_l": normal(7, 4), r"r_{\phi}": function(reward)},
    expect=lambda x, yw, yl, r: -log_expit(r(x, yw) - r(x, yl)).mean(),
    source="dpo/main.tex",
)

case(
    "gcn-two-layer",
    r"\begin{equation} Z= f(X,A) = \mathrm{softmax}\!\left(\hat{A} \,\, \mathrm{ReLU}\!\left(\hat{A} X W^{(0)} \right) W^{(1)} \right) \, . \label{eq:two-layer-gcn} \end{equation}",
    inputs={r"\hat{A}": unit(5, 5), "X": normal(5, 3), "W^{(0)}": normal(3, 7), "W^{(1)}": normal(7, 4)},
    expect=lambda A, X, W0, W1: softmax(A @ relu(A @ X @ W0) @ W1, axis=-1),
    batch=["X"],
    source="gcn/main.tex",
)

case(
    "rope-attention",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\v{{\boldsymbol v}}
\begin{equation}
	\begin{aligned}
		a_{m,n}&=\frac{\exp(\frac{\q_m^{\intercal}\k_n}{\sqrt{d}})}{\sum_{j=1}^{N}\exp(\frac{\q_m^{\intercal}\k_j}{\sqrt{d}})}\\
		\mathbf{o}_m&=\sum_{n=1}^{N}a_{m,n}\v_{n}
	\end{aligned}
	\label{fn:attn}
\end{equation}""",
    inputs={r"\q": normal(5, 4), r"\k": normal(7, 4), r"\v": normal(7, 3)},
    expect=lambda q, k, v: sdpa(q, k, v),
    batch=[r"\q", r"\k", r"\v"],
    source="rope/roformer_arxiv.tex",
)


def stacked_gru(h, x, Wh, Wx, W, U):
    z, r = np.split(expit(Wh @ h + Wx @ x), 2)
    return {r"{\bf h}_t": (1 - z) * h + z * np.tanh(W @ x + r * (U @ h))}


case(
    "layernorm-gru",
    r"\begin{eqnarray} \begin{pmatrix}{\bf z}_t\\{\bf r}_t\end{pmatrix} &=& {\bf W}_h {\bf h}_{t-1} + {\bf W}_x {\bf x}_t \\ \hat{{\bf h}}_t &=& \text{tanh}({\bf W} {\bf x}_t + \sigma({\bf r}_t) \odot ({\bf U} {\bf h}_{t-1})) \\ {\bf h}_t &=& (1 - \sigma({\bf z}_t)) {\bf h}_{t-1} + \sigma({\bf z}_t) \hat{{\bf h}}_t \end{eqnarray}",
    inputs={
        r"{\bf h}_{t-1}": normal(4),
        r"{\bf x}_t": normal(3),
        r"{\bf W}_h": normal(8, 4),
        r"{\bf W}_x": normal(8, 3),
        r"{\bf W}": normal(4, 3),
        r"{\bf U}": normal(4, 4),
    },
    expect=stacked_gru,
    batch=[r"{\bf h}_{t-1}", r"{\bf x}_t"],
    source="layernorm/ln_paper_arxiv.tex",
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
    "focal-balanced",
    r"""\def\pt{p_\textrm{t}}
\def\at{\alpha_\textrm{t}}
\def\FL{\textrm{FL}}
\newcommand{\eqnnm}[2]{\begin{equation}\label{eq:#1}#2\end{equation}\ignorespaces}
\eqnnm{pt}{\pt=\begin{cases} p &\text{if $y = 1$}\\ 1 - p &\text{otherwise,}\end{cases}}
\eqnnm{flalpha}{\FL(\pt) = - \at (1 - \pt)^\gamma \log (\pt).}""",
    inputs={"p": unit(7), "y": signs(7), r"\at": unit(), r"\gamma": const(2.0)},
    expect=lambda p, y, a, g: (
        a * abs((y == 1) - p) ** g * in_torch(F.binary_cross_entropy, p, (y == 1) * 1.0, reduction="none")
    ),
    batch=["p", "y"],
    source="focal-loss/dense.tex; 2 displays joined",
)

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
        T == 1, relu(high - norm(v, axis=1)) ** 2, lam * relu(norm(v, axis=1) - low) ** 2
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
    "labml-rope-2d",
    r"\begin{align} RoPE\big(x^{(1)}_m, x^{(2)}_m, m\big) &= \begin{pmatrix} \cos m \theta & - \sin m \theta \\ \sin m \theta & \cos m \theta \end{pmatrix} \begin{pmatrix} x^{(1)}_m \\ x^{(2)}_m \\ \end{pmatrix} \\ &= \begin{pmatrix} x^{(1)}_m \cos m\theta - x^{(2)}_m \sin m \theta \\ x^{(2)}_m \cos m\theta + x^{(1)}_m \sin m \theta \\ \end{pmatrix} \\ \end{align}",
    inputs={"x^{(1)}_m": normal(), "x^{(2)}_m": normal(), "m": const(3), r"\theta": unit()},
    expect=lambda a, b, m, theta: np.array([(a + 1j * b) * np.exp(1j * m * theta)]).view(float),
    batch=["x^{(1)}_m", "x^{(2)}_m"],
    source="labml-nn 0.5.1 labml_nn/transformers/rope/__init__.py",
)

case(
    "mlcs-lda-posterior",
    r"""\begin{align}
\gamma_c& \triangleq -\dfrac{1}{2}\vec{\mu}_c^T\vec{\Sigma}^{-1}\vec{\mu}_c+\log \pi_c \\
\vec{\beta}_c& \triangleq \vec{\Sigma}^{-1}\vec{\mu}_c
\end{align}
\begin{equation}\label{eqn:LDA}
p(y|\vec{x},\vec{\theta})=\dfrac{e^{\vec{\beta}_c^T\vec{x}+\gamma_c}}{\sum_{c'}e^{\vec{\beta}_{c'}^T\vec{x}+\gamma_{c'}}}
\end{equation}""",
    inputs={r"\vec{x}": normal(3), r"\vec{\mu}": normal(4, 3), r"\vec{\Sigma}": spd(3), r"\pi": simplex(4)},
    expect=lambda x, mu, S, prior: softmax(
        np.log(prior) + [scipy.stats.multivariate_normal.logpdf(x, m, S) for m in mu]
    ),
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; 2 displays joined, the chain's last member cut; one value per class c",
)

case(
    "mlcs-smooth-max",
    r"""\begin{equation}
\mathcal{S}_{\alpha}(\vec{x}) = \dfrac{\sum_{j=1}^D x_je^{\alpha x_j}}{\sum_{j=1}^D e^{\alpha x_j}}
\end{equation}""",
    inputs={r"\vec{x}": normal(5), r"\alpha": positive()},
    expect=lambda x, a: softmax(a * x) @ x,
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex",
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
    "dlbook-multichannel-conv",
    r"""\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\begin{equation}
\TEZ_{i,j,k} = \sum_{l,m,n} \TEV_{l, j+m-1, k+n-1} \TEK_{i,l,m,n},
\end{equation}""",
    inputs={r"\TEV": normal(3, 7, 9), r"\TEK": normal(5, 3, 2, 4)},
    expect=lambda V, K: in_torch(F.conv2d, V, K),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1",
)

case(
    "nerf-quadrature",
    r"$$\hat{C}(\mathbf{r}) = \sum_{i=1}^{N} T_i \left(1 - \exp(-\sigma_i \delta_i)\right) \mathbf{c}_i, \quad T_i = \exp\left(-\sum_{j=1}^{i-1} \sigma_j \delta_j\right)$$",
    inputs={r"\sigma": positive(7), r"\delta": unit(7), r"\mathbf{c}": unit(7, 3)},
    expect=lambda s, d, c: -np.diff(np.cumprod(np.r_[1, np.exp(-s * d)])) @ c,
    batch=[r"\sigma", r"\delta", r"\mathbf{c}"],
    source="public notes on GitHub",
)


def gp_posterior(ks, K, s, y, xs, k):
    factor = scipy.linalg.cho_factor(K + s**2 * np.eye(len(K)))
    return {
        r"\mu_*": ks @ scipy.linalg.cho_solve(factor, y),
        r"\sigma_*^2": k(xs, xs) - ks @ scipy.linalg.cho_solve(factor, ks),
    }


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
    "weng-cutmix",
    r"$I_\text{cutmix} \gets \mathbf{M}_b \odot I_1 + (1-\mathbf{M}_b) \odot I_2$",
    inputs={r"\mathbf{M}_b": bits(4, 5), "I_1": unit(4, 5), "I_2": unit(4, 5)},
    expect=lambda M, a, b: np.where(M == 1, a, b),
    batch=["I_1", "I_2"],
    source="lilianweng/lilianweng.github.io posts/2021-05-31-contrastive/index.html; I_1 and I_2 are images",
)

case(
    "linear-cka",
    r"$$\text{CKA}(X, Y) = \frac{\| Y^{T} X \|_F^{2}}{\| X^{T} X \|_F \cdot \| Y^{T} Y \|_F}$$",
    inputs={"X": normal(7, 3), "Y": normal(7, 4)},
    expect=lambda X, Y: 1 - distance.cosine((X @ X.T).ravel(), (Y @ Y.T).ravel()),
    batch=["X", "Y"],
    source="public notes on GitHub",
)
