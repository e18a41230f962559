import math

import torch
import torch.nn.functional as F


def convolution(X: torch.Tensor, W: torch.Tensor) -> torch.Tensor:
    r"""Y_{ij} = \sum_a \sum_b W_{ab} X_{i+a, j+b}

    X: (..., n, m), W: (p, q) -> (..., n + 1 - p, m + 1 - q)
    """
    _check_convolution(X, W)
    return _any_batch(3, F.conv2d, X[..., None, :, :], W[None, None])[..., 0, :, :]


def _check_convolution(X, W):
    X_shape = getattr(X, "shape", ())
    W_shape = getattr(W, "shape", ())
    if len(X_shape) < 2:
        raise ValueError(f"X has shape {tuple(X_shape)}, expected (..., n, m)")
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {tuple(W_shape)}, expected (p, q)")
    p, q = W_shape
    n, m = X_shape[-2:]
    if n + 1 - p < 1:
        raise ValueError(
            f"an array is too short for its shifts: need 1 <= n + 1 - p (n = {n}, p = {p})"
        )
    if m + 1 - q < 1:
        raise ValueError(
            f"an array is too short for its shifts: need 1 <= m + 1 - q (m = {m}, q = {q})"
        )


def _any_batch(rank, operation, x, *arguments, **options):
    """Apply an operation that wants exactly one batch axis before the last `rank` axes."""
    leading = x.shape[:-rank]
    result = operation(x.reshape(math.prod(leading), *x.shape[-rank:]), *arguments, **options)
    return result.reshape(*leading, *result.shape[1:])
