import math

import torch
import torch.nn.functional as F


def convolution(X: torch.Tensor, W: torch.Tensor) -> torch.Tensor:
    r"""Y_{ij} = \sum_a \sum_b W_{ab} X_{i+a, j+b}

    X: (..., n + m - 1, p + q - 1), W: (m, q) -> (..., n, p)
    """
    _check_convolution(X, W)
    return _any_batch(3, F.conv2d, X[..., None, :, :], W[None, None])[..., 0, :, :]


def _check_convolution(X, W):
    X = getattr(X, "shape", ())
    W = getattr(W, "shape", ())
    if len(X) < 2:
        raise ValueError(f"X has shape {tuple(X)}, expected (..., n + m - 1, p + q - 1)")
    if len(W) != 2:
        raise ValueError(f"W has shape {tuple(W)}, expected (m, q)")
    m, q = W
    n = X[-2] + 1 - m
    p = X[-1] + 1 - q
    if X[-2:] != (n + m - 1, p + q - 1):
        raise ValueError(
            f"X has shape {tuple(X)}, expected (..., {n + m - 1}, {p + q - 1}): "
            "n is from X, m is from W, p is from X, q is from W"
        )


def _any_batch(rank, operation, x, *arguments, **options):
    """Apply an operation that wants exactly one batch axis before the last `rank` axes."""
    leading = x.shape[:-rank]
    result = operation(x.reshape(math.prod(leading), *x.shape[-rank:]), *arguments, **options)
    return result.reshape(*leading, *result.shape[1:])
