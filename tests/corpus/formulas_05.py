"""Forty formulas from library documentation, papers and notes. References are model-written."""

import jax
import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, unit
from corpus.references_01_06 import (
    DEGREES,
    NEIGHBOURS,
    gradient,
    layer,
    mix,
    neighbours,
    policy,
    relu,
    run_optimiser,
    scaled,
    signs,
    via_jax,
)
from numpy.linalg import norm
from scipy.spatial import distance
from scipy.special import expit, softmax

case(
    "torch-threshold",
    r"y = \begin{cases} x, &\text{ if } x > \text{threshold} \\ \text{value}, &\text{ otherwise } \end{cases}",
    inputs={"x": normal(3, 7), r"\text{threshold}": const(0.25), r"\text{value}": const(-3.0)},
    expect=lambda x, threshold, value: in_torch(F.threshold, x, threshold, value),
    batch=["x"],
    source="torch.nn.Threshold",
)

case(
    "torch-soft-margin",
    r"\text{loss}(x, y) = \sum_i \frac{\log(1 + \exp(-y[i]*x[i]))}{\text{x.nelement}()}",
    inputs={"x": normal(7), "y": signs(7)},
    expect=lambda x, y: in_torch(F.soft_margin_loss, x, y),
    batch=["x", "y"],
    source="torch.nn.SoftMarginLoss",
)

case(
    "torch-radam",
    r"\begin{aligned} &\hspace{18mm} \rho_{\infty} \leftarrow 2/(1-\beta_2) -1 \\[-1.ex] &\hspace{6mm}m_t \leftarrow \beta_1 m_{t-1} + (1 - \beta_1) g_t \\ &\hspace{6mm}v_t \leftarrow \beta_2 v_{t-1} + (1-\beta_2) g^2_t \\ &\hspace{6mm}\widehat{m_t} \leftarrow m_t/\big(1-\beta_1^t \big) \\ &\hspace{6mm}\rho_t \leftarrow \rho_{\infty} - 2 t \beta^t_2 /\big(1-\beta_2^t \big) \\[0.1.ex] &\hspace{12mm} l_t \leftarrow \frac{\sqrt{ (1-\beta^t_2) }}{ \sqrt{v_t} +\epsilon } \\ &\hspace{12mm} r_t \leftarrow \sqrt{\frac{(\rho_t-4)(\rho_t-2)\rho_{\infty}}{(\rho_{\infty}-4)(\rho_{\infty}-2) \rho_t}} \\ &\hspace{12mm}\theta_t \leftarrow \theta_t - \gamma \widehat{m_t} r_t l_t \\ \end{aligned}",
    inputs={
        r"\theta_t": normal(5),
        "g_t": normal(5),
        "m_{t-1}": normal(5),
        "v_{t-1}": positive(5),
        r"\gamma": unit(),
        r"\beta_1": const(0.8),
        r"\beta_2": const(0.9),
        r"\epsilon": const(0.1),
        "t": const(12),
    },
    expect=lambda theta, g, m, v, lr, b1, b2, eps, t: run_optimiser(
        torch.optim.RAdam,
        theta,
        g,
        {"exp_avg": m, "exp_avg_sq": v},
        {"m_t": "exp_avg", "v_t": "exp_avg_sq", r"\theta_t": "param"},
        t,
        lr=lr,
        betas=(b1, b2),
        eps=eps,
    ),
    batch=[r"\theta_t", "g_t", "m_{t-1}", "v_{t-1}"],
    source="torch.optim.RAdam (excerpt); the rectified branch",
)

case(
    "torch-conv3d",
    r"out(N_i, C_{out_j}) = bias(C_{out_j}) + \sum_{k = 0}^{C_{in} - 1} weight(C_{out_j}, k) \star input(N_i, k)",
    inputs={"input": normal(2, 3, 5, 7, 9), "weight": normal(4, 3, 2, 3, 4), "bias": normal(4)},
    expect=lambda x, w, b: in_torch(F.conv3d, x, w, b),
    source="torch.nn.Conv3d; only the shapes say that there are three spatial axes",
)

case(
    "torch-sinc",
    r"\text{out}_{i} = \begin{cases} 1, & \text{if}\ \text{input}_{i}=0 \\ \sin(\pi \text{input}_{i}) / (\pi \text{input}_{i}), & \text{otherwise} \end{cases}",
    inputs={r"\text{input}": lambda rng: rng.normal(size=7) * [1, 0, 1, 1, 0, 1, 1]},
    expect=lambda x: in_torch(torch.sinc, x),
    batch=[r"\text{input}"],
    source="torch.special.sinc",
)


def polynomial_rate(rate, epoch, total, power):
    optimiser = torch.optim.SGD([torch.nn.Parameter(torch.zeros(1))], lr=rate)
    scheduler = torch.optim.lr_scheduler.PolynomialLR(optimiser, total, power)
    for _ in range(epoch):
        optimiser.step()
        scheduler.step()
    return scheduler.get_last_lr()[0]


case(
    "torch-polynomial-lr",
    r"\texttt{base\_lr} \cdot \left(1 - \frac{\texttt{last\_epoch}} {\texttt{total\_iters}} \right)^\texttt{power}",
    inputs={
        r"\texttt{base\_lr}": unit(),
        r"\texttt{last\_epoch}": const(3),
        r"\texttt{total\_iters}": const(8),
        r"\texttt{power}": const(1.5),
    },
    expect=polynomial_rate,
    source="torch.optim.lr_scheduler.PolynomialLR.get_lr",
)

case(
    "torch-lp-pool",
    r"f(X) = \sqrt[p]{\sum_{x \in X} x^{p}}",
    inputs={"X": positive(5), "p": const(3)},
    expect=lambda X, p: in_torch(F.lp_pool1d, X[None], p, len(X))[0, 0],
    batch=["X"],
    source="torch.nn.LPPool1d; one window",
)

case(
    "scipy-pearson",
    r"r = \frac{\sum (x - m_x) (y - m_y)} {\sqrt{\sum (x - m_x)^2 \sum (y - m_y)^2}}",
    inputs={
        "x": const(np.array([0.5, -1.0, 2.0, 3.5, 0.0, 1.0, 4.5])),
        "y": const(np.array([1.0, 0.5, -2.0, 3.0, 2.5, -1.5, 0.0])),
        "m_x": const(1.5),
        "m_y": const(0.5),
    },
    expect=lambda x, y, mx, my: scipy.stats.pearsonr(x, y).statistic,
    source="scipy.stats.pearsonr; m_x and m_y are given, and are the means",
)

BOXCOX_DATA = np.random.default_rng(3).uniform(0.5, 4.0, 7)

case(
    "scipy-boxcox-llf",
    r"l = (\lambda - 1) \sum_i^N \log(x_i) - \frac{N}{2} \log\left(\sum_i^N (y_i - \bar{y})^2 / N\right),",
    inputs={
        "x": const(BOXCOX_DATA),
        "y": const(scipy.stats.boxcox(BOXCOX_DATA, 0.4)),
        r"\lambda": const(0.4),
    },
    expect=lambda x, y, lam: scipy.stats.boxcox_llf(lam, x),
    source="scipy.stats.boxcox_llf; y is given, and is the transformed x",
)

case(
    "jax-cov",
    r"C_{ij} = \frac{1}{N - 1} \sum_{n=1}^N (X_{in} - \overline{X_i})(X_{jn} - \overline{X_j})",
    inputs={"X": normal(3, 7)},
    expect=lambda X: via_jax(jax.numpy.cov, X),
    batch=["X"],
    source="jax.numpy.cov",
)

case(
    "jax-sparse-plus",
    r"\mathrm{sparse\_plus}(x) = \begin{cases} 0, & x \leq -1\\ \frac{1}{4}(x+1)^2, & -1 < x < 1 \\ x, & 1 \leq x \end{cases}",
    inputs={"x": scaled(1.5, 3, 7)},
    expect=lambda x: via_jax(jax.nn.sparse_plus, x),
    batch=["x"],
    source="jax.nn.sparse_plus",
)

case(
    "pyg-gine",
    r"\mathbf{x}^{\prime}_i = h_{\mathbf{\Theta}} \left( (1 + \epsilon) \cdot \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)} \mathrm{ReLU} ( \mathbf{x}_j + \mathbf{e}_{j,i} ) \right)",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\epsilon": unit(),
        r"h_{\mathbf{\Theta}}": function(layer(3, 4)),
    },
    expect=lambda x, e, N, eps, h: np.stack(
        [h((1 + eps) * x[i] + sum(relu(x[j] + e[j, i]) for j in neighbours(N, i))) for i in range(len(x))]
    ),
    batch=[r"\mathbf{x}", r"\mathbf{e}"],
    source="torch_geometric.nn.GINEConv",
)

case(
    "pyg-mempool-target",
    r"P_{i,j} &= \frac{S_{i,j}^2 / \sum_{n=1}^N S_{n,j}}{\sum_{k=1}^K S_{i,k}^2 / \sum_{n=1}^N S_{n,k}}",
    inputs={"S": simplex(7, 4)},
    expect=lambda S: (sharp := S**2 / S.sum(0)) / sharp.sum(1, keepdims=True),
    batch=["S"],
    source="torch_geometric.nn.MemPooling.kl_loss (excerpt)",
)


def davies_bouldin(S, A):
    return np.mean(
        [max((S[i] + S[j]) / norm(A[i] - A[j]) for j in range(len(S)) if j != i) for i in range(len(S))]
    )


case(
    "torchmetrics-davies-bouldin",
    r"""$$M_{i,j} = ||A_i - A_j||_2$$
$$DB = \frac{1}{n_{clusters}} \sum_{i=1}^{n_{clusters}} \max_{j \neq i} \left( \frac{S_i + S_j}{M_{i,j}} \right)$$""",
    inputs={"S": positive(5), "A": normal(5, 3)},
    expect=davies_bouldin,
    batch=["S", "A"],
    source="torchmetrics.clustering.DaviesBouldinScore (joined)",
)

case(
    "sklearn-polynomial-kernel",
    r"k(x, y) = (\gamma x^\top y +c_0)^d",
    inputs={"x": normal(5), "y": normal(5), r"\gamma": unit(), "c_0": positive(), "d": const(3)},
    expect=lambda x, y, gamma, c, d: (gamma * (x @ y) + c) ** d,
    batch=["x", "y"],
    source="scikit-learn/scikit-learn doc/modules/metrics.rst",
)


def adan(m, v, n, g, previous, theta, b1, b2, b3, lr, decay, eps, eps_root):
    change = g - previous
    m, v, n = m + b1 * (g - m), v + b2 * (change - v), n + b3 * ((g + (1 - b2) * change) ** 2 - n)
    step = lr * (m + (1 - b2) * v) / (np.sqrt(n + eps_root) + eps)
    return {"m_t": m, "v_t": v, "n_t": n, "u_t": (theta - step) / (1 + decay * lr)}


case(
    "optax-adan",
    r"\begin{align*} m_t &\gets (1 - \beta_1) m_{t-1} + \beta_1 g_t \\ v_t &\gets (1 - \beta_2) v_{t-1} + \beta_2 (g_t - g_{t-1}) \\ n_t &\gets (1 - \beta_3) n_{t-1} + \beta_3 (g_t + (1 - \beta_2) (g_t - g_{t-1}))^2 \\ \eta_t &\gets \eta / ({\sqrt{n_t + \bar{\varepsilon}} + \varepsilon}) \\ u_t &\gets (\theta_t - \eta_t \circ (m_t + (1 - \beta_2) v_t)) / (1 + \lambda \eta) \\ \end{align*}",
    inputs={
        "m_{t-1}": normal(5),
        "v_{t-1}": normal(5),
        "n_{t-1}": positive(5),
        "g_t": normal(5),
        "g_{t-1}": normal(5),
        r"\theta_t": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"\beta_3": unit(),
        r"\eta": unit(),
        r"\lambda": unit(),
        r"\varepsilon": const(0.1),
        r"\bar{\varepsilon}": const(0.3),
    },
    expect=adan,
    batch=["m_{t-1}", "v_{t-1}", "n_{t-1}", "g_t", "g_{t-1}", r"\theta_t"],
    source="optax.adan (excerpt); the reference follows the docstring",
)

case(
    "kornia-jensen-shannon",
    r"\text{JSD}(P, Q) = \frac{1}{2} \mathrm{KL}(P \,\|\, M) + \frac{1}{2} \mathrm{KL}(Q \,\|\, M), \quad M = \frac{P + Q}{2}",
    inputs={"P": simplex(5), "Q": simplex(5)},
    expect=lambda P, Q: distance.jensenshannon(P, Q) ** 2,
    batch=["P", "Q"],
    source="kornia.losses.js_div_loss_2d; P and Q are probability vectors",
)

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
        len(W) * in_torch(F.multi_margin_loss, x @ W.T, y, margin=margin) + lam * (W**2).sum()
    ),
    source="cs231n/linear-classify.md",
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
    "batchnorm-scale-gradient",
    r"""\newcommand{\jac}[2]{\frac{\partial #1}{\partial #2}}
\newcommand{\xhat}{\widehat{x}}
\textstyle\jac{\ell}{\gamma}&\textstyle= \sum_{i=1}^m \jac{\ell}{y_i} \cdot \xhat_i""",
    inputs={r"\jac{\ell}{y}": normal(7), r"\xhat": normal(7)},
    expect=lambda dy, xhat: gradient(lambda g: (g * torch.tensor(xhat)) @ torch.tensor(dy), 1.0)[0],
    source="batchnorm/arx.tex; part of a display; the upstream gradient is an input",
)

case(
    "ddim-sigma",
    r"$$\sigma_{\tau_{i}}(\eta) = \eta \sqrt{\frac{1 - \alpha_{\tau_{i-1}}}{1 - \alpha_{\tau_{i}}}}\sqrt{1 - \frac{\alpha_{\tau_i}}{\alpha_{\tau_{i-1}}}}$$",
    inputs={r"\eta": unit(), r"\alpha_{\tau_{i-1}}": const(0.7), r"\alpha_{\tau_i}": const(0.45)},
    expect=lambda eta, prev, a: eta * np.sqrt((1 - prev) * (prev - a) / ((1 - a) * prev)),
    source="ddim/sections/9_appendix.tex",
)


def biased_top_k(s, b, K):
    kept = np.zeros_like(s)
    for t in range(s.shape[1]):
        top = np.argsort(s[:, t] + b)[-K:]
        kept[top, t] = s[top, t]
    return kept


case(
    "deepseek-biased-routing",
    r"\begin{align} g^{\prime}_{i,t} & = \begin{cases} s_{i,t}, & s_{i,t} + b_i \in \operatorname{Topk} (\{ s_{j, t} + b_j | 1 \leq j \leq N_r \}, K_{r}), \\ 0, & \text{otherwise}. \end{cases} \end{align}",
    inputs={"s": unit(7, 5), "b": scaled(0.3, 7), "K_{r}": const(3)},
    expect=biased_top_k,
    batch=["s"],
    source="deepseek-v3/main.tex",
)

case(
    "dpo-preference",
    r"""\newcommand{\piref}{\pi_\text{ref}}
\begin{equation}\label{eq:objective} p^*(y_1\succ y_2 \mid x)=\frac{1}{1 + \exp\left(\beta \log \frac{\pi^*(y_2\mid x)}{\piref(y_2\mid x)} - \beta \log \frac{\pi^*(y_1\mid x)}{\piref(y_1\mid x)}\right)} \end{equation}""",
    inputs={
        "x": normal(3),
        "y_1": normal(4),
        "y_2": normal(4),
        r"\beta": unit(),
        r"\pi^*": function(policy(0)),
        r"\piref": function(policy(1)),
    },
    expect=lambda x, a, b, beta, pi, ref: softmax([beta * np.log(pi(y, x) / ref(y, x)) for y in (a, b)])[0],
    batch=["x", "y_1", "y_2"],
    source="dpo/main.tex",
)

case(
    "uva-graph-conv",
    r"$$ \mathbf{x}_i^{(l+1)} = \mathbf{W}^{(l + 1)}_1 \mathbf{x}_i^{(l)} + \mathbf{W}^{(\ell + 1)}_2 \sum_{j \in \mathcal{N}_i} \mathbf{x}_j^{(l)} $$",
    inputs={
        r"\mathbf{x}^{(l)}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}^{(l + 1)}_1": normal(4, 3),
        r"\mathbf{W}^{(\ell + 1)}_2": normal(4, 3),
    },
    expect=lambda x, N, W1, W2: np.stack([W1 @ x[i] + W2 @ x[N[i]].sum(0) for i in range(len(x))]),
    batch=[r"\mathbf{x}^{(l)}"],
    source="GNN_overview.ipynb",
)

case(
    "retnet-recurrent",
    r"""\begin{aligned}
\label{eq:ret:recurrent}
&S_n = \gamma S_{n-1} + K_n^{\intercal} V_n \\
&\mathrm{Rete}\mathrm{ntion} (X_n) = Q_n S_n, \quad n = 1, \cdots, |x| \\
\end{aligned}
\\ \text{where } K_n\in\mathbb{R}^{1\times d}, Q_n\in\mathbb{R}^{1\times d}""",
    inputs={
        "S_{n-1}": normal(4, 3),
        "Q_n": normal(1, 4),
        "K_n": normal(1, 4),
        "V_n": normal(1, 3),
        r"\gamma": unit(),
    },
    expect=lambda S, Q, K, V, gamma: {"S_n": gamma * S + np.outer(K, V)},
    batch=["S_{n-1}", "Q_n", "K_n", "V_n"],
    source="retnet/main.tex; the document's shape declarations appended; only the state is compared",
)

case(
    "rope-position-expansion",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\p{{\boldsymbol p}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\begin{equation}
	\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n+\x_m^{\intercal}\W_q^{\intercal}\W_k\p_n+\p_m^{\intercal}\W_q^{\intercal}\W_k\x_n+\p_m^{\intercal}\W_q^{\intercal}\W_k\p_n,
	\label{fn:rela-posi1}
\end{equation}""",
    inputs={r"\x": normal(5, 3), r"\p": normal(5, 3), r"\W_q": normal(4, 3), r"\W_k": normal(4, 3)},
    expect=lambda x, p, Wq, Wk: ((x + p) @ Wq.T) @ ((x + p) @ Wk.T).T,
    batch=[r"\x"],
    source="rope/roformer_arxiv.tex; m and n are free on both sides",
)

case(
    "gcn-first-order-filter",
    r"\begin{equation} g_{\theta} \star x \approx \theta \left(I_N + D^{-\frac{1}{2}}AD^{-\frac{1}{2}}\right) x \, , \label{eq:fourier-conv-approx3} \end{equation}",
    inputs={"x": normal(5), "A": unit(5, 5), "D": const(DEGREES), r"\theta": normal()},
    expect=lambda x, A, deg, theta: theta * (x + A @ (x / np.sqrt(np.diag(deg))) / np.sqrt(np.diag(deg))),
    batch=["x"],
    source="gcn/main.tex; theta is one number",
)

case(
    "labml-minibatch-std",
    r"\begin{align} \mu_{i} &= \frac{1}{N} \sum_g x_{g,i} \\ \sigma_{i} &= \sqrt{\frac{1}{N} \sum_g (x_{g,i} - \mu_i)^2 + \epsilon} \end{align}",
    inputs={"x": normal(4, 7), "N": const(4), r"\epsilon": const(0.1)},
    expect=lambda x, N, eps: np.sqrt(x.var(0) + eps),
    source="labml-nn 0.5.1 labml_nn/gan/stylegan/__init__.py",
)

case(
    "labml-aft-local",
    r"\begin{align} w'_{t,t'} = \begin{cases} w_{t,t'}, & {\text{for } \lvert t-t' \rvert \lt s} \\ 0, & \text{otherwise} \end{cases} \end{align}",
    inputs={"w": normal(7, 7), "s": const(3)},
    expect=lambda w, s: np.triu(np.tril(w, s - 1), 1 - s),
    source="labml-nn 0.5.1 labml_nn/transformers/aft/__init__.py",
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


def causal_kernel_attention(q, k, v, kappa):
    return np.stack([np.average(v[: i + 1], 0, kappa(k[: i + 1], q[i])) for i in range(len(q))])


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
    "mlcs-multinomial-likelihood",
    r"""\begin{align}
\ell(\vec{W}) & =\log\prod\limits_{i=1}^N\prod\limits_{c=1}^C \mu_{ic}^{y_{ic}}=\sum\limits_{i=1}^N\sum\limits_{c=1}^C y_{ic}\log \mu_{ic} \\
     & = \sum\limits_{i=1}^N\left[\left(\sum\limits_{c=1}^C y_{ic}\vec{w}_c^T\vec{x}_i\right)-\log\left(\sum\limits_{c=1}^C \exp(\vec{w}_c^T\vec{x}_i)\right)\right]
\end{align}""",
    inputs={
        r"\vec{w}": normal(4, 3),
        r"\vec{x}": normal(7, 3),
        "y": lambda rng: np.eye(4)[rng.integers(4, size=7)],
    },
    expect=lambda w, x, y: -in_torch(F.cross_entropy, x @ w.T, y, reduction="sum"),
    batch=[r"\vec{x}", "y"],
    source="soulmachine/machine-learning-cheat-sheet chapterLogisticRegression.tex; only the last member of the chain is computable from the inputs",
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
    "dlbook-strided-conv",
    r"""\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TEZ}{\textit{\textsf{Z}}}
\newcommand{\TSK}{\textsf{\textbf{K}}}
\newcommand{\TSV}{\textsf{\textbf{V}}}
\begin{equation}
\TEZ_{i,j,k} = c(\TSK, \TSV, s)_{i,j,k} = \sum_{l,m,n} [\TEV_{l,(j-1)\times s+m, (k-1)\times s +n,}
 \TEK_{i,l,m,n}].
 \label{eq:9.8}
\end{equation}""",
    inputs={r"\TEV": normal(3, 9, 11), r"\TEK": normal(5, 3, 2, 4), "s": const(2)},
    expect=lambda V, K, s: in_torch(F.conv2d, V, K, stride=s),
    batch=[r"\TEV"],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1; the stray comma is the source's",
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
    "yang-wy-form",
    r"\prod_{i=1}^{t} (\mathbf{I} - \beta_i \mathbf{k}_i \mathbf{k}_i^\top) = \mathbf{I} - \sum_{i=1}^t \mathbf{w}_i\mathbf{k}_i^\top",
    inputs={r"\mathbf{w}": normal(5, 3), r"\mathbf{k}": normal(5, 3)},
    expect=lambda w, k: np.eye(3) - w.T @ k,
    batch=[r"\mathbf{w}", r"\mathbf{k}"],
    source="sustcsonglin/sustcsonglin.github.io _posts/2024-12-03-deltanet-2.md; only the right member is computable from the inputs",
)

case(
    "mamba-gate",
    r"\begin{equation} \label{eq:gates} \begin{aligned} g_t &= \sigma(\mathsf{Linear}(x_t)) \\ h_{t} &= (1-g_t) h_{t-1} + g_t x_t . \end{aligned} \end{equation}",
    inputs={
        "x_t": normal(5),
        "h_{t-1}": normal(5),
        r"\mathsf{Linear}": function(lambda x: x @ np.cos(np.arange(25.0) ** 2).reshape(5, 5)),
    },
    expect=lambda x, h, linear: in_torch(torch.lerp, h, x, expit(linear(x))),
    batch=["x_t", "h_{t-1}"],
    source="mamba/src/method.tex",
)
