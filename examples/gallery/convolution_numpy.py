import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def convolution(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    r"""Y_{ij} = \sum_a \sum_b W_{ab} X_{i+a, j+b}

    X: (..., n, m), W: (p, q) -> (..., n + 1 - p, m + 1 - q)
    """
    _check_convolution(X, W)
    p, q = W.shape

    windows = sliding_window_view(X, (p, q), axis=(-2, -1))  # (..., n + 1 - p, m + 1 - q, p, q)
    return np.einsum("pq,...nmpq->...nm", W, windows, optimize=True)


def _check_convolution(X, W):
    X_shape = getattr(X, "shape", ())
    W_shape = getattr(W, "shape", ())
    if len(X_shape) < 2:
        raise ValueError(f"X has shape {X_shape}, expected (..., n, m)")
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {W_shape}, expected (p, q)")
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
