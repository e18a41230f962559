"""Formulas from the documentation of JAX and Optax. References are model-written."""

import jax
import numpy as np
import scipy.linalg
import scipy.signal
import scipy.spatial.transform
import scipy.special
import scipy.stats
import torch.nn.functional as F
from corpus.cases import case, const, in_torch, integers, normal, positive, simplex, unit
from corpus.references import scaled, sdpa
from scipy import special, stats


def via_jax(operation, *args, **kwargs):
    with jax.enable_x64(True):
        return np.asarray(operation(*args, **kwargs))


def nadam(m, v, g, b1, b2, t, lr, eps, eps_root):
    m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
    ahead = b1 * m / (1 - b1 ** (t + 1)) + (1 - b1) * g / (1 - b1**t)
    return {"m_t": m, "v_t": v, "u_t": -lr * ahead / (np.sqrt(v / (1 - b2**t) + eps_root) + eps)}


def adan(m, v, n, g, previous, theta, b1, b2, b3, lr, decay, eps, eps_root):
    change = g - previous
    m, v, n = m + b1 * (g - m), v + b2 * (change - v), n + b3 * ((g + (1 - b2) * change) ** 2 - n)
    step = lr * (m + (1 - b2) * v) / (np.sqrt(n + eps_root) + eps)
    return {"m_t": m, "v_t": v, "n_t": n, "u_t": (theta - step) / (1 + decay * lr)}


def jax_by_name(name, *args, **kwargs):
    import operator

    import jax
    import jax.scipy.stats

    jax.config.update("jax_enable_x64", True)
    return np.asarray(operator.attrgetter(name)(jax)(*args, **kwargs))


case(
    "jax-attention-bias",
    r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left( \frac{QK^T}{\sqrt{d}} + B \right) V",
    inputs={"Q": normal(5, 4), "K": normal(7, 4), "V": normal(7, 3), "B": normal(5, 7)},
    expect=lambda Q, K, V, B: sdpa(Q, K, V, attn_mask=B),
    batch=["Q", "K", "V"],
    source="jax.nn.dot_product_attention; torch is the reference, since jax takes the softmax in float32",
)

case(
    "jax-gelu-erfc",
    r"""\mathrm{gelu}(x) = \frac{x}{2} \left(\mathrm{erfc} \left( \frac{-x}{\sqrt{2}} \right) \right)""",
    inputs={r"x": normal(3, 5)},
    expect=lambda x: jax_by_name("nn.gelu", x, approximate=False),
    source="jax.nn.gelu",
    batch=[r"x"],
)

case(
    "jax-glu",
    r"\mathrm{glu}(x) = x\left[\ldots, 0:\frac{n}{2}, \ldots\right] \cdot \mathrm{sigmoid} \left( x\left[\ldots, \frac{n}{2}:n, \ldots\right] \right)",
    inputs={"x": normal(8), "n": const(8)},
    expect=lambda x, n: via_jax(jax.nn.glu, x),
    batch=["x"],
    source="jax.nn.glu; Python slices",
)

case(
    "jax-log-sigmoid",
    r"""\mathrm{log\_sigmoid}(x) = \log(\mathrm{sigmoid}(x)) = -\log(1 + e^{-x})""",
    inputs={r"x": normal(5)},
    expect=lambda x: jax_by_name("nn.log_sigmoid", x),
    source="jax.nn.log_sigmoid",
    batch=[r"x"],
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
    "jax-selu",
    r"\mathrm{selu}(x) = \lambda \begin{cases} x, & x > 0\\ \alpha e^x - \alpha, & x \le 0 \end{cases}",
    inputs={"x": normal(7), r"\lambda": const(1.0507009873554805), r"\alpha": const(1.6732632423543772)},
    expect=lambda x, lam, alpha: lam * via_jax(jax.nn.elu, x, alpha),
    batch=["x"],
    source="jax.nn.selu",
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
    "jax-sparse-sigmoid",
    r"""\mathrm{sparse\_sigmoid}(x) = \begin{cases} 0, & x \leq -1\\ \frac{1}{2}(x+1), & -1 < x < 1 \\ 1, & 1 \leq x \end{cases}""",
    inputs={r"x": normal(3, 7)},
    expect=lambda x: jax_by_name("nn.sparse_sigmoid", x),
    source="jax.nn.sparse_sigmoid",
    batch=[r"x"],
)

case(
    "jax-squareplus",
    r"""\mathrm{squareplus}(x) = \frac{x + \sqrt{x^2 + b}}{2}""",
    inputs={r"x": normal(5), r"b": positive()},
    expect=lambda x, b: jax_by_name("nn.squareplus", x, b),
    source="jax.nn.squareplus",
    batch=[r"x"],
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
    "jax-correlate",
    r"""c_k = \sum_j a_{k + j} \overline{v_j}""",
    inputs={r"a": normal(9), r"v": normal(3)},
    expect=lambda a, v: np.correlate(a, v),
    source="jax.numpy.correlate; real inputs, the default valid mode",
    batch=[r"a"],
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
    "jax-polyval",
    "p_0 x^{M - 1} + p_1 x^{M - 2} + ... + p_{M - 1}",
    inputs={"p": normal(5), "x": normal(), "M": const(5)},
    expect=lambda p, x, M: via_jax(jax.numpy.polyval, p, np.array(x)),
    batch=["x"],
    source="jax.numpy.polyval",
)

case(
    "jax-poisson",
    r"""f(k; \lambda) = \frac{\lambda^k e^{-\lambda}}{k!}""",
    inputs={r"k": integers(6, 5), r"\lambda": positive()},
    expect=lambda k, l: stats.poisson.pmf(k, l),
    source="jax.random.poisson",
    batch=[r"k"],
)

case(
    "jax-triangular",
    r"""f(x; a, b, c) = \frac{2}{c-a} \left\{ \begin{array}{ll} \frac{x-a}{b-a} & a \leq x \leq b \\ \frac{c-x}{c-b} & b \leq x \leq c \end{array} \right.""",
    inputs={r"x": positive(7), r"a": const(0.0), r"b": const(1.0), r"c": const(2.5)},
    expect=lambda x, a, b, c: stats.triang.pdf(x, (b - a) / (c - a), a, c - a),
    source="jax.random.triangular",
    batch=[r"x"],
)

case(
    "jax-toeplitz",
    r"A_{ij} = \begin{cases} c_{i - j} & i \ge j \\ r_{j - i} & i < j \end{cases}",
    inputs={"c": normal(5), "r": normal(4)},
    expect=lambda c, r: via_jax(jax.scipy.linalg.toeplitz, c, r),
    batch=["c", "r"],
    source="jax.scipy.linalg.toeplitz; one row per entry of c, one column per entry of r",
)

case(
    "jax-logsumexp",
    r"""\operatorname{logsumexp} a = \log \sum_i b_i \exp a_i""",
    inputs={r"a": normal(5), r"b": positive(5)},
    expect=lambda a, b: special.logsumexp(a, b=b),
    source="jax.scipy.special.logsumexp",
    batch=[r"a"],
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
    "jax-gumbel",
    r"""f_{pdf}(x; \mu, \beta) = \frac{1}{\beta} \exp\left( -\frac{x - \mu}{\beta} - \exp\left( -\frac{x - \mu}{\beta} \right) \right)""",
    inputs={r"x": normal(5), r"\mu": normal(), r"\beta": positive()},
    expect=lambda x, m, b: stats.gumbel_r.pdf(x, m, b),
    source="jax.scipy.stats.gumbel_r.logpdf",
    batch=[r"x"],
)

case(
    "jax-multinomial",
    r"""f(x, n, p) = n! \prod_{i=1}^k \frac{p_i^{x_i}}{x_i!}""",
    inputs={r"x": lambda rng: rng.multinomial(7, [0.25] * 4), r"n": const(7), r"p": simplex(4)},
    expect=lambda x, n, p: stats.multinomial.pmf(x, n, p),
    source="jax.scipy.stats.multinomial.logpmf",
    batch=[r"x"],
)

case(
    "optax-adabelief",
    r"""\begin{align*} m_t &\leftarrow \beta_1 \cdot m_{t-1} + (1-\beta_1) \cdot g_t \\ s_t &\leftarrow \beta_2 \cdot s_{t-1} + (1-\beta_2) \cdot (g_t - m_t)^2 + \bar{\varepsilon} \\ \hat{m}_t &\leftarrow m_t / {(1-\beta_1^t)} \\ \hat{s}_t &\leftarrow s_t / {(1-\beta_2^t)} \\ u_t &\leftarrow -\alpha_t \cdot \hat{m}_t / \left(\sqrt{\hat{s}_t} + \varepsilon \right) \end{align*}""",
    inputs={
        r"m_{t-1}": normal(5),
        r"s_{t-1}": positive(5),
        r"g_t": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha_t": unit(),
    },
    expect=lambda m, s, g, a, b, t, eb, e, lr: {
        "m_t": (M := g + a * (m - g)),
        "s_t": (S := b * s + (1 - b) * (g - M) ** 2 + eb),
        "u_t": -lr * M / (1 - a**t) / (np.sqrt(S / (1 - b**t)) + e),
    },
    source="optax.adabelief (excerpt); the reference follows the docstring",
    batch=[r"m_{t-1}", r"s_{t-1}", r"g_t"],
)

case(
    "optax-adamw",
    r"""\begin{align*} v_t &\leftarrow \beta_2 \cdot v_{t-1} + (1-\beta_2) \cdot {g_t}^2 \\ \hat{m}_t &\leftarrow m_t / {(1-\beta_1^t)} \\ \hat{v}_t &\leftarrow v_t / {(1-\beta_2^t)} \\ u_t &\leftarrow -\alpha_t \cdot \left( \hat{m}_t / \left({\sqrt{\hat{v}_t + \bar{\varepsilon}} + \varepsilon} \right) + \lambda \theta_{t} \right) \end{align*}""",
    inputs={
        r"m_t": normal(5),
        r"v_{t-1}": positive(5),
        r"g_t": normal(5),
        r"\theta_{t}": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha_t": unit(),
        r"\lambda": unit(),
    },
    expect=lambda m, v, g, w, a, b, t, eb, e, lr, l: {
        "v_t": (V := b * v + (1 - b) * g * g),
        "u_t": -lr * l * w - lr * m / (1 - a**t) / (np.sqrt(V / (1 - b**t) + eb) + e),
    },
    source="optax.adamw (excerpt); the reference follows the docstring",
    batch=[r"m_t", r"v_{t-1}", r"g_t", r"\theta_{t}"],
)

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
    "optax-cosine-decay",
    r"\begin{cases} \alpha I + (1 - \alpha) I \left[ \frac{1}{2} \left( 1+ \cos \left( \pi\,\frac{t}{T} \right) \right) \right] ^p & \text{, if } t \leq T \\ \alpha I & \text{, if } t > T \end{cases}",
    inputs={
        "t": const(np.array([0.0, 3.0, 7.0, 10.0, 14.0])),
        "T": const(10),
        "I": positive(),
        r"\alpha": unit(),
        "p": const(2.0),
    },
    expect=lambda t, T, start, a, p: (
        start * (a + (1 - a) * np.cos(np.pi * np.minimum(t, T) / (2 * T)) ** (2 * p))
    ),
    source="optax.cosine_decay_schedule; I is the initial value",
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
    "optax-optimistic-adam",
    r"""\begin{align*} \hat{m}_t &\leftarrow m_t / {(1 - \beta_1^t)} \\ \hat{v}_t &\leftarrow v_t / {(1 - \beta_2^t)} \\ r_t &\leftarrow \hat{m}_t / \left({\sqrt{\hat{v}_t + \bar{\varepsilon}} + \varepsilon} \right) \\ u_t &\leftarrow -\alpha r_t - o (r_t - r_{t - 1}) \end{align*}""",
    inputs={
        r"m_t": normal(5),
        r"v_t": positive(5),
        r"r_{t - 1}": normal(5),
        r"\beta_1": unit(),
        r"\beta_2": unit(),
        r"t": const(3),
        r"\bar{\varepsilon}": unit(),
        r"\varepsilon": unit(),
        r"\alpha": unit(),
        r"o": unit(),
    },
    expect=lambda m, v, r, b1, b2, t, eb, e, a, o: {
        "u_t": o * r - (a + o) * m / (1 - b1**t) / (np.sqrt(v / (1 - b2**t) + eb) + e)
    },
    source="optax.optimistic_adam (excerpt); the reference follows the docstring",
    batch=[r"m_t", r"v_t", r"r_{t - 1}"],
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
    "optax-sgd-nesterov",
    r"""\begin{align*} m_t &\leftarrow g_t + \mu m_{t-1} \\ u_t &\leftarrow -\alpha_t (g_t + \mu m_t) \end{align*}""",
    inputs={r"g_t": normal(5), r"m_{t-1}": normal(5), r"\mu": unit(), r"\alpha_t": unit()},
    expect=lambda g, m, mu, a: {"m_t": g + mu * m, "u_t": -a * ((1 + mu) * g + mu * mu * m)},
    source="optax.sgd); the Nesterov branch alone",
    batch=[r"g_t", r"m_{t-1}"],
)

case(
    "optax-softmax-cross-entropy",
    r"\sigma_i = - \sum_j y_{i j} \log\left(\frac{\exp(x_{i j})}{\sum_k \exp(x_{i k})}\right) \,.",
    inputs={"x": normal(7, 4), "y": simplex(7, 4)},
    expect=lambda x, y: in_torch(F.cross_entropy, x, y, reduction="none"),
    batch=["x", "y"],
    source="optax.softmax_cross_entropy",
)
