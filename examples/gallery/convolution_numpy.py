import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def convolution(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    r"""Y_{ij} = \sum_a \sum_b W_{ab} X_{i+a, j+b}

    X: (..., n + m - 1, p + q - 1), W: (m, q) -> (..., n, p)
    """
    _check_convolution(X, W)
    m, q = W.shape

    windows = sliding_window_view(X, (m, q), axis=(-2, -1))  # (..., n, p, m, q)
    return np.einsum("mq,...npmq->...np", W, windows, optimize=True)


def _check_convolution(X, W):
    X = getattr(X, "shape", ())
    W = getattr(W, "shape", ())
    if len(X) < 2:
        raise ValueError(f"X has shape {X}, expected (..., n + m - 1, p + q - 1)")
    if len(W) != 2:
        raise ValueError(f"W has shape {W}, expected (m, q)")
    m, q = W
    n = X[-2] + 1 - m
    p = X[-1] + 1 - q
    if X[-2:] != (n + m - 1, p + q - 1):
        raise ValueError(
            f"X has shape {X}, expected (..., {n + m - 1}, {p + q - 1}): "
            "n is from X, m is from W, p is from X, q is from W"
        )
