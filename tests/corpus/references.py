"""Inputs and reference functions that several sources use."""

import numpy as np
import torch
import torch.nn.functional as F
from corpus.cases import in_torch
from scipy.special import expit


def signs(*shape):
    return lambda rng: rng.choice([-1.0, 1.0], size=shape or None)


def run_recurrent(kind, x, state, weights):
    """One step of a torch.nn recurrent layer or cell; `weights` is (W_i, b_i, W_h, b_h) per gate."""
    module = kind(len(x), len(weights[1]), dtype=torch.float64)
    is_cell = isinstance(module, torch.nn.RNNCellBase)
    for offset, name in enumerate(["weight_ih", "bias_ih", "weight_hh", "bias_hh"]):
        getattr(module, name if is_cell else name + "_l0").data = torch.tensor(
            np.concatenate(weights[offset::4])
        )
    x, *state = (torch.tensor(a if is_cell else a[None]) for a in (x, *state))
    result = module(x, tuple(state) if len(state) == 2 else state[0])
    result = result if is_cell else result[1]
    return [
        part.detach().numpy().reshape(-1) for part in (result if isinstance(result, tuple) else (result,))
    ]


NEIGHBOURS = np.array(
    [[0, 1, 0, 1, 0], [1, 0, 1, 0, 1], [0, 0, 0, 1, 0], [1, 1, 0, 0, 1], [0, 0, 1, 1, 0]], dtype=bool
)


DEGREES = np.diag([2.0, 1.0, 3.0, 5.0, 4.0])


def layer(n_in, n_out, seed=0):
    """Vector to vector."""
    weight = np.random.default_rng(seed).normal(size=(n_in, n_out)) / np.sqrt(n_in)
    return lambda x: np.tanh(x @ weight)


def mix(x, seed=0):
    """Vector to scalar."""
    return x @ np.cos(1.3 * np.arange(x.shape[-1]) + seed)


def reward(x, y):
    return np.tanh(mix(x, 1)) + np.sin(mix(y, 2))


def relu(x):
    return np.maximum(x, 0)


def sdpa(q, k, v, **options):
    return in_torch(F.scaled_dot_product_attention, q, k, v, **options)


def bits(*shape):
    return lambda rng: rng.integers(2, size=shape).astype(float)


def scaled(factor, *shape):
    return lambda rng: factor * rng.normal(size=shape)


def denoiser(x, t):
    return np.tanh(x + 0.1 * np.asarray(t)[..., None])


def neighbours(N, i):
    return np.flatnonzero(N[i])


def leaky_relu(x):
    return np.where(x > 0, x, 0.2 * x)


def sqnorm(x):
    return (x**2).sum(-1)


def standardised(x):
    return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)


def policy(seed):
    """The probability pi(action | state), called as pi(action, state)."""
    return lambda action, state: expit(0.6 * mix(action, seed) + 0.3 * mix(state, 2 * seed + 1))


def gradient(loss, *args):
    """Autograd's gradients of a scalar PyTorch function."""
    leaves = [torch.tensor(a, dtype=torch.float64, requires_grad=True) for a in args]
    return [g.numpy() for g in torch.autograd.grad(loss(*leaves), leaves)]


def gradient_at(f, x):
    x = torch.tensor(x, requires_grad=True)
    return torch.autograd.grad(f(x), x)[0].numpy()


def sq(x):
    return (x**2).sum(-1)


def standardise(x):
    return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)


def rbf(a, b):
    return np.exp(-((a - b) ** 2).sum(-1) / 4)
