import math

import numpy as np


def graph_convolution(A: np.ndarray, X: np.ndarray, W: np.ndarray) -> np.ndarray:
    r"""\tilde{A} = A + I, \quad d_i = \sum_j \tilde{A}_{ij}, \quad
    S_{ij} = \frac{\tilde{A}_{ij}}{\sqrt{d_i d_j}} \\
    Z = \mathrm{ReLU}(S X W)

    A: (..., n, n), X: (..., n, m), W: (m, p) -> (..., n, p)
    """
    _check_graph_convolution(A, X, W)
    m, p = W.shape
    n = A.shape[-2]
    dtype = np.result_type(A, X, W, 1.0)

    A_tilde = A + np.eye(n, dtype=dtype)  # (..., n, n)
    d = A_tilde.sum(axis=-1)  # (..., n)
    S = A_tilde / np.sqrt(d[..., None] * d[..., None, :])  # (..., n, n)
    return np.maximum(S @ (_Rows(X) @ W) if p < m else _Rows(S @ X) @ W, 0)


def _check_graph_convolution(A, X, W):
    A_shape = getattr(A, "shape", ())
    X_shape = getattr(X, "shape", ())
    W_shape = getattr(W, "shape", ())
    if len(A_shape) < 2:
        raise ValueError(f"A has shape {A_shape}, expected (..., n, n)")
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {W_shape}, expected (m, p)")
    m = W_shape[0]
    n = A_shape[-2]
    if A_shape[-2:] != (n, n):
        raise ValueError(f"A has shape {A_shape}, expected (..., {n}, {n}): n is from A")
    if X_shape[-2:] != (n, m):
        raise ValueError(
            f"X has shape {X_shape}, expected (..., {n}, {m}): n is from A, m is from W"
        )
    _match_batches(A=A_shape[:-2], X=X_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])
