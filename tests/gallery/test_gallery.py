"""The gallery's code is current, and gives the values of independent references."""

import runpy
from pathlib import Path

import jax
import numpy as np
import pytest
import scipy
import torch
import torch.nn.functional as F
from backends.running import call

FOLDER = Path(__file__).parents[2] / "examples" / "gallery"
GALLERY = runpy.run_path(str(FOLDER / "generate.py"))
NAMES = sorted(path.stem for path in FOLDER.glob("*.tex"))
random = np.random.default_rng(0)


def normal(*shape):
    return random.normal(size=shape)


def positive_definite(size):
    root = normal(size, size)
    return root @ root.T + np.eye(size)


def multi_head_attention(X, W_Q, W_K, W_V, W_O):
    heads = [
        F.scaled_dot_product_attention(X @ q, X @ k, X @ v) for q, k, v in zip(W_Q, W_K, W_V, strict=True)
    ]
    return torch.cat(heads, -1) @ W_O


def lstm_cell(x_t, h_tm1, c_tm1, **weights):
    W, U, b = (torch.cat([weights[f"{letter}_{gate}"] for gate in "ifgo"]) for letter in "WUb")
    parameters = {"weight_ih": W, "weight_hh": U, "bias_ih": b, "bias_hh": 0 * b}
    h_t, c_t = torch.func.functional_call(torch.nn.LSTMCell(4, 3), parameters, (x_t, (h_tm1, c_tm1)))
    return {"c_t": c_t, "h_t": h_t}


def adam(m_tm1, v_tm1, theta_tm1, g_t, beta_1, beta_2, t, alpha, epsilon):
    theta_tm1.grad = g_t
    optimiser = torch.optim.Adam([theta_tm1], alpha, (beta_1, beta_2), epsilon)
    optimiser.state[theta_tm1] = {"step": torch.tensor(t - 1.0), "exp_avg": m_tm1, "exp_avg_sq": v_tm1}
    optimiser.step()
    return {"m_t": m_tm1, "v_t": v_tm1, "theta_t": theta_tm1}


def graph_convolution(A, X, W):
    looped = A + torch.eye(len(A))
    scale = torch.diag(looped.sum(1) ** -0.5)
    return torch.relu(scale @ looped @ scale @ X @ W)


def diffusion_step(x_t, z, t, alpha_t, alpha_bar_t, sigma_t, epsilon_theta):
    return (
        x_t - (1 - alpha_t) * (1 - alpha_bar_t) ** -0.5 * epsilon_theta(x_t, t)
    ) * alpha_t**-0.5 + sigma_t * z


def kalman_update(x, z, P, H, R):
    """The information form, which shares no step with the formula."""
    covariance = (P.inverse() + H.T @ R.inverse() @ H).inverse()
    return {"x_prime": covariance @ (P.inverse() @ x + H.T @ R.inverse() @ z), "P_prime": covariance}


def ridge_regression(X, y, lambda_):
    return torch.linalg.lstsq(torch.cat([X, lambda_**0.5 * torch.eye(4).double()]), F.pad(y, (0, 4))).solution


def vae_kl(mu, sigma):
    return torch.distributions.kl_divergence(
        *(torch.distributions.Normal(*p) for p in [(mu, sigma), (0, 1)])
    ).sum()


# The inputs, and a reference that takes them as tensors.
CASES = {
    "adam": (
        {"m_tm1": normal(5), "v_tm1": normal(5) ** 2, "theta_tm1": normal(5), "g_t": normal(5)}
        | {"beta_1": 0.9, "beta_2": 0.99, "t": 3, "alpha": 0.1, "epsilon": 0.01},
        adam,
    ),
    "attention": (
        {"Q": normal(2, 5, 4), "K": normal(2, 7, 4), "V": normal(2, 7, 3)},
        lambda Q, K, V: scipy.special.softmax((Q @ K.mT).numpy() / 2, -1) @ V.numpy(),
    ),
    "convolution": (
        {"X": normal(6, 7), "W": normal(2, 3)},
        lambda X, W: scipy.signal.correlate(X, W, "valid"),
    ),
    "cross_entropy": (
        {"x": normal(5, 4), "y": np.array([3, 0, 1, 1, 2])},
        lambda x, y: F.cross_entropy(x, y),
    ),
    "diffusion_step": (
        {"x_t": normal(2, 5), "z": normal(2, 5), "t": 4, "alpha_t": 0.9, "alpha_bar_t": 0.6, "sigma_t": 0.2}
        | {"epsilon_theta": lambda x, t: x * x / 4},
        diffusion_step,
    ),
    "gaussian_log_density": (
        {"x": normal(5, 3), "mu": normal(3), "Sigma": positive_definite(3)},
        lambda x, mu, Sigma: scipy.stats.multivariate_normal.logpdf(x, mu.numpy(), Sigma.numpy()),
    ),
    "graph_convolution": ({"A": normal(5, 5) ** 2, "X": normal(5, 4), "W": normal(4, 3)}, graph_convolution),
    "huber_loss": (
        {"x": normal(9), "y": normal(9), "delta": 0.8},
        lambda x, y, delta: F.huber_loss(x, y, "none", delta),
    ),
    "info_nce": (
        {"q": normal(5, 3), "k": normal(5, 3), "tau": 0.3},
        lambda q, k, tau: F.cross_entropy(q @ k.T / tau, torch.arange(5)),
    ),
    "kalman_update": (
        {
            "x": normal(4),
            "z": normal(3),
            "P": positive_definite(4),
            "H": normal(3, 4),
            "R": positive_definite(3),
        },
        kalman_update,
    ),
    "layer_norm": (
        {"x": normal(2, 5), "gamma": normal(5), "beta": normal(5), "epsilon": 0.1},
        lambda x, gamma, beta, epsilon: (
            gamma * (x - x.mean(1, True)) / (x.var(1, False, True) + epsilon).sqrt() + beta
        ),
    ),
    "linear": (
        {"x": normal(2, 5, 4), "W": normal(3, 4), "b": normal(3)},
        lambda x, W, b: torch.einsum("ij,...j", W, x) + b,
    ),
    "lora": (
        {"x": normal(6, 4), "W_0": normal(5, 4), "B": normal(5, 2), "A": normal(2, 4), "alpha": 3.0},
        lambda x, W_0, B, A, alpha: F.linear(x, W_0 + alpha / 2 * B @ A),
    ),
    "lstm_cell": (
        {"x_t": normal(5, 4), "h_tm1": normal(5, 3), "c_tm1": normal(5, 3)}
        | {f"{w}_{gate}": normal(3, *n) for w, n in {"W": [4], "U": [3], "b": []}.items() for gate in "ifgo"},
        lstm_cell,
    ),
    "multi_head_attention": (
        {"X": normal(7, 5, 6), "W_Q": normal(2, 6, 3), "W_K": normal(2, 6, 3), "W_V": normal(2, 6, 4)}
        | {"W_O": normal(8, 6)},
        multi_head_attention,
    ),
    "ppo_objective": (
        {"r": normal(9) ** 2, "A": normal(9), "epsilon": 0.2},
        lambda r, A, epsilon: (
            A * torch.where(A > 0, r.clamp(max=1 + epsilon), r.clamp(min=1 - epsilon))
        ).mean(),
    ),
    "rbf_kernel": (
        {"x": normal(5, 3), "ell": 1.5},
        lambda x, ell: torch.exp(-((torch.cdist(x, x) / ell) ** 2) / 2),
    ),
    "ridge_regression": ({"X": normal(7, 4), "y": normal(7), "lambda_": 0.5}, ridge_regression),
    "rms_norm": (
        {"x": normal(2, 5), "gamma": normal(5), "epsilon": 0.1},
        lambda x, gamma, epsilon: F.rms_norm(x, (5,), gamma, epsilon),
    ),
    "swiglu": (
        {"x": normal(2, 4), "W_1": normal(5, 4), "W_2": normal(5, 4), "W_3": normal(3, 5)},
        lambda x, W_1, W_2, W_3: F.linear(x @ W_1.T * (x @ W_1.T).sigmoid() * (x @ W_2.T), W_3),
    ),
    "vae_kl": ({"mu": normal(5), "sigma": normal(5) ** 2}, vae_kl),
}


def expected(name):
    values, reference = CASES[name]
    result = reference(**{k: torch.tensor(v) if isinstance(v, np.ndarray) else v for k, v in values.items()})
    return (
        [result[output.name] for output in GALLERY["formula"](name).outputs]
        if isinstance(result, dict)
        else [result]
    )


def assert_right(results, name):
    for ours, wanted in zip(results, expected(name), strict=True):
        assert ours.shape == np.shape(wanted)
        np.testing.assert_allclose(ours, np.asarray(wanted), rtol=1e-8, atol=1e-10)


def test_the_files_are_current():
    stored = {
        path: path.read_text(encoding="utf-8") for path in FOLDER.glob("*.py") if path.stem != "generate"
    }
    assert stored == GALLERY["files"](), "run python examples/gallery/generate.py"


@pytest.mark.parametrize("backend", GALLERY["BACKENDS"])
@pytest.mark.parametrize("name", NAMES)
def test_the_stored_code_is_right(name, backend):
    function = runpy.run_path(str(FOLDER / f"{name}_{backend}.py"))[name]
    assert_right(call(function, backend, CASES[name][0]), name)


@pytest.mark.parametrize("name", NAMES)
def test_jax_agrees_under_jit_grad_and_vmap(name):
    formula, values = GALLERY["formula"](name), CASES[name][0]
    functions = {key: value for key, value in values.items() if callable(value)}
    traced = {key: value for key, value in values.items() if key not in functions}
    varied = formula.inputs[0].name if np.ndim(values[formula.inputs[0].name]) else next(iter(values))

    def total(backend, value, others):
        result = formula.compile(backend)(**others | functions | {varied: value})
        return sum((part * part).sum() for part in (result if isinstance(result, tuple) else [result]))

    assert_right(
        call(jax.jit(lambda **given: formula.compile("jax")(**given, **functions)), "jax", traced), name
    )
    tensors = {k: torch.tensor(v) if isinstance(v, np.ndarray) else v for k, v in traced.items()}
    wanted = torch.func.grad(lambda value: total("torch", value, tensors))(tensors[varied])
    with jax.enable_x64():
        gradient = jax.vmap(jax.grad(lambda value, others: total("jax", value, others)), (0, None))
        gradients = jax.jit(gradient)(np.stack([values[varied]] * 2), traced)
    np.testing.assert_allclose(gradients, np.stack([wanted] * 2), rtol=1e-7, atol=1e-9)
