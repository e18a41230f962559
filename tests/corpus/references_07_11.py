"""Inputs and reference functions that several files of formulas use."""

import numpy as np
import torch
from scipy.special import expit

NEIGHBOURS = np.array(
    [[0, 1, 1, 0, 0], [0, 0, 1, 0, 1], [1, 0, 0, 1, 1], [0, 1, 0, 0, 0], [1, 0, 0, 1, 0]], dtype=bool
)


def mix(x, seed=0):
    return x @ np.cos(1.7 * np.arange(x.shape[-1]) + seed)


def layer(n_in, n_out, seed=0):
    weight = np.random.default_rng(seed).normal(size=(n_in, n_out)) / np.sqrt(n_in)
    return lambda x: np.tanh(x @ weight)


def policy(seed):
    return lambda action, state: expit(0.6 * mix(action, seed) + 0.3 * mix(state, 2 * seed + 1))


def reward(a, b):
    return np.sin(mix(a, 1)) + 0.4 * mix(a, 2) * mix(b, 3)


def sq(x):
    return (x**2).sum(-1)


def bits(*shape):
    return lambda rng: rng.integers(2, size=shape).astype(float)


def wide(*shape):
    return lambda rng: 4 * rng.normal(size=shape)


def labels(rows, columns):
    """Indicator rows, each with both values."""
    return lambda rng: np.array(
        [rng.permutation(np.arange(columns) < rng.integers(1, columns)) for _ in range(rows)], dtype=float
    )


def via_jax(name, *args, **kwargs):
    import operator

    import jax
    import jax.scipy.stats

    jax.config.update("jax_enable_x64", True)
    return np.asarray(operator.attrgetter(name)(jax)(*args, **kwargs))


def gradient(f, x):
    x = torch.tensor(x, requires_grad=True)
    return torch.autograd.grad(f(x), x)[0].numpy()


def others(matrix):
    return matrix * (1 - np.eye(len(matrix)))


def denoiser(x, t):
    return np.tanh(x + 0.1 * np.asarray(t)[..., None])


def cosine(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


def standardise(x):
    return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)


def rbf(a, b):
    return np.exp(-((a - b) ** 2).sum(-1) / 4)
