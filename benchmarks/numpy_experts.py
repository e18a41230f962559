"""What an expert would write in NumPy, where that takes more than a line."""

import math

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.special


def softmax(z):
    weights = z - z.max(-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(-1, keepdims=True)
    return weights


def logsumexp(z):
    top = z.max(-1, keepdims=True)
    shifted = z - top
    return np.log(np.exp(shifted, out=shifted).sum(-1)) + top[..., 0]


def log_softmax(z):
    return z - logsumexp(z)[..., None]


def softplus(x):
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def log_sigmoid(x):
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


def attention(Q, K, V, M):
    scores = (Q / math.sqrt(Q.shape[-1])) @ K.swapaxes(-1, -2)
    scores += M
    return softmax(scores) @ V


def causal_attention(Q, K, V):
    return attention(Q, K, V, np.triu(np.full((Q.shape[-2], K.shape[-2]), -np.inf, Q.dtype), 1))


def layer_norm(x, gamma, beta, epsilon):
    y = x - x.mean(-1, keepdims=True)
    y /= np.sqrt(np.einsum("...i,...i", y, y)[..., None] / x.shape[-1] + epsilon)
    y *= gamma
    y += beta
    return y


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def linear(x, W, b):
    y = x.reshape(-1, x.shape[-1]) @ W.T
    y += b
    return y.reshape(*x.shape[:-1], -1)


def depthwise(X, W):
    rows, columns = X.shape[-2] - W.shape[1] + 1, X.shape[-1] - W.shape[2] + 1
    offsets = np.ndindex(W.shape[1:])
    return sum(W[:, m, n, None, None] * X[..., m : m + rows, n : n + columns] for m, n in offsets)


def batch_norm(X, gamma, beta, epsilon):
    centred = X - X.mean((0, 2, 3), keepdims=True)
    scale = gamma / np.sqrt((centred * centred).mean((0, 2, 3)) + epsilon)
    return centred * scale[:, None, None] + beta[:, None, None]


def multi_head(X, W_Q, W_K, W_V, W_O):
    heads = attention(*(X[:, None] @ W for W in (W_Q, W_K, W_V)), 0)
    return heads.swapaxes(1, 2).reshape(*X.shape[:2], -1) @ W_O


def retention(Q, K, V, gamma, size=64):
    steps = np.arange(size, dtype=Q.dtype)[:, None]
    decays = np.tril(gamma ** abs(steps - steps.T))
    state, parts = np.zeros((len(Q), K.shape[-1], V.shape[-1]), Q.dtype), []
    for start in range(0, Q.shape[1], size):
        q, k, v = (part[:, start : start + size] for part in (Q, K, V))
        parts.append((q @ k.swapaxes(-1, -2) * decays) @ v + gamma ** (steps + 1) * (q @ state))
        state = gamma**size * state + (k * gamma ** (size - 1 - steps)).swapaxes(-1, -2) @ v
    return np.concatenate(parts, 1)


def advantages(delta, gamma, lambda_):
    taps = np.array([1, -gamma * lambda_], delta.dtype)
    return scipy.signal.lfilter(taps[:1], taps, delta[:, ::-1])[:, ::-1]


def gated_sum(A, X):
    H = X.copy()
    for t in range(1, X.shape[1]):
        H[:, t] += A[:, t] * H[:, t - 1]
    return H


def long_filter(fft, h, u):
    length = u.shape[-1]
    return fft.irfft(fft.rfft(h, 2 * length) * fft.rfft(u, 2 * length))[..., :length]


def elman(x, W, U, b):
    states, h = linear(x, W, b), np.zeros((len(x), len(U)), x.dtype)
    for t in range(x.shape[1]):
        h = states[:, t] = np.tanh(states[:, t] + h @ U.T)
    return states


def lstm(x, *weights):
    W, U, b = (np.concatenate(weights[first : first + 4]) for first in (0, 4, 8))
    h = c = np.zeros((len(x), U.shape[1]), x.dtype)
    for driven in linear(x, W, b).swapaxes(0, 1):
        i, f, g, o = np.split(driven + h @ U.T, 4, -1)
        c = scipy.special.expit(f) * c + scipy.special.expit(i) * np.tanh(g)
        h = scipy.special.expit(o) * np.tanh(c)
    return h


def contrastive(u, v, tau):
    u, v = (x / np.linalg.norm(x, axis=-1, keepdims=True) for x in (u, v))
    scores = (u / tau) @ v.T
    return (logsumexp(scores) - scores.diagonal()).mean()


def squared_distances(x, y):
    distances = x @ (-2 * y.T)
    distances += (x * x).sum(-1)[:, None]
    distances += (y * y).sum(-1)
    return np.maximum(distances, 0, out=distances)


def responsibilities(x, w, mu, Sigma):
    scores = []
    for centre, root in zip(mu, np.linalg.cholesky(Sigma), strict=True):
        white = scipy.linalg.solve_triangular(root, (x - centre).T, lower=True, check_finite=False)
        scores.append(-0.5 * (white * white).sum(0) - np.log(root.diagonal()).sum())
    return softmax(np.stack(scores, -1) + np.log(w))


def diagonal_mixture(x, w, mu, s):
    precision = s**-2
    squares = (x * x) @ precision.T - 2 * x @ (mu * precision).T + (mu * mu * precision).sum(-1)
    return logsumexp(np.log(w) - np.log(math.sqrt(2 * math.pi) * s).sum(-1) - squares / 2).sum()
