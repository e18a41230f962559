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
    policy,
    relu,
    signs,
    sqnorm,
    standardised,
    via_jax,
)
from numpy.linalg import inv, norm
from scipy.spatial import distance
from scipy.special import expit

case(
    "torch-elu",
    r"\text{ELU}(x) = \begin{cases} x, & \text{ if } x > 0\\ \alpha * (\exp(x) - 1), & \text{ if } x \leq 0 \end{cases}",
    inputs={"x": normal(3, 7), r"\alpha": positive()},
    expect=lambda x, alpha: in_torch(F.elu, x, alpha),
    batch=["x"],
    source="torch.nn.ELU",
)

case(
    "torch-l1",
    r"\ell(x, y) = L = \{l_1,\dots,l_N\}^\top, \quad l_n = \left| x_n - y_n \right|,",
    inputs={"x": normal(7), "y": normal(7)},
    expect=lambda x, y: in_torch(F.l1_loss, x, y, reduction="none"),
    batch=["x", "y"],
    source="torch.nn.L1Loss",
)

case(
    "torch-kron",
    r"\mathbf{A} \otimes \mathbf{B}=\begin{bmatrix} a_{11} \mathbf{B} & \cdots & a_{1 n} \mathbf{B} \\ \vdots & \ddots & \vdots \\ a_{m 1} \mathbf{B} & \cdots & a_{m n} \mathbf{B} \end{bmatrix}",
    inputs={r"\mathbf{A}": normal(2, 3), r"\mathbf{B}": normal(4, 5)},
    expect=lambda A, B: in_torch(torch.kron, A, B),
    source="torch.kron",
)

case(
    "torch-addcdiv",
    r"\text{out}_i = \text{input}_i + \text{value} \times \frac{\text{tensor1}_i}{\text{tensor2}_i}",
    inputs={
        r"\text{input}": normal(5),
        r"\text{tensor1}": normal(5),
        r"\text{tensor2}": positive(5),
        r"\text{value}": normal(),
    },
    expect=lambda x, a, b, value: in_torch(torch.addcdiv, x, a, b, value=value),
    batch=[r"\text{input}", r"\text{tensor1}", r"\text{tensor2}"],
    source="torch.addcdiv",
)


def moving_average(average, model, decay):
    torch.optim.swa_utils.get_ema_multi_avg_fn(decay)([average], [model], None)
    return average


case(
    "torch-ema",
    r"W_{t+1}^{\text{EMA}} = \text{decay} \times W_t^{\text{EMA}} + (1 - \text{decay}) \times W_{t+1}^{\text{model}}",
    inputs={
        r"W_t^{\text{EMA}}": normal(3, 5),
        r"W_{t+1}^{\text{model}}": normal(3, 5),
        r"\text{decay}": unit(),
    },
    expect=lambda average, model, decay: in_torch(moving_average, average, model, decay),
    source="torch.optim.swa_utils.get_ema_multi_avg_fn",
)

COV_X, COV_Y, COV_A = np.random.default_rng(4).uniform(0.5, 2.0, (3, 7))

COV_F = np.array([1, 3, 2, 1, 4, 2, 1])

case(
    "torch-weighted-cov",
    r"\text{cov}_w(x,y) = \frac{\sum^{N}_{i = 1}w_i(x_{i} - \mu_x^*)(y_{i} - \mu_y^*)} {\max(0,~\sum^{N}_{i = 1}w_i~-~\frac{\sum^{N}_{i = 1}w_ia_i}{\sum^{N}_{i = 1}w_i}~\delta N)}",
    inputs={
        "x": const(COV_X),
        "y": const(COV_Y),
        "w": const(COV_F * COV_A),
        "a": const(COV_A),
        r"\mu_x^*": const(np.average(COV_X, weights=COV_F * COV_A)),
        r"\mu_y^*": const(np.average(COV_Y, weights=COV_F * COV_A)),
        r"\delta N": const(2),
    },
    expect=lambda x, y, w, a, mx, my, correction: in_torch(
        torch.cov, np.stack([x, y]), correction=correction, fweights=COV_F, aweights=a
    )[0, 1],
    source="torch.cov; the weighted means are given",
)

case(
    "torch-blackman",
    r"w_n = 0.42 - 0.5 \cos \left( \frac{2 \pi n}{M - 1} \right) + 0.08 \cos \left( \frac{4 \pi n}{M - 1} \right)",
    inputs={"M": const(9), "n": const(np.arange(9.0))},
    expect=lambda M, n: torch.signal.windows.blackman(M, dtype=torch.float64).numpy(),
    source="torch.signal.windows.blackman; n is given as the array of positions",
)

ROTATION = scipy.spatial.transform.Rotation.from_rotvec([0.3, -0.5, 0.8]).as_matrix()

case(
    "scipy-align-vectors",
    r"L(C) = \frac{1}{2} \sum_{i = 1}^{n} w_i \lVert \mathbf{a}_i - C \mathbf{b}_i \rVert^2 ,",
    inputs={"C": const(ROTATION), "w": positive(7), r"\mathbf{a}": normal(7, 3), r"\mathbf{b}": normal(7, 3)},
    expect=lambda C, w, a, b: w @ sqnorm(a - scipy.spatial.transform.Rotation.from_matrix(C).apply(b)) / 2,
    batch=[r"\mathbf{a}", r"\mathbf{b}"],
    source="scipy.spatial.transform.Rotation.align_vectors",
)

case(
    "jax-beta-binomial",
    r"f(k, n, a, b) = {n \choose k}\frac{B(k+a,n-k+b)}{B(a,b)}",
    inputs={"k": integers(8), "n": const(7), "a": positive(), "b": positive()},
    expect=lambda k, n, a, b: scipy.stats.betabinom.pmf(k, n, a, b),
    batch=["k"],
    source="jax.scipy.stats.betabinom.pmf; B is the beta function",
)

case(
    "jax-logmeanexp",
    r"\text{logmeanexp}(x) = \log \frac{1}{n} \sum_{i=1}^n \exp x_i = \text{logsumexp}(x) - \log n",
    inputs={"x": normal(7), "n": const(7)},
    expect=lambda x, n: via_jax(jax.nn.logmeanexp, x),
    batch=["x"],
    source="jax.nn.logmeanexp",
)

case(
    "jax-polyval",
    "p_0 x^{M - 1} + p_1 x^{M - 2} + ... + p_{M - 1}",
    inputs={"p": normal(5), "x": normal(), "M": const(5)},
    expect=lambda p, x, M: via_jax(jax.numpy.polyval, p, np.array(x)),
    batch=["x"],
    source="jax.numpy.polyval",
)


def crystal_conv(x, e, N, Wf, bf, Ws, bs, g):
    out = x.copy()
    for i, j in np.argwhere(N):
        z = np.r_[x[i], x[j], e[i, j]]
        out[i] += expit(z @ Wf + bf) * g(z @ Ws + bs)
    return out


case(
    "pyg-crystal-conv",
    r"""\mathbf{x}^{\prime}_i = \mathbf{x}_i + \sum_{j \in \mathcal{N}(i)}
\sigma \left( \mathbf{z}_{i,j} \mathbf{W}_f + \mathbf{b}_f \right)
\odot g \left( \mathbf{z}_{i,j} \mathbf{W}_s + \mathbf{b}_s  \right) \\
\text{where } \mathbf{z}_{i,j} = [ \mathbf{x}_i, \mathbf{x}_j, \mathbf{e}_{i,j} ]""",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{e}": normal(5, 5, 2),
        r"\mathcal{N}": const(NEIGHBOURS),
        r"\mathbf{W}_f": normal(8, 3),
        r"\mathbf{b}_f": normal(3),
        r"\mathbf{W}_s": normal(8, 3),
        r"\mathbf{b}_s": normal(3),
        "g": function(lambda x: np.logaddexp(x, 0)),
    },
    expect=crystal_conv,
    batch=[r"\mathbf{x}", r"\mathbf{e}"],
    source="torch_geometric.nn.CGConv; the document's inline definitions appended",
)

case(
    "pyg-message-norm",
    r"\mathbf{x}_i^{\prime} = \mathrm{MLP} \left( \mathbf{x}_{i} + s \cdot {\| \mathbf{x}_i \|}_2 \cdot \frac{\mathbf{m}_{i}}{{\|\mathbf{m}_i\|}_2} \right)",
    inputs={
        r"\mathbf{x}": normal(5, 3),
        r"\mathbf{m}": normal(5, 3),
        "s": positive(),
        r"\mathrm{MLP}": function(layer(3, 4)),
    },
    expect=lambda x, m, s, mlp: mlp(x + s * norm(x, axis=1, keepdims=True) * in_torch(F.normalize, m)),
    batch=[r"\mathbf{x}", r"\mathbf{m}"],
    source="torch_geometric.nn.MessageNorm",
)

case(
    "torchmetrics-hamming",
    r"\text{Hamming distance} = \frac{1}{N \cdot L} \sum_i^N \sum_l^L 1(y_{il} \neq \hat{y}_{il})",
    inputs={"y": integers(2, 7, 4), r"\hat{y}": integers(2, 7, 4)},
    expect=lambda y, p: distance.hamming(y.ravel(), p.ravel()),
    batch=["y", r"\hat{y}"],
    source="torchmetrics.HammingDistance",
)

case(
    "sklearn-rational-quadratic",
    r"k(x_i, x_j) = \left( 1 + \frac{d(x_i, x_j)^2 }{ 2\alpha l^2}\right)^{-\alpha}",
    inputs={
        "x_i": normal(3),
        "x_j": normal(3),
        r"\alpha": positive(),
        "l": positive(),
        "d": function(lambda a, b: np.sqrt(sqnorm(a - b))),
    },
    expect=lambda a, b, alpha, l, d: (1 + sqnorm((a - b) / l) / (2 * alpha)) ** -alpha,
    batch=["x_i", "x_j"],
    source="sklearn.gaussian_process.kernels.RationalQuadratic; x_i and x_j are the function's two vector arguments",
)

case(
    "optax-projection",
    r"\operatorname{proj}_a x = \frac{\langle x, a \rangle}{\langle a, a \rangle} a",
    inputs={"x": normal(5), "a": normal(5)},
    expect=lambda x, a: a * np.linalg.lstsq(a[:, None], x, rcond=None)[0],
    batch=["x"],
    source="optax.projections.projection_vector",
)

case(
    "kornia-affine-distortion",
    r"\begin{bmatrix} x \\ y \end{bmatrix} = \begin{bmatrix} f_x & 0 \\ 0 & f_y \end{bmatrix}^{-1} \left( \begin{bmatrix} u \\ v \end{bmatrix} - \begin{bmatrix} c_x \\ c_y \end{bmatrix} \right)",
    inputs={
        "u": normal(),
        "v": normal(),
        "f_x": positive(),
        "f_y": positive(),
        "c_x": normal(),
        "c_y": normal(),
    },
    expect=lambda u, v, fx, fy, cx, cy: {"x": (u - cx) / fx, "y": (v - cy) / fy},
    batch=["u", "v"],
    source="kornia.geometry.camera.undistort_points_affine",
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
    "d2l-softmax-gradient",
    r"$$ \partial_{o_j} l(\mathbf{y}, \hat{\mathbf{y}}) = \frac{\exp(o_j)}{\sum_{k=1}^q \exp(o_k)} - y_j = \mathrm{softmax}(\mathbf{o})_j - y_j. $$",
    inputs={r"\mathbf{o}": normal(5), r"\mathbf{y}": simplex(5)},
    expect=lambda o, y: gradient(lambda o: F.cross_entropy(o, torch.tensor(y)), o)[0],
    batch=[r"\mathbf{o}", r"\mathbf{y}"],
    source="d2l-en/softmax-regression.md",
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
    "deepseek-latent-keys",
    r"\begin{align} \boxed{\color{blue} \mathbf{c}_{t}^{KV}} &= W^{DKV} \mathbf{h}_{t}, \\ [\mathbf{k}_{t, 1}^{C};\mathbf{k}_{t, 2}^{C};...;\mathbf{k}_{t, n_{h}}^{C}] = \mathbf{k}_{t}^{C} &= W^{UK} \mathbf{c}_{t}^{KV}, \\ \end{align}",
    inputs={r"\mathbf{h}_{t}": normal(7), "W^{DKV}": normal(3, 7), "W^{UK}": normal(8, 3)},
    expect=lambda h, down, up: {r"\mathbf{c}_{t}^{KV}": down @ h, r"\mathbf{k}_{t}^{C}": up @ down @ h},
    batch=[r"\mathbf{h}_{t}"],
    source="deepseek-v3/main.tex; part of a display; the heads are not asked for",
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


def rotate_pairs(x, m, theta):
    return (x.view(complex) * np.exp(1j * m * theta)).view(float)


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
    "layernorm-statistics",
    r"""\newcommand{\act}{{a}}
\begin{equation} \mu^l = \frac{1}{H}\sum_{i = 1}^H \act^l_i \qquad \sigma^l = \sqrt{\frac{1}{H}\sum_{i = 1}^H \left( \act^l_i - \mu^l \right)^2} \label{eq:ln} \end{equation}""",
    inputs={r"\act^l": normal(7)},
    expect=lambda a: {r"\mu^l": a.mean(), r"\sigma^l": a.std()},
    batch=[r"\act^l"],
    source="layernorm/ln_paper_arxiv.tex; macros from macros.tex; l is the layer",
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
    "labml-reglu",
    r"$$FFN_{ReGLU}(x)(x, W_1, V, W_2) = (\max(0, x W_1) \otimes x V) W_2$$",
    inputs={"x": normal(5, 3), "W_1": normal(3, 7), "V": normal(3, 7), "W_2": normal(7, 4)},
    expect=lambda x, W1, V, W2: (relu(x @ W1) * (x @ V)) @ W2,
    batch=["x"],
    source=r"labml-nn 0.5.1 labml_nn/transformers/configs.py; \otimes is the elementwise product; the doubled argument list is the source's",
)

case(
    "labml-contrast-norm",
    r"$$y_{t,i,j,k} = \frac{x_{t,i,j,k}}{\sum_{l=1}^H \sum_{m=1}^W x_{t,i,l,m}}$$",
    inputs={"x": positive(2, 3, 4, 5)},
    expect=lambda x: x / x.sum((2, 3), keepdims=True),
    source="labml-nn 0.5.1 labml_nn/normalization/instance_norm/__init__.py",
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
    "mlcs-class-moments",
    r"""\begin{align}
\bar{\vec{\mu}}_c& = \dfrac{1}{N_c}\sum\limits_{i:y_i=c}\vec{x}_i \\
\bar{\vec{\Sigma}}_c& = \dfrac{1}{N_c}\sum\limits_{i:y_i=c}(\vec{x}_i-\bar{\vec{\mu}}_c)(\vec{x}_i-\bar{\vec{\mu}}_c)^T
\end{align}""",
    inputs={
        r"\vec{x}": normal(9, 4),
        "y": const(np.array([0, 1, 2, 1, 0, 2, 2, 1, 2])),
        "N": const(np.array([2, 3, 4])),
    },
    expect=lambda x, y, N: {
        r"\bar{\vec{\mu}}": np.stack([x[y == c].mean(0) for c in range(3)]),
        r"\bar{\vec{\Sigma}}": np.stack([np.cov(x[y == c].T, bias=True) for c in range(3)]),
    },
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; part of a display; N holds the class counts",
)

case(
    "mlcs-mahalanobis-eigen",
    r"""\begin{align}
(\vec{x}-\vec{\mu})^T\Sigma^{-1}(\vec{x}-\vec{\mu}) & =(\vec{x}-\vec{\mu})^T\left(\sum\limits_{i=1}^D \dfrac{1}{\lambda_i}\vec{u}_i\vec{u}_i^T\right)(\vec{x}-\vec{\mu}) \\
    & =\sum\limits_{i=1}^D \dfrac{1}{\lambda_i}(\vec{x}-\vec{\mu})^T\vec{u}_i\vec{u}_i^T(\vec{x}-\vec{\mu}) \\
	& =\sum\limits_{i=1}^D \dfrac{y_i^2}{\lambda_i}
\end{align}
where $y_i \triangleq \vec{u}_i^T(\vec{x}-\vec{\mu})$.""",
    inputs={
        r"\vec{x}": normal(4),
        r"\vec{\mu}": normal(4),
        r"\vec{u}": lambda rng: np.linalg.qr(rng.normal(size=(4, 4)))[0],
        r"\lambda": positive(4),
    },
    expect=lambda x, mu, u, lam: distance.mahalanobis(x, mu, inv(u.T @ np.diag(lam) @ u)) ** 2,
    batch=[r"\vec{x}"],
    source="soulmachine/machine-learning-cheat-sheet chapterMVN.tex; the eigenvectors are stacked as rows",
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


def factored_adam(R, C, G, X, beta, t, lr, eps):
    R, C = beta * R + (1 - beta) * (G**2).sum(1), beta * C + (1 - beta) * (G**2).sum(0)
    return {"X_t": X - lr * G / (np.sqrt(np.outer(R, C) / R.sum() / (1 - beta**t)) + eps)}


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
    "soft-label-distillation",
    r"\mathcal{L}_{\text{KD}} = -\sum_{i=1}^N \sum_{j=1}^C p_i^T(j) \log p_i^S(j)",
    inputs={"p^T": simplex(7, 4), "p^S": simplex(7, 4)},
    expect=lambda teacher, student: in_torch(F.cross_entropy, np.log(student), teacher, reduction="sum"),
    batch=["p^T", "p^S"],
    source="public notes on GitHub; T is the teacher, S the student, and (j) picks a class",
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
    "symmetric-quantisation",
    r"""$$x_q = \text{clamp}\left(\left\lfloor \frac{x}{s} \right\rceil, -2^{b-1}, 2^{b-1} - 1\right), \quad s = \frac{\max(|x|)}{2^{b-1} - 1}$$

$$\hat{x} = x_q \times s$$""",
    inputs={"x": normal(7), "b": const(4)},
    expect=lambda x, b: (s := abs(x).max() / (2 ** (b - 1) - 1)) * np.rint(x / s),
    batch=["x"],
    source="public notes on GitHub",
)

case(
    "dlbook-kernel-gradient",
    r"""\newcommand{\TEG}{\textit{\textsf{G}}}
\newcommand{\TEK}{\textit{\textsf{K}}}
\newcommand{\TEV}{\textit{\textsf{V}}}
\newcommand{\TSG}{\textsf{\textbf{G}}}
\newcommand{\TSK}{\textsf{\textbf{K}}}
\newcommand{\TSV}{\textsf{\textbf{V}}}
\begin{equation}
g(\TSG, \TSV, s)_{i, j, k, l} = \frac{\partial}{\partial \TEK_{i, j, k, l}} J(\TSV, \TSK) = \sum_{m, n} \TEG_{i, m, n} \TEV_{j, (m-1)\times s+k, (n-1)\times s+l}.
\end{equation}""",
    inputs={r"\TEG": normal(5, 4, 3), r"\TEV": normal(2, 9, 8), "s": const(2)},
    expect=lambda G, V, s: gradient(
        lambda K: (F.conv2d(torch.tensor(V), K, stride=s) * torch.tensor(G)).sum(), np.zeros((5, 2, 3, 4))
    )[0],
    source="exacity/deeplearningbook-chinese Chapter9/convolutional_networks.tex; macros from math_symbol.tex; indices count from 1; the reference is autograd",
)
