"""Right code passes, however it is written, and the result says how it was called."""

import functools
import math
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
import scipy.stats
import torch
import torch.nn.functional as F
from checking.formulas import AFFINE, ATTENTION, KL, NORM, check

import translator

ADAM = (
    r"m_t = \beta_1 m_{t-1} + (1 - \beta_1) g_t \\ v_t = \beta_2 v_{t-1} + (1 - \beta_2) g_t^2 \\ "
    r"\theta_t = \theta_{t-1} - \alpha m_t / (\sqrt{v_t} + \epsilon)"
)
BCE = r"L = -y \log p - (1 - y) \log (1 - p)"
GAUSSIAN = r"p = \exp(-\frac12 (x - \mu)^\top \Sigma^{-1} (x - \mu)) / \sqrt{(2 \pi)^k |\Sigma|}"


def layer_norm(inputs, weight, bias, dim=-1, *, eps=1e-5, keepdim=True):
    spread = torch.sqrt(inputs.var(dim, correction=0, keepdim=keepdim) + eps)
    return (inputs - inputs.mean(dim, keepdim=keepdim)) / spread * weight + bias


def with_weights(query, key, value, mask=None):
    weights = (query @ key.mT / math.sqrt(query.size(-1))).softmax(-1)
    return weights, weights @ value


def with_heads(q, k, v):
    return torch.einsum("bhij,bhjd->bhid", (q @ k.mT / q.shape[3] ** 0.5).softmax(3), v)


def adam(param, grad, m, v, lr=1e-3, beta1=0.9, beta2=0.999, eps=1e-8):
    m, v = beta1 * m + (1 - beta1) * grad, beta2 * v + (1 - beta2) * grad**2
    return {"theta": param - lr * m / (np.sqrt(v) + eps), "m": m, "v": v}


def step_in_place(theta, grad, lr):
    theta.sub_(grad, alpha=lr)


def adam_of(theta_tm1, g_t, m_tm1, v_tm1, alpha, beta_1, beta_2, epsilon):
    return adam(theta_tm1, g_t, m_tm1, v_tm1, alpha, beta_1, beta_2, epsilon)["theta"]


def gaussian(mean, cov):
    return torch.distributions.MultivariateNormal(mean, cov)


def pooled(x, size):
    return F.max_pool1d(x, size, 1)


RIGHT = {
    "x to inputs, gamma to weight, beta to bias, epsilon to eps by a usual name": (NORM, layer_norm),
    "PyTorch in float64": (NORM, functools.partial(layer_norm, dim=-1)),
    "[1] is Attention": (ATTENTION, with_weights),
    "2 batch axes on Q, K and V": (ATTENTION, with_heads),
    "values, a batch and gradients": (ATTENTION, F.scaled_dot_product_attention),
    "d_k by name": (ATTENTION, lambda q, k, v, d_k: (q @ k.mT / d_k**0.5).softmax(-1) @ v),
    "theta is theta_t": (ADAM, adam),
    "it does not return m_t and v_t": (ADAM, adam_of),
    "it changes its input theta in place": (r"\theta \leftarrow \theta - \eta g", step_in_place),
    "PyTorch in float32": (AFFINE, lambda x, W, b: torch.zeros(len(W)).addmv(W, x) + b),
    "it returns float32": (AFFINE, lambda x, W, b: (x @ W.T + b).astype(np.float32)),
    "it raises on a batch": (AFFINE, lambda x, W, b: W @ x + b),
    "as long as another axis": (r"y_i = x_i - \max_j x_j", lambda x: x - x.max(-1)),
    "x to c, W to a": (r"y = W x", lambda a, c: np.einsum("ij,...j->...i", a, c)),
    "NumPy in float64": (KL, lambda p, q: np.sum(p * np.log(p / q), -1, keepdims=True)),
    "only where p is a distribution": (KL, lambda p, q: scipy.stats.entropy(p, q, axis=-1)),
    "it has a guard": (KL, lambda p, q: np.sum(p * np.log(p / (q + 1e-8)), -1)),
    "only where s is positive": (r"y = \log(s^2 / x)", lambda x, s: 2 * np.log(s) - np.log(x)),
    "only where y is 0 or 1": (BCE, lambda y, p: -np.log(np.where(y == 1, p, 1 - p))),
    "the mean of the samples' results": (r"L = -\log \frac{e^{z_y}}{\sum_c e^{z_c}}", F.cross_entropy),
    "k, which was taken to be the size n": (
        GAUSSIAN,
        lambda x, mean, cov: gaussian(mean, cov).log_prob(x).exp(),
    ),
    "epsilon, which was taken to be 1e-05": (NORM, lambda x, g, b: F.layer_norm(x, g.shape, g, b, 1e-5)),
    "overflow": (r"y = \log(1 + e^x)", lambda x: math.log(1 + math.exp(x))),
    "expit matches": (r"y = 1 / (1 + e^{-x})", scipy.special.expit),
    "in values.": (r"y_i = x_i^2 / \sum_j x_j^2", lambda x: [a * a / math.fsum(x * x) for a in x]),
    "so it has no gradients": (r"y = \tanh(x)", lambda x: torch.tanh(x).detach()),
    "JAX in float64": (r"y = \tanh(x)", lambda x: jnp.tanh(x) * np.ones(())),
    "with n = 3": (r"y = \|\mathbf{x}\|_1", lambda x: np.abs(x) @ np.ones(3)),
    "f, g by name": (
        r"y = \sum_i f(\mathbf{x}_i) \log g(\mathbf{x}_i)",
        lambda x, f, g: (f(x) * g(x).log()).sum(-1),
    ),
    "kernel_size": (
        r"y_i = \max_{m=0}^{\text{kernel\_size} - 1} x_{i + m}",
        lambda x, kernel_size: pooled(x, kernel_size),
    ),
}


@pytest.mark.parametrize("words", RIGHT)
def test_right_code_passes(words):
    result = check(*RIGHT[words])
    assert result.ok and result.diagnosis == ""
    assert words in str(result)


def test_plain_right_code_draws_no_warning():
    assert check(NORM, layer_norm).warnings == ()


def test_jax_gradients_are_compared_and_its_settings_are_kept():
    before = jax.config.jax_enable_x64
    latex = r"L = a \, \mathrm{sg}[b]"
    assert check(latex, jax.jit(lambda a, b: a * jax.lax.stop_gradient(b)))
    assert "stop-gradient" in check(latex, lambda a, b: a * b, backend="jax").diagnosis
    assert jax.config.jax_enable_x64 == before


def test_gradients_pass_through_stand_ins():
    latex = r"y = f(\mathbf{x}) + \|\mathbf{x}\|"
    options = {"backend": "torch"}
    assert "gradients" in str(check(latex, lambda x, f: f(x) + x.norm(dim=-1), **options)).splitlines()[0]
    assert "gradient" in check(latex, lambda x, f: f(x).detach() + x.norm(dim=-1), **options).diagnosis


def test_gradients_are_compared_under_no_grad():
    with torch.no_grad():
        assert not check(r"L = a \, \mathrm{sg}[b]", lambda a, b: a * b, backend="torch")


def test_inputs_are_unequal_in_size_and_within_the_domain():
    seen = []

    def code(z, y, p, Sigma):
        seen.append((z, y, p, Sigma))
        return z[np.arange(len(y)), y].sum() + np.log(p).sum() + np.log(np.linalg.det(Sigma))

    assert check(r"L = \sum_n z_{n, y_n} + \sum_k \log p_k + \log \det \Sigma", code)
    z, y, p, Sigma = seen[0]
    assert len({*z.shape, len(p), len(Sigma)}) == 4 and z.dtype == np.float64 and z.min() < 0
    assert y.dtype.kind == "i" and p.min() > 0
    assert np.allclose(Sigma, Sigma.T) and np.linalg.eigvalsh(Sigma).min() > 0


def test_a_check_is_seeded_and_leaves_the_global_generators_alone():
    states = pickle.dumps(np.random.get_state()), torch.get_rng_state()
    reports = {str(check(AFFINE, lambda x, W, b: F.linear(x, W, -b))) for _ in range(2)}
    assert len(reports) == 1
    assert states[0] == pickle.dumps(np.random.get_state()) and torch.equal(states[1], torch.get_rng_state())


def test_position_decides_and_names_overrides():
    swapped = check(r"y = u - 2 v", lambda first, second: second - 2 * first)
    assert not swapped and "names={'u': 'second', 'v': 'first'}" in swapped.diagnosis
    assert check(r"y = u - 2 v", lambda first, second: second - 2 * first, names={"u": "second"})


def test_values_fix_inputs_sizes_and_functions():
    shapes = set()

    def code(x, W):
        shapes.add(W.shape)
        return torch.tanh(x @ W.T) / 4

    formula = translator.translate(r"y = \tau f(W x), W \in \mathbb{R}^{m \times n}", roles={"f": "function"})
    assert formula.check(code, values={r"\tau": 0.25, "f": torch.tanh, "m": 11, "x": torch.ones(13)})
    assert shapes == {(11, 13)}
    assert not formula.check(code, values={r"\tau": 0.5, "f": torch.tanh})


@pytest.mark.parametrize(
    ("code", "options", "words"),
    [
        (lambda x: x, {}, r"y\(x, W, b\) to the function\(x\): nothing stands for W and b"),
        (lambda x, W, b, extra: x, {}, "the formula has nothing for extra"),
        (lambda x, W, b: x, {"names": {"W": "kernel"}}, "'kernel'"),
        (lambda x, W, b: x, {"names": {"Z": "W"}}, "no input or size Z"),
        (lambda x, W, b: x, {"values": {"W": np.ones(3)}}, r"W has shape \(3,\)"),
        (lambda x, W, b: x, {"values": {"W": np.ones((2, 3)), "b": np.ones(5)}}, "no sizes fit"),
        (lambda x, W, b: x, {"values": {"n": 0.5}}, "positive integer"),
        (lambda x, W, b: x, {"backend": "tensorflow"}, "unknown back end"),
    ],
)
def test_what_cannot_be_matched_is_an_error(code, options, words):
    with pytest.raises(ValueError, match=words):
        check(AFFINE, code, **options)


def test_code_that_always_raises_is_shown_its_own_traceback():
    def broken(x, W, b):
        return {}["missing"]

    result = check(AFFINE, broken)
    assert not result and "KeyError" in result.diagnosis
    assert str(result).count("File ") == 1 and "in broken" in str(result)


def test_a_stand_in_returns_as_many_results_as_the_formula_takes():
    def sample(x, f):
        mean, spread = f(x)
        return mean + 2 * spread

    def swapped(x, f):
        spread, mean = f(x)
        return mean + 2 * spread

    formula = translator.translate(
        r"(\mathbf{m}, \mathbf{s}) = f(\mathbf{x}) \\ \mathbf{z} = \mathbf{m} + 2 \mathbf{s}"
    )
    assert formula.check(sample)
    assert not formula.check(swapped)
