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
    NEIGHBOURS,
    bits,
    gate_inputs,
    layer,
    leaky_relu,
    mix,
    neighbours,
    policy,
    relu,
    reward,
    run_optimiser,
    run_recurrent,
    scaled,
    signs,
    sqnorm,
    standardised,
    via_jax,
)
from numpy.linalg import solve
from scipy.spatial import distance
from scipy.special import expit, softmax

case(
    "torch-mish",
    r"\text{Mish}(x) = x * \text{Tanh}(\text{Softplus}(x))",
    inputs={"x": normal(7)},
    expect=lambda x: in_torch(F.mish, x),
    batch=["x"],
    source="torch.nn.Mish",
)

case(
    "torch-softmin",
    r"\text{Softmin}(x_{i}) = \frac{\exp(-x_i)}{\sum_j \exp(-x_j)}",
    inputs={"x": normal(5)},
    expect=lambda x: in_torch(F.softmin, x, dim=-1),
    batch=["x"],
    source="torch.nn.Softmin",
)

case(
    "torch-cross-entropy-probabilities",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = - \sum_{c=1}^C w_c \log \frac{\exp(x_{n,c})}{\sum_{i=1}^C \exp(x_{n,i})} y_{n,c}",
    inputs={"x": normal(7, 4), "y": simplex(7, 4), "w": positive(4)},
    expect=lambda x, y, w: in_torch(F.cross_entropy, x, y, w, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.CrossEntropyLoss; y multiplies the logarithm",
)

case(
    "torch-hinge-embedding",
    r"l_n = \begin{cases} x_n, & \text{if}\; y_n = 1,\\ \max \{0, margin - x_n\}, & \text{if}\; y_n = -1, \end{cases}",
    inputs={"x": positive(7), "y": signs(7), "margin": const(1.3)},
    expect=lambda x, y, margin: in_torch(F.hinge_embedding_loss, x, y, margin, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.HingeEmbeddingLoss",
)

case(
    "torch-lstm-cell",
    r"\begin{array}{ll} i = \sigma(W_{ii} x + b_{ii} + W_{hi} h + b_{hi}) \\ f = \sigma(W_{if} x + b_{if} + W_{hf} h + b_{hf}) \\ g = \tanh(W_{ig} x + b_{ig} + W_{hg} h + b_{hg}) \\ o = \sigma(W_{io} x + b_{io} + W_{ho} h + b_{ho}) \\ c' = f \odot c + i \odot g \\ h' = o \odot \tanh(c') \\ \end{array}",
    inputs={"x": normal(5), "h": normal(3), "c": normal(3), **gate_inputs("ifgo")},
    expect=lambda x, h, c, *weights: dict(
        zip(["h'", "c'"], run_recurrent(torch.nn.LSTMCell, x, [h, c], weights), strict=False)
    ),
    batch=["x", "h", "c"],
    source="torch.nn.LSTMCell",
)

case(
    "torch-rmsprop-centred",
    r"\begin{aligned} &\hspace{5mm}v_t \leftarrow \alpha v_{t-1} + (1 - \alpha) g^2_t \hspace{8mm} \\ &\hspace{5mm} \tilde{v_t} \leftarrow v_t \\ &\hspace{10mm} g^{ave}_t \leftarrow g^{ave}_{t-1} \alpha + (1-\alpha) g_t \\ &\hspace{10mm} \tilde{v_t} \leftarrow \tilde{v_t} - \big(g^{ave}_{t} \big)^2 \\ &\hspace{10mm}\theta_t \leftarrow \theta_{t-1} - \gamma g_t/ \big(\sqrt{\tilde{v_t}} + \epsilon \big) \hspace{3mm} \\ \end{aligned}",
    inputs={
        r"\theta_{t-1}": normal(5),
        "g_t": normal(5),
        "v_{t-1}": positive(5),
        "g^{ave}_{t-1}": scaled(0.15, 5),
        r"\gamma": unit(),
        r"\alpha": unit(),
        r"\epsilon": const(0.1),
    },
    expect=lambda theta, g, v, ave, lr, alpha, eps: run_optimiser(
        torch.optim.RMSprop,
        theta,
        g,
        {"square_avg": v, "grad_avg": ave},
        {"v_t": "square_avg", "g^{ave}_t": "grad_avg", r"\theta_t": "param"},
        lr=lr,
        alpha=alpha,
        eps=eps,
        centered=True,
    ),
    batch=[r"\theta_{t-1}", "g_t", "v_{t-1}", "g^{ave}_{t-1}"],
    source="torch.optim.RMSprop (excerpt)",
)

case(
    "torch-avg-pool3d",
    r"\begin{aligned} \text{out}(N_i, C_j, d, h, w) ={} & \sum_{k=0}^{kD-1} \sum_{m=0}^{kH-1} \sum_{n=0}^{kW-1} \\ & \frac{\text{input}(N_i, C_j, \text{stride}[0] \times d + k, \text{stride}[1] \times h + m, \text{stride}[2] \times w + n)} {kD \times kH \times kW} \end{aligned}",
    inputs={
        r"\text{input}": normal(2, 3, 5, 8, 11),
        "kD": const(2),
        "kH": const(3),
        "kW": const(4),
        r"\text{stride}": const(np.array([1, 2, 3])),
    },
    expect=lambda x, kD, kH, kW, stride: in_torch(F.avg_pool3d, x, (kD, kH, kW), stride.tolist()),
    source="torch.nn.AvgPool3d",
)

case(
    "torch-vander",
    r"V = \begin{pmatrix} 1 & x_1 & x_1^2 & \dots & x_1^{N-1}\\ 1 & x_2 & x_2^2 & \dots & x_2^{N-1}\\ 1 & x_3 & x_3^2 & \dots & x_3^{N-1}\\ \vdots & \vdots & \vdots & \ddots &\vdots \\ 1 & x_n & x_n^2 & \dots & x_n^{N-1} \end{pmatrix}.",
    inputs={"x": normal(7), "N": const(5)},
    expect=lambda x, N: in_torch(torch.linalg.vander, x, N=N),
    batch=["x"],
    source="torch.linalg.vander",
)

case(
    "scipy-moment",
    r"m_k = \frac{1}{n} \sum_{i = 1}^n (x_i - c)^k",
    inputs={"x": normal(7), "c": normal(), "k": const(3)},
    expect=lambda x, c, k: scipy.stats.moment(x, k, center=c),
    batch=["x"],
    source="scipy.stats.moment",
)

case(
    "scipy-multinomial",
    r"f(x) = \frac{n!}{x_1! \cdots x_k!} p_1^{x_1} \cdots p_k^{x_k},",
    inputs={"x": lambda rng: rng.multinomial(7, [0.25] * 4), "n": const(7), "p": simplex(4)},
    expect=lambda x, n, p: scipy.stats.multinomial.pmf(x, n, p),
    batch=["x"],
    source="scipy.stats.multinomial",
)

case(
    "jax-standardize",
    r"x_{std} = \frac{x - \langle x\rangle}{\sqrt{\langle(x - \langle x\rangle)^2\rangle + \epsilon}}",
    inputs={"x": normal(7), r"\epsilon": const(0.1)},
    expect=lambda x, eps: via_jax(jax.nn.standardize, x, epsilon=eps),
    batch=["x"],
    source="jax.nn.standardize; angle brackets are the mean",
)

case(
    "pyg-res-gated",
    r"""$$\mathbf{x}^{\prime}_i = \mathbf{W}_1 \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \eta_{i,j} \odot \mathbf{W}_2 \mathbf{x}_j$$
$$\eta_{i,j} = \sigma(\mathbf{W}_3 \mathbf{x}_i + \mathbf{W}_4 \mathbf{x}_j)$$""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_1": normal(4, 3),
        r"\mathbf{W}_2": normal(4, 3),
        r"\mathbf{W}_3": normal(4, 3),
        r"\mathbf{W}_4": normal(4, 3),
    },
    expect=lambda x, N, W1, W2, W3, W4: np.stack(
        [
            W1 @ x[i] + sum(expit(W3 @ x[i] + W4 @ x[j]) * (W2 @ x[j]) for j in neighbours(N, i))
            for i in range(len(x))
        ]
    ),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.ResGatedGraphConv (joined)",
)

case(
    "pyg-softmax-aggregation",
    r"\mathrm{softmax}(\mathcal{X}|t) = \sum_{\mathbf{x}_i\in\mathcal{X}} \frac{\exp(t\cdot\mathbf{x}_i)}{\sum_{\mathbf{x}_j\in\mathcal{X}} \exp(t\cdot\mathbf{x}_j)}\cdot\mathbf{x}_{i},",
    inputs={r"\mathbf{x}": normal(5, 3), "t": positive()},
    expect=lambda x, t: (softmax(t * x, axis=0) * x).sum(0),
    batch=[r"\mathbf{x}"],
    source="torch_geometric.nn.aggr.SoftmaxAggregation; feature by feature",
)

case(
    "torchmetrics-fid",
    r"FID = \|\mu - \mu_w\|^2 + tr(\Sigma + \Sigma_w - 2(\Sigma \Sigma_w)^{\frac{1}{2}})",
    inputs={r"\mu": normal(4), r"\mu_w": normal(4), r"\Sigma": spd(4), r"\Sigma_w": spd(4)},
    expect=lambda m, mw, S, Sw: sqnorm(m - mw) + np.trace(S + Sw - 2 * scipy.linalg.sqrtm(S @ Sw).real),
    source="torchmetrics.image.FrechetInceptionDistance",
)

case(
    "sklearn-brier",
    r"\frac{1}{N}\sum_{i=1}^{N}\sum_{c=1}^{C}(y_{ic} - \hat{p}_{ic})^{2}",
    inputs={"y": lambda rng: np.eye(4)[rng.integers(4, size=7)], r"\hat{p}": simplex(7, 4)},
    expect=lambda y, p: sqnorm(y - p).mean(),
    batch=["y", r"\hat{p}"],
    source="sklearn.metrics.brier_score_loss",
)


def nadam(m, v, g, b1, b2, t, lr, eps, eps_root):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    ahead = b1 * m / (1 - b1 ** (t + 1)) + (1 - b1) * g / (1 - b1**t)
    return {"m_t": m, "v_t": v, "u_t": -lr * ahead / (np.sqrt(v / (1 - b2**t) + eps_root) + eps)}


case(
    "optax-nadam",
    r"\begin{align*} m_t &\leftarrow \beta_1 \cdot m_{t-1} + (1-\beta_1) \cdot g_t \\ v_t &\leftarrow \beta_2 \cdot v_{t-1} + (1-\beta_2) \cdot {g_t}^2 \\ \hat{m}_t &\leftarrow \beta_1 m_t / {(1-\beta_1^{t+1})} + (1 - \beta_1) g_t / {(1-\beta_1^t)}\\ \hat{v}_t &\leftarrow v_t / {(1-\beta_2^t)} \\ u_t &\leftarrow -\alpha_t \cdot \hat{m}_t / \left({\sqrt{\hat{v}_t + \bar{\varepsilon}} + \varepsilon} \right)\\ S_t &\leftarrow (m_t, v_t). \end{align*}",
    inputs={
        "m_{t-1}": normal(5),
        "v_{t-1}": positive(5),
        "g_t": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        "t": const(3),
        r"\alpha_t": unit(),
        r"\varepsilon": const(0.1),
        r"\bar{\varepsilon}": const(0.3),
    },
    expect=nadam,
    batch=["m_{t-1}", "v_{t-1}", "g_t"],
    source="optax.nadam",
)

case(
    "kornia-ssim",
    r"\text{SSIM}(x, y) = \frac{(2\mu_x\mu_y+c_1)(2\sigma_{xy}+c_2)} {(\mu_x^2+\mu_y^2+c_1)(\sigma_x^2+\sigma_y^2+c_2)}",
    inputs={
        r"\mu_x": unit(),
        r"\mu_y": unit(),
        r"\sigma_x": positive(),
        r"\sigma_y": positive(),
        r"\sigma_{xy}": unit(),
        "c_1": const(0.1),
        "c_2": const(0.3),
    },
    expect=lambda mx, my, sx, sy, sxy, c1, c2: (
        (2 * mx * my + c1) / (mx**2 + my**2 + c1) * (2 * sxy + c2) / (sx**2 + sy**2 + c2)
    ),
    batch=[r"\mu_x", r"\mu_y", r"\sigma_x", r"\sigma_y", r"\sigma_{xy}"],
    source="kornia.metrics.ssim; the local moments are inputs",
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
    "uva-positional-cases",
    r"$$ PE_{(pos,i)} = \begin{cases} \sin\left(\frac{pos}{10000^{i/d_{\text{model}}}}\right) & \text{if}\hspace{3mm} i \text{ mod } 2=0\\ \cos\left(\frac{pos}{10000^{(i-1)/d_{\text{model}}}}\right) & \text{otherwise}\\ \end{cases} $$",
    inputs={"pos": const(np.arange(5.0)), r"d_{\text{model}}": const(8)},
    expect=lambda pos, d: np.array(
        [[f(p / 10000 ** (k / d)) for k in range(0, d, 2) for f in (np.sin, np.cos)] for p in pos]
    ),
    source="Transformers_and_MHAttention.ipynb; pos is given as the array of positions; i counts from 0 up to d_model",
)

case(
    "ddim-slerp",
    r"""\def\vx{{\bm{x}}}
\newcommand{\norm}[1]{{\lVert {#1} \rVert}}
\begin{align} \vx_T^{(\alpha)} = \frac{\sin((1 - \alpha) \theta)}{\sin(\theta)} \vx_{T}^{(0)} + \frac{\sin(\alpha \theta)}{\sin(\theta)} \vx_{T}^{(1)} \end{align}
where $\theta = \arccos\left(\frac{(\vx_T^{(0)})^\top \vx_T^{(1)}}{\norm{\vx_T^{(0)}} \norm{\vx_T^{(1)}}}\right)$.""",
    inputs={r"\vx_T^{(0)}": normal(5), r"\vx_T^{(1)}": normal(5), r"\alpha": unit()},
    expect=lambda a, b, t: (
        (np.sin((1 - t) * (angle := np.arccos(1 - distance.cosine(a, b)))) * a + np.sin(t * angle) * b)
        / np.sin(angle)
    ),
    batch=[r"\vx_T^{(0)}", r"\vx_T^{(1)}"],
    source="ddim/sections/9_appendix.tex",
)


def plackett_luce(x, y, order, r):
    left, p = list(order), 1.0
    while left:
        p *= softmax([r(x, y[j]) for j in left])[0]
        left.pop(0)
    return p


case(
    "dpo-plackett-luce",
    r"\begin{equation}\label{eq:pl-model} p^*(\tau| y_1,\ldots, y_K, x)= \prod_{k=1}^{K}\frac{\exp(r^*(x, y_{\tau(k)}))}{\sum_{j=k}^{K}\exp(r^*(x, y_{\tau(j)}))} \end{equation}",
    inputs={
        "x": normal(3),
        "y": normal(5, 4),
        r"\tau": lambda rng: rng.permutation(5),
        "r^*": function(reward),
    },
    expect=plackett_luce,
    batch=["x", "y", r"\tau"],
    source="dpo/main.tex; tau is the ranking, as an array of 0-based positions in y",
)


def ln_rnn(a, g, b, f):
    return f(in_torch(F.layer_norm, a, a.shape, g, b, 0.0))


case(
    "layernorm-rnn",
    r"""\newcommand{\actFunc}{{f}}
\newcommand{\Gain}{{\bold g}}
\newcommand{\Bias}{{\bold b}}
\newcommand{\Hidden}{{\bold h}}
\newcommand{\Act}{{\bold a}}
\begin{equation} \Hidden^t = \actFunc\left[{\Gain\over\sigma^t}\odot\left(\Act^t - \mu^t\right) + \Bias \right] \qquad \mu^t = \frac{1}{H}\sum_{i = 1}^H {a_i^t} \qquad \sigma^t = \sqrt{\frac{1}{H}\sum_{i = 1}^H \left( {a_i^t} - \mu^t \right)^2} \end{equation}""",
    inputs={r"\Act^t": normal(7), r"\Gain": normal(7), r"\Bias": normal(7), r"\actFunc": function(np.tanh)},
    expect=ln_rnn,
    batch=[r"\Act^t"],
    source="layernorm/ln_paper_arxiv.tex; macros from macros.tex",
)


def retention(Q, K, V, gamma):
    S, out = 0, []
    for q, k, v in zip(Q, K, V, strict=False):
        S = gamma * S + np.outer(k, v)
        out.append(q @ S)
    return np.stack(out)


case(
    "retnet-parallel",
    r"""\begin{aligned}
D_{nm} =
\left\{
\begin{aligned}
& \gamma^{n-m}, &n\ge m \\
& 0, &n < m \\
\end{aligned}
\right.
\\
\mathrm{Rete}&\mathrm{ntion}(X) = (Q K^\intercal \odot D)V
\end{aligned}""",
    inputs={"Q": normal(5, 4), "K": normal(5, 4), "V": normal(5, 3), r"\gamma": unit()},
    expect=retention,
    batch=["Q", "K", "V"],
    source="retnet/main.tex; part of a display; the reference is the recurrent form",
)

case(
    "vit-block",
    r"""\newcommand{\op}[1]{\operatorname{#1}}
\newcommand{\mbf}[1]{\mathbf{#1}}
\begin{align}
\mbf{z^\prime}_\ell &= \op{MSA}(\op{LN}(\mbf{z}_{\ell-1})) + \mbf{z}_{\ell-1}, && \ell=1\ldots L \label{eq:msa_apply} \\
\mbf{z}_\ell &= \op{MLP}(\op{LN}(\mbf{z^\prime}_{\ell})) + \mbf{z^\prime}_{\ell}, && \ell=1\ldots L \label{eq:mlp_apply}
\end{align}""",
    inputs={
        r"\mbf{z}_{\ell-1}": normal(5, 4),
        r"\op{MSA}": function(layer(4, 4)),
        r"\op{MLP}": function(layer(4, 4, 1)),
        r"\op{LN}": function(standardised),
    },
    expect=lambda z, msa, mlp, ln: (mid := z + msa(ln(z))) + mlp(ln(mid)),
    batch=[r"\mbf{z}_{\ell-1}"],
    source="vit/03_method.tex; part of a display; LN is an input because its epsilon and affine map are not in the formula",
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
    "deepseek-kl-estimate",
    r"\begin{equation} \mathbb{D}_{KL}\left(\pi_{\theta} || \pi_{ref}\right) = \frac{\pi_{ref}(o_i|q)}{\pi_{\theta}(o_i|q)}- \log\frac{\pi_{ref}(o_i|q)}{\pi_{\theta}(o_i|q)} - 1, \end{equation}",
    inputs={
        "o_i": normal(4),
        "q": normal(3),
        r"\pi_{\theta}": function(policy(0)),
        r"\pi_{ref}": function(policy(1)),
    },
    expect=lambda o, q, pi, ref: scipy.special.kl_div(1.0, ref(o, q) / pi(o, q)),
    batch=["o_i", "q"],
    source="deepseek-v3/main.tex",
)

case(
    "labml-weight-standardisation",
    r"""$$\hat{W}_{i,j} = \frac{W_{i,j} - \mu_{W_{i,\cdot}}} {\sigma_{W_{i,\cdot}}}$$
\begin{align} W &\in \mathbb{R}^{O \times I} \\ \mu_{W_{i,\cdot}} &= \frac{1}{I} \sum_{j=1}^I W_{i,j} \\ \sigma_{W_{i,\cdot}} &= \sqrt{\frac{1}{I} \sum_{j=1}^I W^2_{i,j} - \mu^2_{W_{i,\cdot}} + \epsilon} \\ \end{align}""",
    inputs={"W": normal(4, 7), r"\epsilon": const(0.1)},
    expect=lambda W, eps: in_torch(F.layer_norm, W, (7,), eps=eps),
    source="labml-nn 0.5.1 labml_nn/normalization/weight_standardization/__init__.py; 2 displays joined",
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
    "labml-evidential-kl",
    r"""\begin{align} \log \Bigg( \frac{\Gamma \Big( \sum_{k=1}^K \tilde{\alpha}_k \Big)} {\Gamma(K) \prod_{k=1}^K \Gamma(\tilde{\alpha}_k)} \Bigg) + \sum_{k=1}^K (\tilde{\alpha}_k - 1) \Big[ \psi(\tilde{\alpha}_k) - \psi(\tilde{S}) \Big] \end{align}
$\tilde{S} = \sum_{k=1}^K \tilde{\alpha}_k$""",
    inputs={r"\tilde{\alpha}": positive(4), r"\psi": function(scipy.special.digamma)},
    expect=lambda a, psi: in_torch(
        lambda a: D.kl_divergence(D.Dirichlet(a), D.Dirichlet(torch.ones_like(a))), a
    ),
    batch=[r"\tilde{\alpha}"],
    source="labml-nn 0.5.1 labml_nn/uncertainty/evidence/__init__.py; the left side, which has an unclosed bracket, cut; the document's inline definitions appended",
)

case(
    "mlcs-gaussian-conditional",
    r"""\begin{equation}\label{eqn:Marginals-and-conditionals-of-an-MVN}
  \boxed{\begin{split}
    \vec{\mu}_{1|2}& = \vec{\mu}_1+\vec{\Sigma}_{12}\vec{\Sigma}_{22}^{-1}(\vec{x}_2-\vec{\mu}_2) \\
	\vec{\Sigma}_{1|2}& = \vec{\Sigma}_{11}-\vec{\Sigma}_{12}\vec{\Sigma}_{22}^{-1}\vec{\Sigma}_{21}=\vec{\Lambda}_{11}^{-1}
  \end{split}}
\end{equation}""",
    inputs={
        r"\vec{x}_2": normal(4),
        r"\vec{\mu}_1": normal(3),
        r"\vec{\mu}_2": normal(4),
        r"\vec{\Sigma}_{11}": spd(3),
        r"\vec{\Sigma}_{12}": normal(3, 4),
        r"\vec{\Sigma}_{21}": normal(4, 3),
        r"\vec{\Sigma}_{22}": spd(4),
    },
    expect=lambda x, m1, m2, S11, S12, S21, S22: {
        r"\vec{\mu}_{1|2}": m1 + S12 @ solve(S22, x - m2),
        r"\vec{\Sigma}_{1|2}": S11 - S12 @ solve(S22, S21),
    },
    batch=[r"\vec{x}_2"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; part of a display",
)

case(
    "mlcs-bernoulli-product",
    r"p_k(\vec{x}_i|\vec{\theta})=\prod\limits_{j=1}^D \mathrm{Ber}(x_{ij}|\mu_{jk})=\prod\limits_{j=1}^D \mu_{jk}^{x_{ij}}(1-\mu_{jk})^{1-x_{ij}}",
    inputs={"x": bits(5, 3), r"\mu": unit(3, 4)},
    expect=lambda x, mu: scipy.stats.bernoulli.pmf(x[None], mu.T[:, None]).prod(-1),
    batch=["x"],
    source="soulmachine/machine-learning-cheat-sheet chapterEM.tex; the axes are k then i, as on the left side",
)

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
        r"\mathbf{S}_{[t+1]}": (states := S + np.cumsum(V[:, :, None] * K[:, None], axis=0))[-1],
        r"\mathbf{O}_{[t]}": np.einsum("tab,tb->ta", states, Q),
    },
    batch=[r"\mathbf{S}_{[t]}", r"\mathbf{Q}_{[t]}", r"\mathbf{K}_{[t]}", r"\mathbf{V}_{[t]}"],
    source="sustcsonglin/sustcsonglin.github.io _posts/2024-12-03-deltanet-2.md; the reference is the token-by-token form",
)


def gmm_m_step(g, x):
    return {
        r"\pi": g.mean(0),
        r"\boldsymbol{\mu}": np.stack([np.average(x, 0, w) for w in g.T]),
        r"\boldsymbol{\Sigma}": np.stack([np.cov(x.T, aweights=w, bias=True) for w in g.T]),
    }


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
    "squeeze-excitation",
    r"$$\mathbf{s} = \mathbf{F}_{ex}(\mathbf{z}, \mathbf{W}) = \sigma(\mathbf{W}_2 \cdot \text{ReLU}(\mathbf{W}_1 \mathbf{z}))$$",
    inputs={r"\mathbf{z}": normal(7), r"\mathbf{W}_1": normal(3, 7), r"\mathbf{W}_2": normal(7, 3)},
    expect=lambda z, W1, W2: expit(W2 @ relu(W1 @ z)),
    batch=[r"\mathbf{z}"],
    source="public notes on GitHub",
)

case(
    "dlbook-locally-connected",
    r"""\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\begin{equation}
\TEZ_{i,j,k} = \sum_{l,m,n} [\TEV_{l, j+m-1, k+n-1} w_{i, j, k, l, m, n}]. %这里应该是$\TEW$?
\end{equation}""",
    inputs={r"\TEV": normal(3, 5, 9), "w": normal(5, 4, 7, 3, 2, 3)},
    expect=lambda V, w: np.einsum(
        "ljkmn,ijklmn->ijk", np.lib.stride_tricks.sliding_window_view(V, (2, 3), (1, 2)), w
    ),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1",
)

case(
    "trl-sapo-gate",
    r"""$$
f_{i,t}(x) = \sigma \left( \tau_{i,t} (x - 1) \right) \cdot \frac{4}{\tau_{i,t}}
$$
$$
\tau_{i,t} = \begin{cases}
\tau_{\text{pos}}, & \text{if } \hat{A}_{i,t} > 0 \\
\tau_{\text{neg}}, & \text{otherwise}
\end{cases}
$$""",
    inputs={
        "x": positive(),
        r"\hat{A}": normal(4, 5),
        r"\tau_{\text{pos}}": const(1.0),
        r"\tau_{\text{neg}}": const(1.7),
    },
    expect=lambda x, A, pos, neg: np.where(
        A > 0, 4 * expit(pos * (x - 1)) / pos, 4 * expit(neg * (x - 1)) / neg
    ),
    batch=[r"\hat{A}"],
    source="huggingface/trl docs/source/grpo_trainer.md; 2 displays joined",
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
