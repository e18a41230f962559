import math

import numpy as np
import scipy.special


def swiglu(x: np.ndarray, W_3: np.ndarray, W_1: np.ndarray, W_2: np.ndarray) -> np.ndarray:
    r"""\mathrm{SwiGLU}(x) = W_3 (\mathrm{SiLU}(W_1 x) \odot (W_2 x))

    x: (..., n), W_3: (m, p), W_1: (p, n), W_2: (p, n) -> (..., m)
    """
    _check_swiglu(x, W_3, W_1, W_2)
    term = _Rows(x) @ W_1.T  # (..., p)
    return _Rows(term * scipy.special.expit(term) * (_Rows(x) @ W_2.T)) @ W_3.T


def _check_swiglu(x, W_3, W_1, W_2):
    x_shape = getattr(x, "shape", ())
    W_3_shape = getattr(W_3, "shape", ())
    W_1_shape = getattr(W_1, "shape", ())
    W_2_shape = getattr(W_2, "shape", ())
    if len(W_3_shape) != 2:
        raise ValueError(f"W_3 has shape {W_3_shape}, expected (m, p)")
    if len(W_1_shape) != 2:
        raise ValueError(f"W_1 has shape {W_1_shape}, expected (p, n)")
    p = W_3_shape[1]
    n = W_1_shape[1]
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {x_shape}, expected (..., {n}): n is from W_1")
    if W_1_shape != (p, n):
        raise ValueError(f"W_1 has shape {W_1_shape}, expected ({p}, {n}): p is from W_3")
    if W_2_shape != (p, n):
        raise ValueError(
            f"W_2 has shape {W_2_shape}, expected ({p}, {n}): p is from W_3, n is from W_1"
        )


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])
