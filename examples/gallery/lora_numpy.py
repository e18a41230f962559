import math

import numpy as np


def lora(x: np.ndarray, W_0: np.ndarray, B: np.ndarray, A: np.ndarray, alpha: float) -> np.ndarray:
    r"""h = W_0 x + \frac{\alpha}{r} B A x, \quad
    W_0 \in \mathbb{R}^{d \times k}, B \in \mathbb{R}^{d \times r}, A \in \mathbb{R}^{r \times
    k}

    x: (..., k), W_0: (d, k), B: (d, r), A: (r, k) -> (..., d)
    """
    _check_lora(x, W_0, B, A, alpha)
    r = B.shape[1]

    return _Rows(x) @ W_0.T + _Rows(_Rows(x) @ A.T) @ (alpha / r * B).T


def _check_lora(x, W_0, B, A, alpha):
    x_shape = getattr(x, "shape", ())
    W_0_shape = getattr(W_0, "shape", ())
    B_shape = getattr(B, "shape", ())
    A_shape = getattr(A, "shape", ())
    alpha_shape = getattr(alpha, "shape", ())
    if len(W_0_shape) != 2:
        raise ValueError(f"W_0 has shape {W_0_shape}, expected (d, k)")
    if len(B_shape) != 2:
        raise ValueError(f"B has shape {B_shape}, expected (d, r)")
    d, k = W_0_shape
    r = B_shape[1]
    if not x_shape or x_shape[-1] != k:
        raise ValueError(f"x has shape {x_shape}, expected (..., {k}): k is from W_0")
    if B_shape != (d, r):
        raise ValueError(f"B has shape {B_shape}, expected ({d}, {r}): d is from W_0")
    if A_shape != (r, k):
        raise ValueError(f"A has shape {A_shape}, expected ({r}, {k}): r is from B, k is from W_0")
    if alpha_shape != ():
        raise ValueError(f"alpha has shape {alpha_shape}, expected (): a scalar")


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])
