"""What an expert would write in PyTorch, where that takes more than a line."""

import math

import torch
import torch.nn.functional as F


def multi_head(X, W_Q, W_K, W_V, W_O):
    parts = [(X @ W.transpose(0, 1).flatten(1)).unflatten(-1, (len(W), -1)) for W in (W_Q, W_K, W_V)]
    heads = F.scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts))
    return heads.transpose(1, 2).flatten(2) @ W_O


def one_head(X, *weights):
    return F.scaled_dot_product_attention(*(X @ torch.cat(weights, 1))[:, None].chunk(3, -1))[:, 0]


def linear_attention(q, k, v, size=64):
    q, k, v = (part.reshape(len(part), -1, size, part.shape[-1]) for part in (q, k, v))
    earlier = F.pad((k.mT @ v).cumsum(1)[:, :-1], (0, 0, 0, 0, 1, 0))
    return (torch.tril(q @ k.mT) @ v + q @ earlier).flatten(1, 2)


def retention(Q, K, V, gamma, size=64):
    steps = torch.arange(size, dtype=Q.dtype, device=Q.device)[:, None]
    decays, into, out_of = (
        torch.tril(gamma ** abs(steps - steps.T)),
        gamma ** (steps + 1),
        gamma ** steps.flip(0),
    )
    state, parts = Q.new_zeros(len(Q), K.shape[-1], V.shape[-1]), []
    for q, k, v in zip(Q.split(size, 1), K.split(size, 1), V.split(size, 1), strict=True):
        parts.append((q @ k.mT * decays) @ v + into * (q @ state))
        state = gamma**size * state + (k * out_of).mT @ v
    return torch.cat(parts, 1)


def advantages(delta, gamma, lambda_):
    for reach in (2**level for level in range((delta.shape[-1] - 1).bit_length())):
        ahead = torch.cat([delta[:, reach:], torch.zeros_like(delta[:, :reach])], -1)
        delta = torch.add(delta, ahead, alpha=(gamma * lambda_) ** reach)
    return delta


def gated_sum(A, X):
    gates, (first, *terms) = A.unbind(1), X.unbind(1)
    sums = [first]
    for gate, term in zip(gates[1:], terms, strict=True):
        sums.append(torch.addcmul(term, gate, sums[-1]))
    return torch.stack(sums, 1)


def elman(x, W, U, b):
    h = x.new_zeros(len(x), len(U))
    return torch.stack([h := torch.tanh(torch.addmm(z, h, U.T)) for z in F.linear(x, W, b).unbind(1)], 1)


def lstm(x, *weights):
    """The kernel behind torch.nn.LSTM."""
    W, U, b = (torch.cat(weights[first : first + 4]) for first in (0, 4, 8))
    start = x.new_zeros(1, len(x), U.shape[1])
    packed = [W, U, b, torch.zeros_like(b)]
    return torch.lstm(x, (start, start), packed, True, 1, 0.0, W.requires_grad, False, True)[1][0]


def contrastive(u, v, tau):
    scores = (F.normalize(u) / tau) @ F.normalize(v).T
    return F.cross_entropy(scores, torch.arange(len(u), device=u.device))


def responsibilities(x, w, mu, Sigma):
    root = torch.linalg.cholesky(Sigma)
    white = torch.linalg.solve_triangular(root, x.T - mu[..., None], upper=False)
    offsets = w.log() - root.diagonal(0, 1, 2).log().sum(-1)
    return torch.softmax(offsets - 0.5 * white.square().sum(1).T, -1)


def diagonal_mixture(x, w, mu, s):
    precision = s**-2
    squares = (x * x) @ precision.T - 2 * x @ (mu * precision).T + (mu * mu * precision).sum(-1)
    return torch.logsumexp(w.log() - (math.sqrt(2 * math.pi) * s).log().sum(-1) - squares / 2, -1).sum()
