import math

import numpy as np


def multi_head_attention(
    X: np.ndarray, W_O: np.ndarray, W_Q: np.ndarray, W_K: np.ndarray, W_V: np.ndarray
) -> np.ndarray:
    r"""\mathrm{MultiHead}(X) = \mathrm{Concat}(\mathrm{head}_1, \ldots, \mathrm{head}_h) W^O \\
    \mathrm{head}_i = \mathrm{Attention}(X W_i^Q, X W_i^K, X W_i^V) \\
    \mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    X: (..., n, m), W_O: (p * h, q), W_Q: (h, m, d_k), W_K: (h, m, d_k), W_V: (h, m, p)
    -> (..., n, q)
    """
    _check_multi_head_attention(X, W_O, W_Q, W_K, W_V)
    h = W_Q.shape[0]
    d_k = W_Q.shape[2]
    p = W_V.shape[2]

    product = X[..., None, :, :] @ W_Q @ (X[..., None, :, :] @ W_K).swapaxes(-1, -2)  # (..., h, n, n)
    head = _softmax(product / math.sqrt(d_k), axis=-1) @ (X[..., None, :, :] @ W_V)  # (..., h, n, p)
    term = np.moveaxis(head, -2, -3)  # (..., n, h, p)
    return _Rows(term.reshape(*term.shape[:-2], h * p)) @ W_O


def _check_multi_head_attention(X, W_O, W_Q, W_K, W_V):
    X_shape = getattr(X, "shape", ())
    W_O_shape = getattr(W_O, "shape", ())
    W_Q_shape = getattr(W_Q, "shape", ())
    W_K_shape = getattr(W_K, "shape", ())
    W_V_shape = getattr(W_V, "shape", ())
    if len(X_shape) < 2:
        raise ValueError(f"X has shape {X_shape}, expected (..., n, m)")
    if len(W_O_shape) != 2:
        raise ValueError(f"W_O has shape {W_O_shape}, expected (p * h, q)")
    if len(W_Q_shape) != 3:
        raise ValueError(f"W_Q has shape {W_Q_shape}, expected (h, m, d_k)")
    if len(W_V_shape) != 3:
        raise ValueError(f"W_V has shape {W_V_shape}, expected (h, m, p)")
    h, m, d_k = W_Q_shape
    q = W_O_shape[1]
    p = W_V_shape[2]
    n = X_shape[-2]
    if X_shape[-2:] != (n, m):
        raise ValueError(f"X has shape {X_shape}, expected (..., {n}, {m}): m is from W_Q")
    if W_O_shape != (p * h, q):
        raise ValueError(
            f"W_O has shape {W_O_shape}, expected ({p * h}, {q}): p is from W_V, h is from W_Q"
        )
    if W_K_shape != (h, m, d_k):
        raise ValueError(
            f"W_K has shape {W_K_shape}, expected ({h}, {m}, {d_k}): "
            "h is from W_Q, m is from W_Q, d_k is from W_Q"
        )
    if W_V_shape != (h, m, p):
        raise ValueError(
            f"W_V has shape {W_V_shape}, expected ({h}, {m}, {p}): h is from W_Q, m is from W_Q"
        )


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])


def _softmax(x, axis):
    weights = np.subtract(x, x.max(axis, keepdims=True), dtype=np.result_type(x, 1.0))
    np.exp(weights, out=weights)
    weights /= weights.sum(axis, keepdims=True)
    return weights
