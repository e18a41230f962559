"""Formulas from papers. References are model-written."""

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from corpus.cases import case, const, function, in_torch, integers, normal, positive, simplex, spd, unit
from corpus.references import (
    DEGREES,
    NEIGHBOURS,
    denoiser,
    gradient,
    gradient_at,
    layer,
    leaky_relu,
    neighbours,
    policy,
    relu,
    reward,
    scaled,
    sdpa,
    signs,
    sq,
    sqnorm,
    standardise,
    standardised,
)
from numpy.linalg import norm
from scipy import stats
from scipy.spatial import distance
from scipy.special import expit, log_expit, softmax


def stacked_gru(h, x, Wh, Wx, W, U):
    z, r = np.split(expit(Wh @ h + Wx @ x), 2)
    return {r"{\bf h}_t": (1 - z) * h + z * np.tanh(W @ x + r * (U @ h))}


def balance_loss(s, K, alpha):
    experts, tokens = s.shape
    chosen = np.bincount(np.argsort(-s, axis=0)[:K].ravel(), minlength=experts)
    return alpha * (chosen * experts / (K * tokens)) @ (s / s.sum(0)).mean(1)


def gat_layer(h, N, W, a, leaky):
    g, out = h @ W.T, []
    for i in range(len(h)):
        js = neighbours(N, i)
        out.append(expit(softmax([leaky(a @ np.r_[g[i], g[j]]) for j in js]) @ g[js]))
    return np.stack(out)


def plackett_luce(x, y, order, r):
    left, p = list(order), 1.0
    while left:
        p *= softmax([r(x, y[j]) for j in left])[0]
        left.pop(0)
    return p


def ln_rnn(a, g, b, f):
    return f(in_torch(F.layer_norm, a, a.shape, g, b, 0.0))


def retention(Q, K, V, gamma):
    S, out = 0, []
    for q, k, v in zip(Q, K, V, strict=True):
        S = gamma * S + np.outer(k, v)
        out.append(q @ S)
    return np.stack(out)


def ln_lstm(h, x, c, Wh, Wx, b, alpha, beta):
    f, i, o, g = np.split(Wh @ h + Wx @ x + b, 4)
    c = expit(f) * c + expit(i) * np.tanh(g)
    return {
        r"{\bf c}_t": c,
        r"{\bf h}_t": expit(o) * np.tanh(in_torch(F.layer_norm, c, c.shape, alpha, beta, 0.0)),
    }


def rms_normed(x):
    return x / np.sqrt((x**2).mean(-1, keepdims=True))


def biased_top_k(s, b, K):
    kept = np.zeros_like(s)
    for t in range(s.shape[1]):
        top = np.argsort(s[:, t] + b)[-K:]
        kept[top, t] = s[top, t]
    return kept


def rotate_pairs(x, m, theta):
    return (x.view(complex) * np.exp(1j * m * theta)).view(float)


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
    "batchnorm-scale-gradient",
    r"""\newcommand{\jac}[2]{\frac{\partial #1}{\partial #2}}
\newcommand{\xhat}{\widehat{x}}
\textstyle\jac{\ell}{\gamma}&\textstyle= \sum_{i=1}^m \jac{\ell}{y_i} \cdot \xhat_i""",
    inputs={r"\jac{\ell}{y}": normal(7), r"\xhat": normal(7)},
    expect=lambda dy, xhat: gradient(lambda g: (g * torch.tensor(xhat)) @ torch.tensor(dy), 1.0)[0],
    source="batchnorm/arx.tex; part of a display; the upstream gradient is an input",
)

case(
    "batchnorm-variance-gradient",
    r"""\newcommand{\jac}[2]{\frac{\partial #1}{\partial #2}}
\newcommand{\xhat}{\widehat{x}}
\newcommand{\setB}{\mathcal{B}}
\textstyle\jac{\ell}{\sigma_\setB^2}
&\textstyle= \sum_{i=1}^m \jac{\ell}{\xhat_i}\cdot(x_i-\mu_\setB)\cdot
\frac{-1}{2}(\sigma_\setB^2+\epsilon)^{-3/2}""",
    inputs={
        r"\jac{\ell}{\xhat}": normal(5),
        r"x": normal(5),
        r"\mu_\setB": normal(),
        r"\sigma_\setB^2": positive(),
        r"\epsilon": unit(),
    },
    expect=lambda g, x, mu, v, e: gradient_at(lambda v: float(g @ (x - mu)) / torch.sqrt(v + e), np.array(v)),
    source="batchnorm/arx.tex; part of a display; the upstream gradient is an input",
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
    "ddim-forward",
    r"""\def\vzero{{\bm{0}}}
\def\vx{{\bm{x}}}
\def\mI{{\bm{I}}}
\def\gN{{\mathcal{N}}}
\begin{align} \vx_t = \sqrt{\alpha_t} \vx_0 + \sqrt{1 - \alpha_t} \epsilon, \quad \text{where} \quad \epsilon \sim \gN(\vzero, \mI). \label{eq:reparam_xt} \end{align}""",
    inputs={r"\vx_0": normal(5), r"\epsilon": normal(5), r"\alpha_t": unit()},
    expect=lambda x, noise, a: a**0.5 * x + (1 - a) ** 0.5 * noise,
    batch=[r"\vx_0", r"\epsilon"],
    source="ddim/sections/2_background.tex",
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
    "ddim-predicted-observation",
    r"""\def\vx{{\bm{x}}}
f_\theta^{(t)}(\vx_t) := (\vx_t - \sqrt{1 - \alpha_t} \cdot \epsilon_{\theta}^{(t)}(\vx_t)) / \sqrt{\alpha_t}. \label{eq:x0-pred-def}""",
    inputs={r"\vx_t": normal(5), r"\alpha_t": unit(), r"\epsilon_{\theta}^{(t)}": function(layer(5, 5))},
    expect=lambda x, a, f: x / a**0.5 - (1 / a - 1) ** 0.5 * f(x),
    source="ddim/sections/3_method.tex",
    batch=[r"\vx_t"],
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

case(
    "ddim-sigma",
    r"$$\sigma_{\tau_{i}}(\eta) = \eta \sqrt{\frac{1 - \alpha_{\tau_{i-1}}}{1 - \alpha_{\tau_{i}}}}\sqrt{1 - \frac{\alpha_{\tau_i}}{\alpha_{\tau_{i-1}}}}$$",
    inputs={r"\eta": unit(), r"\alpha_{\tau_{i-1}}": const(0.7), r"\alpha_{\tau_i}": const(0.45)},
    expect=lambda eta, prev, a: eta * np.sqrt((1 - prev) * (prev - a) / ((1 - a) * prev)),
    source="ddim/sections/9_appendix.tex",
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
    expect=lambda t, x, a: {r"\bar{\vx}": x(t) * a(t) ** -0.5, r"\sigma": np.sqrt(1 / a(t) - 1)},
    source="ddim/sections/9_appendix.tex",
)

case(
    "ddim-coloured-beta",
    r"""{\color{teal} \beta_t} = 1 - \frac{\alpha_t}{\alpha_{t-1}}""",
    inputs={r"\alpha_t": unit(), r"\alpha_{t-1}": unit()},
    expect=lambda a, b: (b - a) / b,
    source="ddim/sections/9_appendix.tex; part of a display",
)

case(
    "ddpm-predicted-x0",
    r"""\newcommand{\bx}{\mathbf{x}}
\newcommand{\bepsilon}{{\boldsymbol{\epsilon}}}
\begin{align} \bx_0 \approx \hat\bx_0 = \left( \bx_t - \sqrt{1-\bar\alpha_t}\bepsilon_\theta(\bx_t) \right) / \sqrt{\bar\alpha_t} \end{align}""",
    inputs={r"\bx_t": normal(5), r"\bar\alpha_t": unit(), r"\bepsilon_\theta": function(layer(5, 5))},
    expect=lambda x, bar, net: x / np.sqrt(bar) - np.sqrt(1 / bar - 1) * net(x),
    batch=[r"\bx_t"],
    source="ddpm/main.tex",
)

case(
    "ddpm-mean",
    r"""\newcommand{\bx}{\mathbf{x}}
\newcommand{\bepsilon}{{\boldsymbol{\epsilon}}}
\newcommand{\bmu}{{\boldsymbol{\mu}}}
\begin{align} \bmu_\theta(\bx_t, t) = \tilde\bmu_t\!\left(\bx_t, \frac{1}{\sqrt{\bar\alpha_t}} (\bx_t - \sqrt{1-\bar\alpha_t}\bepsilon_\theta(\bx_t)) \right) = \frac{1}{\sqrt{\alpha_t}}\left( \bx_t - \frac{\beta_t}{\sqrt{1-\bar\alpha_t}} \bepsilon_\theta(\bx_t, t) \right) \label{eq:mu_func_approx_langevin} \end{align}""",
    inputs={
        r"\bx_t": normal(5),
        "t": const(4),
        r"\alpha_t": unit(),
        r"\beta_t": unit(),
        r"\bar\alpha_t": unit(),
        r"\bepsilon_\theta": function(denoiser),
    },
    expect=lambda x, t, a, b, bar, net: (x - b * net(x, t) / np.sqrt(1 - bar)) / np.sqrt(a),
    batch=[r"\bx_t"],
    source="ddpm/main.tex; only the last member of the chain is computable from the inputs",
)

case(
    "ddpm-mean-matching",
    r"""\newcommand{\E}{\mathbb{E}}
\newcommand{\Eb}[2]{\E_{#1}\!\left[#2\right]}
\newcommand{\bx}{\mathbf{x}}
\newcommand{\bmu}{{\boldsymbol{\mu}}}
L_{t-1} = \Eb{q}{ \frac{1}{2\sigma_t^2} \|\tilde\bmu_t(\bx_t,\bx_0) - \bmu_\theta(\bx_t, t)\|^2 } + C \label{eq:vb_term_orig}""",
    inputs={
        r"\bx_t": normal(7, 3),
        r"\bx_0": normal(7, 3),
        r"t": const(4),
        r"\sigma_t": positive(),
        r"C": normal(),
        r"\tilde\bmu_t": function(lambda a, b: 0.3 * a + 0.6 * b),
        r"\bmu_\theta": function(denoiser),
    },
    expect=lambda x, z, t, s, C, f, g: sq(f(x, z) - g(x, t)).mean() / 2 / s**2 + C,
    source="ddpm/main.tex; the samples are stacked",
)

case(
    "deepseek-balance-loss",
    r"\begin{align} \mathcal{L}_{\mathrm{Bal}} & = \alpha \sum_{i=1}^{N_r}{f_i P_i}, \\ f_i = \frac{N_r}{K_r T} \sum_{t=1}^{T} \mathds{1} & \left( s_{i,t} \in \operatorname{Topk} ( \{ s_{j, t} | 1 \leq j \leq N_r \}, K_{r} ) \right), \\ s^{\prime}_{i,t} & = \frac{s_{i,t}}{\sum_{j=1}^{N_r} s_{j,t}}, \\ P_i & = \frac{1}{T} \sum_{t=1}^{T}{s^{\prime}_{i,t}}, \end{align}",
    inputs={"s": unit(5, 7), "K_r": const(2), r"\alpha": unit()},
    expect=balance_loss,
    batch=["s"],
    source="deepseek-v3/main.tex",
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
    "deepseek-biased-routing",
    r"\begin{align} g^{\prime}_{i,t} & = \begin{cases} s_{i,t}, & s_{i,t} + b_i \in \operatorname{Topk} (\{ s_{j, t} + b_j | 1 \leq j \leq N_r \}, K_{r}), \\ 0, & \text{otherwise}. \end{cases} \end{align}",
    inputs={"s": unit(7, 5), "b": scaled(0.3, 7), "K_{r}": const(3)},
    expect=biased_top_k,
    batch=["s"],
    source="deepseek-v3/main.tex",
)

case(
    "deepseek-mtp-merge",
    r"\begin{equation} \mathbf{h}_i^{\prime k} = M_k [\operatorname{RMSNorm}(\mathbf{h}_i^{k-1}) ; \operatorname{RMSNorm}(\operatorname{Emb}(t_{i+k}))], \end{equation}",
    inputs={
        r"\mathbf{h}_i^{k-1}": normal(4),
        "t_{i+k}": integers(9),
        "M_k": normal(4, 8),
        r"\operatorname{RMSNorm}": function(rms_normed),
        r"\operatorname{Emb}": function(lambda t: np.cos(np.asarray(t)[..., None] + 0.7 * np.arange(4))),
    },
    expect=lambda h, t, M, rms, emb: M[:, :4] @ rms(h) + M[:, 4:] @ rms(emb(t)),
    batch=[r"\mathbf{h}_i^{k-1}", "t_{i+k}"],
    source="deepseek-v3/main.tex; one token at one depth",
)

case(
    "deepseek-latent-keys",
    r"\begin{align} \boxed{\color{blue} \mathbf{c}_{t}^{KV}} &= W^{DKV} \mathbf{h}_{t}, \\ [\mathbf{k}_{t, 1}^{C};\mathbf{k}_{t, 2}^{C};...;\mathbf{k}_{t, n_{h}}^{C}] = \mathbf{k}_{t}^{C} &= W^{UK} \mathbf{c}_{t}^{KV}, \\ \end{align}",
    inputs={r"\mathbf{h}_{t}": normal(7), "W^{DKV}": normal(3, 7), "W^{UK}": normal(8, 3)},
    expect=lambda h, down, up: {r"\mathbf{c}_{t}^{KV}": down @ h, r"\mathbf{k}_{t}^{C}": up @ down @ h},
    batch=[r"\mathbf{h}_{t}"],
    source="deepseek-v3/main.tex; part of a display; the heads are not asked for",
)

case(
    "dpo-reward-model",
    r"\begin{equation}\label{eq:reward_model} \mathcal{L}_R(r_{\phi}, \mathcal{D}) = -\mathbb{E}_{(x, y_w, y_l)\sim \mathcal{D}}\bigl[\log \sigma(r_{\phi}(x, y_w)- r_{\phi}(x, y_l))\bigr] \end{equation}",
    inputs={"x": normal(7, 3), "y_w": normal(7, 4), "y_l": normal(7, 4), r"r_{\phi}": function(reward)},
    expect=lambda x, yw, yl, r: -log_expit(r(x, yw) - r(x, yl)).mean(),
    source="dpo/main.tex",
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
    "dpo-implicit-reward",
    r"""\newcommand{\piref}{\pi_\text{ref}}
\begin{equation}\label{eq:main_eq} r(x,y) =\beta \log \frac{\pi_r(y\mid x)}{\piref(y\mid x)} + \beta \log Z(x). \end{equation}""",
    inputs={
        "x": normal(3),
        "y": normal(4),
        r"\beta": unit(),
        r"\pi_r": function(policy(0)),
        r"\piref": function(policy(1)),
        "Z": function(lambda x: 1 + sqnorm(x)),
    },
    expect=lambda x, y, beta, pi, ref, Z: beta * np.log(Z(x) * pi(y, x) / ref(y, x)),
    batch=["x", "y"],
    source="dpo/main.tex",
)

case(
    "dpo-bradley-terry",
    r"""\label{eq:bradley-terry} p^*(y_1\succ y_2 \mid x)=\frac{\exp\left(r^*(x, y_1)\right)}{\exp\left(r^*(x, y_1)\right) + \exp\left(r^*(x, y_2)\right)}.""",
    inputs={r"x": normal(3), r"y_1": normal(4), r"y_2": normal(4), r"r^*": function(reward)},
    expect=lambda x, a, b, r: expit(r(x, a) - r(x, b)),
    source="dpo/main.tex",
    batch=[r"x", r"y_1", r"y_2"],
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
    "focal-star",
    r"""\def\pt{p_\textrm{t}}
\def\xt{x_\textrm{t}}
\def\FQ{\textrm{FL}^*}
\begin{gather} \pt^* = \sigma(\gamma \xt+\beta),\\ \FQ = -\log(\pt^*)/\gamma. \end{gather}""",
    inputs={r"\xt": normal(7), r"\gamma": const(2.0), r"\beta": unit()},
    expect=lambda x, g, b: in_torch(F.softplus, -x - b / g, beta=g),
    batch=[r"\xt"],
    source="focal-loss/dense.tex",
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
    "focal-gradient",
    r"""\def\pt{p_\textrm{t}}
\def\FL{\textrm{FL}}
\frac{d\FL}{dx} = y(1-\pt)^\gamma( \gamma \pt \log(\pt) + \pt - 1)""",
    inputs={r"\pt": unit(), "y": signs(), r"\gamma": positive()},
    expect=lambda pt, y, g: gradient(
        lambda x: -((1 - torch.sigmoid(y * x)) ** g) * F.logsigmoid(y * x), y * scipy.special.logit(pt)
    )[0],
    batch=[r"\pt", "y"],
    source="focal-loss/dense.tex; part of a display; the reference is autograd",
)

case(
    "gat-layer",
    r"""\begin{equation} \alpha_{ij} = \frac{\exp\left(\text{LeakyReLU}\left(\vec{\bf a}^T[{\bf W}\vec{h}_i\|{\bf W}\vec{h}_j]\right)\right)}{\sum_{k\in\mathcal{N}_i} \exp\left(\text{LeakyReLU}\left(\vec{\bf a}^T[{\bf W}\vec{h}_i\|{\bf W}\vec{h}_k]\right)\right)} \end{equation}
\begin{equation}\label{eqnatt} \vec{h}'_i = \sigma\left(\sum_{j\in\mathcal{N}_i} \alpha_{ij} {\bf W}\vec{h}_j\right). \end{equation}""",
    inputs={
        r"\vec{h}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"{\bf W}": normal(4, 3),
        r"\vec{\bf a}": normal(8),
        r"\text{LeakyReLU}": function(leaky_relu),
    },
    expect=gat_layer,
    batch=[r"\vec{h}"],
    source="gat/iclr2018_conference.tex; 2 displays joined; sigma is taken as the logistic function",
)

case(
    "gat-averaged-heads",
    r"""\vec{h}'_i = \sigma\left(\frac{1}{K}\sum_{k=1}^K \sum_{j\in\mathcal{N}_i}\alpha_{ij}^k{\bf W}^k\vec{h}_j\right)""",
    inputs={
        r"\vec{h}": normal(5, 3),
        r"\alpha": unit(2, 5, 5),
        r"{\bf W}": normal(2, 4, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\sigma": function(np.tanh),
    },
    expect=lambda h, a, W, A, f: f(np.einsum("kij,kab,jb->ia", a * A, W, h) / 2),
    source="gat/iclr2018_conference.tex; sigma is any activation, so it is an input; alpha has axes k, i, j",
    batch=[r"\vec{h}"],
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
    "gcn-two-layer",
    r"\begin{equation} Z= f(X,A) = \mathrm{softmax}\!\left(\hat{A} \,\, \mathrm{ReLU}\!\left(\hat{A} X W^{(0)} \right) W^{(1)} \right) \, . \label{eq:two-layer-gcn} \end{equation}",
    inputs={r"\hat{A}": unit(5, 5), "X": normal(5, 3), "W^{(0)}": normal(3, 7), "W^{(1)}": normal(7, 4)},
    expect=lambda A, X, W0, W1: softmax(A @ relu(A @ X @ W0) @ W1, axis=-1),
    batch=["X"],
    source="gcn/main.tex",
)

case(
    "gcn-three-layer",
    r"""Z= \tanh\!\left(\hat{A} \, \tanh\!\left(\hat{A}\,\tanh\!\left(\hat{A} X W^{(0)}\right) W^{(1)} \right) W^{(2)} \right) \, , \label{eq:three-layer-gcn}""",
    inputs={
        r"\hat{A}": unit(5, 5),
        r"X": normal(5, 3),
        r"W^{(0)}": normal(3, 4),
        r"W^{(1)}": normal(4, 7),
        r"W^{(2)}": normal(7, 2),
    },
    expect=lambda A, X, a, b, c: np.tanh(A @ np.tanh(A @ np.tanh(A @ X @ a) @ b) @ c),
    source="gcn/main.tex",
    batch=[r"X"],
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
    "gcn-residual-layer",
    r"\begin{equation} \textstyle H^{(l+1)}= \sigma\!\left(\tilde{D}^{-\frac{1}{2}} \tilde{A}\tilde{D}^{-\frac{1}{2}}H^{(l)} W^{(l)} \right) + H^{(l)} \, . \label{eq:gcn-residual-layer} \end{equation}",
    inputs={
        "H^{(l)}": normal(5, 3),
        r"\tilde{A}": unit(5, 5),
        r"\tilde{D}": const(DEGREES),
        "W^{(l)}": normal(3, 3),
        r"\sigma": function(np.tanh),
    },
    expect=lambda H, A, deg, W, act: H + act(A / np.sqrt(np.outer(np.diag(deg), np.diag(deg))) @ H @ W),
    batch=["H^{(l)}"],
    source="gcn/main.tex; sigma is any activation, so it is an input",
)

case(
    "gcn-node-rule",
    r"\begin{equation} h^{(l+1)}_i = \sigma \left( \sum_{j\in\mathcal{N}_i} \frac{1}{c_{ij}}h^{(l)}_jW^{(l)} \right) \, , \label{eq:diff-model} \end{equation}",
    inputs={
        "h^{(l)}": normal(5, 3),
        r"\mathcal{N}": const(NEIGHBOURS),
        "c": positive(5, 5),
        "W^{(l)}": normal(3, 4),
    },
    expect=lambda h, N, c, W: expit((N / c) @ h @ W),
    batch=["h^{(l)}"],
    source="gcn/main.tex; sigma is taken as the logistic function",
)

case(
    "gcn-laplacian-regulariser",
    r"\mathcal{L} = \mathcal{L}_0 + \lambda \mathcal{L}_{\text{reg}}\, , \quad \text{with} \quad \mathcal{L}_{\text{reg}}= \sum_{i,j}A_{ij}\Vert f(X_i)-f(X_j) \Vert ^2",
    inputs={
        r"\mathcal{L}_0": positive(),
        r"\lambda": unit(),
        "A": unit(5, 5),
        "X": normal(5, 3),
        "f": function(layer(3, 4)),
    },
    expect=lambda L0, lam, A, X, f: L0 + lam * (A * distance.cdist(f(X), f(X), "sqeuclidean")).sum(),
    batch=["X"],
    source="gcn/main.tex; the chain's last member cut",
)

case(
    "gcn-labelled-cross-entropy",
    r"""\mathcal{L}= -\sum_{l\in\mathcal{Y}_L}\sum_{f=1}^F Y_{lf} \ln Z_{lf} \, , \label{eq:}""",
    inputs={r"Y": simplex(5, 3), r"Z": simplex(5, 3)},
    expect=lambda Y, Z: in_torch(F.cross_entropy, np.log(Z), Y, reduction="sum"),
    source="gcn/main.tex; the rows given are the labelled nodes",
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
    "layernorm-lstm",
    r"""\begin{eqnarray} LN({\bf z} ; \bm{\alpha}, \bm{\beta}) = \frac{({\bf z} - \mu)}{\sigma} \odot \bm{\alpha} + \bm{\beta}, \\ \mu = \frac{1}{D}\sum_{i=1}^D z_i, \quad \sigma = \sqrt{\frac{1}{D}\sum_{i=1}^D (z_i-\mu)^2}, \end{eqnarray}
\begin{eqnarray} \begin{pmatrix}{\bf f}_t\\{\bf i}_t\\{\bf o}_t\\{\bf g}_t\end{pmatrix} &=& {\bf W}_h {\bf h}_{t-1} + {\bf W}_x {\bf x}_t + b \\ {\bf c}_t &=& \sigma({\bf f}_t) \odot {\bf c}_{t-1} + \sigma({\bf i}_t) \odot \text{tanh}({\bf g}_t) \\ {\bf h}_t &=& \sigma({\bf o}_t) \odot \text{tanh}(LN({\bf c}_t; \bm{\alpha}, \bm{\beta})) \end{eqnarray}""",
    inputs={
        r"{\bf h}_{t-1}": normal(5),
        r"{\bf x}_t": normal(3),
        r"{\bf c}_{t-1}": normal(5),
        r"{\bf W}_h": normal(20, 5),
        r"{\bf W}_x": normal(20, 3),
        "b": normal(20),
        r"\bm{\alpha}": normal(5),
        r"\bm{\beta}": normal(5),
    },
    expect=ln_lstm,
    batch=[r"{\bf h}_{t-1}", r"{\bf x}_t", r"{\bf c}_{t-1}"],
    source="layernorm/ln_paper_arxiv.tex; 2 displays joined; sigma is the deviation when bare and the logistic function when called",
)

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

case(
    "layernorm-statistics",
    r"""\newcommand{\act}{{a}}
\begin{equation} \mu^l = \frac{1}{H}\sum_{i = 1}^H \act^l_i \qquad \sigma^l = \sqrt{\frac{1}{H}\sum_{i = 1}^H \left( \act^l_i - \mu^l \right)^2} \label{eq:ln} \end{equation}""",
    inputs={r"\act^l": normal(7)},
    expect=lambda a: {r"\mu^l": a.mean(), r"\sigma^l": a.std()},
    batch=[r"\act^l"],
    source="layernorm/ln_paper_arxiv.tex; macros from macros.tex; l is the layer",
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
    "lora-projection-metric",
    r"""d(U_A^i, U_B^j) = \sqrt{ p - \sum_{i = 1}^p \sigma_i^2} \in [0, \sqrt{p}]""",
    inputs={r"\sigma": unit(5)},
    expect=lambda s: norm(np.sin(np.arccos(s))),
    source="lora/iclr2022_conference.tex",
)

case(
    "mamba-recurrence",
    r"""\newcommand{\C}{\bm{C}}
\newcommand{\dA}{\overline{\bm{A}}}
\newcommand{\dB}{\overline{\bm{B}}}
\begin{align} \label{eq:ssm:recurrence:1} h_{t} &= \dA h_{t-1} + \dB x_t \\ \label{eq:ssm:recurrence:2} y_t &= \C h_t \end{align}""",
    inputs={
        "h_{t-1}": normal(4),
        "x_t": normal(3),
        r"\dA": normal(4, 4),
        r"\dB": normal(4, 3),
        r"\C": normal(5, 4),
    },
    expect=lambda h, x, A, B, C: {"h_t": A @ h + B @ x, "y_t": C @ (A @ h + B @ x)},
    batch=["h_{t-1}", "x_t"],
    source="mamba/src/background.tex; macros from main.tex",
)

case(
    "mamba-zero-order-hold",
    r"""\newcommand{\dt}{\Delta}
\newcommand{\dA}{\overline{\bm{A}}}
\newcommand{\dB}{\overline{\bm{B}}}
\begin{equation} \label{eq:zoh} \dA = \exp(\dt \bm{A}) \qquad \dB = (\dt \bm{A})^{-1} (\exp(\dt \bm{A}) - \bm{I}) \cdot \dt \bm{B} \end{equation}""",
    inputs={r"\dt": unit(), r"\bm{A}": lambda rng: -spd(4)(rng), r"\bm{B}": normal(4, 3)},
    expect=lambda dt, A, B: dict(
        zip(
            [r"\dA", r"\dB"],
            scipy.signal.cont2discrete((A, B, np.eye(4), np.zeros((4, 3))), dt, "zoh"),
            strict=False,
        )
    ),
    source="mamba/src/background.tex; macros from main.tex; exp is the matrix exponential",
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
    "retnet-block",
    r"""\begin{aligned} \label{eq:arch} Y^l &= \mathrm{MSR}(\mathrm{LN}(X^l)) + X^l \\ X^{l+1} &= \mathrm{FFN}(\mathrm{LN}(Y^l)) + Y^l \end{aligned}""",
    inputs={
        r"X^l": normal(5, 4),
        r"\mathrm{MSR}": function(layer(4, 4, 1)),
        r"\mathrm{FFN}": function(layer(4, 4, 2)),
        r"\mathrm{LN}": function(standardise),
    },
    expect=lambda X, m, f, n: (Y := X + m(n(X))) + f(n(Y)),
    source="retnet/main.tex; the sublayers are inputs",
    batch=[r"X^l"],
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

case(
    "rope-linear-attention",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\v{{\boldsymbol v}}
\begin{equation} \operatorname{Attention}(\mathbf{Q},\mathbf{K},\mathbf{V})_m=\frac{\sum_{n=1}^{N}\operatorname{sim}(\q_m,\k_n)\v_n}{\sum_{n=1}^{N}\operatorname{sim}(\q_m, \k_n)}. \label{fn:atten-full} \end{equation}""",
    inputs={
        r"\q": normal(5, 4),
        r"\k": normal(7, 4),
        r"\v": normal(7, 3),
        r"\operatorname{sim}": function(lambda q, k: np.exp((q * k).sum(-1) / 2)),
    },
    expect=lambda q, k, v, sim: np.stack(
        [np.average(v, axis=0, weights=[sim(query, key) for key in k]) for query in q]
    ),
    batch=[r"\q", r"\k", r"\v"],
    source="rope/roformer_arxiv.tex",
)

case(
    "rope-efficient",
    r"""\def\x{{\boldsymbol x}}
\def\R{{\boldsymbol R}}
\begin{equation} \R^d_{\Theta, m}\x = \begin{pmatrix} x_1\\ x_2\\ x_3\\ x_4\\ \vdots\\ x_{d-1}\\ x_d \end{pmatrix} \otimes \begin{pmatrix} \cos{m\theta_1} \\ \cos{m\theta_1} \\ \cos{m\theta_2} \\ \cos{m\theta_2} \\ \vdots \\ \cos{m\theta_{d/2}} \\ \cos{m\theta_{d/2}} \end{pmatrix} + \begin{pmatrix} -x_2\\ x_1\\ -x_4\\ x_3\\ \vdots\\ -x_d\\ x_{d-1} \end{pmatrix} \otimes \begin{pmatrix} \sin{m\theta_1}\\ \sin{m\theta_1}\\ \sin{m\theta_2}\\ \sin{m\theta_2}\\ \vdots\\ \sin{m\theta_{d/2}}\\ \sin{m\theta_{d/2}} \end{pmatrix} \end{equation}""",
    inputs={r"\x": normal(8), "m": const(3), r"\theta": unit(4)},
    expect=rotate_pairs,
    batch=[r"\x"],
    source=r"rope/roformer_arxiv.tex; \otimes is the elementwise product",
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
    "rope-linear-kernel-attention",
    r"""\def\Q{{\boldsymbol Q}}
\def\K{{\boldsymbol K}}
\def\V{{\boldsymbol V}}
\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\v{{\boldsymbol v}}
\operatorname{Attention}(\Q,\K,\V)_m=\frac{\sum_{n=1}^{N}\phi(\q_m)^{\intercal}\varphi(\k_n)\v_n}{\sum_{n=1}^{N}\phi(\q_m)^{\intercal}\varphi(\k_n)}, \label{fn:linear-attention}""",
    inputs={
        r"\q": normal(5, 3),
        r"\k": normal(5, 3),
        r"\v": normal(5, 4),
        r"\phi": function(expit),
        r"\varphi": function(np.exp),
    },
    expect=lambda q, k, v, f, g: (s := f(q) @ g(k).T) @ v / s.sum(1, keepdims=True),
    source="rope/roformer_arxiv.tex; m is free on both sides",
    batch=[r"\q", r"\k", r"\v"],
)

case(
    "rope-deberta-score",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\def\p{{\boldsymbol p}}
\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n+\x_m^{\intercal}\W_q^{\intercal}\W_k\tilde{\p}_{m-n}+\tilde{\p}_{m-n}^{\intercal}\W_q^{\intercal}\W_k\x_n \label{fn:debeta}""",
    inputs={
        r"\x_m": normal(5),
        r"\x_n": normal(5),
        r"\tilde{\p}_{m-n}": normal(5),
        r"\W_q": normal(3, 5),
        r"\W_k": normal(3, 5),
    },
    expect=lambda a, b, p, Q, K: (Q @ (a + p)) @ (K @ (b + p)) - (Q @ p) @ (K @ p),
    source="rope/roformer_arxiv.tex; one pair of positions",
    batch=[r"\x_m", r"\x_n"],
)

case(
    "rope-untied-score",
    r"""\def\q{{\boldsymbol q}}
\def\k{{\boldsymbol k}}
\def\x{{\boldsymbol x}}
\def\W{{\boldsymbol W}}
\def\p{{\boldsymbol p}}
\q_m^{\intercal}\k_n=\x_m^{\intercal}\W_q^{\intercal}\W_k\x_n +\p_m^{\intercal}\mathbf{U}_q^{\intercal}\mathbf{U}_k\p_n+b_{i,j} \label{fn:rela-posi4}""",
    inputs={
        r"\x_m": normal(5),
        r"\x_n": normal(5),
        r"\p_m": normal(4),
        r"\p_n": normal(4),
        r"\W_q": normal(3, 5),
        r"\W_k": normal(3, 5),
        r"\mathbf{U}_q": normal(3, 4),
        r"\mathbf{U}_k": normal(3, 4),
        r"b_{i,j}": normal(),
    },
    expect=lambda x, y, p, q, A, B, C, D, b: (A @ x) @ (B @ y) + (C @ p) @ (D @ q) + b,
    source="rope/roformer_arxiv.tex; one pair of positions",
    batch=[r"\x_m", r"\x_n"],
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
    "vit-patch-embedding",
    r"""\newcommand{\mbf}[1]{\mathbf{#1}}
\begin{align} \mbf{z}_0 &= [ \mbf{x}_\text{class}; \, \mbf{x}^1_p \mbf{E}; \, \mbf{x}^2_p \mbf{E}; \cdots; \, \mbf{x}^{N}_p \mbf{E} ] + \mbf{E}_{pos}, && \mbf{E} \in \mathbb{R}^{(P^2 \cdot C) \times D},\, \mbf{E}_{pos} \in \mathbb{R}^{(N + 1) \times D} \label{eq:embedding} \end{align}""",
    inputs={
        r"\mbf{x}_\text{class}": normal(3),
        r"\mbf{x}_p": normal(4, 8),
        r"\mbf{E}": normal(8, 3),
        r"\mbf{E}_{pos}": normal(5, 3),
    },
    expect=lambda cls, x, E, pos: np.vstack([cls, x @ E]) + pos,
    batch=[r"\mbf{x}_p"],
    source="vit/03_method.tex; part of a display",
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
    "vit-self-attention",
    r"""\newcommand{\op}[1]{\operatorname{#1}}
\newcommand{\mbf}[1]{\mathbf{#1}}
\begin{align} [\mbf{q}, \mbf{k}, \mbf{v}] &= \mbf{z} \mbf{U}_{qkv} & \mbf{U}_{qkv} &\in \mathbb{R}^{D \times 3 D_h} , \label{eq:qkv} \\ A &= \op{softmax}\left(\mbf{q}\mbf{k}^\top / \sqrt{D_h}\right) & A &\in \mathbb{R}^{N \times N} , \label{eq:attn_matrix}\\ \op{SA}(\mbf{z}) &= A\mbf{v}\,. \label{eq:selfattn} \end{align}""",
    inputs={r"\mbf{z}": normal(5, 7), r"\mbf{U}_{qkv}": scaled(0.4, 7, 12), "D_h": const(4)},
    expect=lambda z, U, d: sdpa(*np.split(z @ U, 3, axis=1)),
    batch=[r"\mbf{z}"],
    source="vit/06_appendix.tex",
)
