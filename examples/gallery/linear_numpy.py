import numpy as np


def linear(x: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    r"""y = W x + b, \quad W \in \mathbb{R}^{m \times n}

    x: (..., n), W: (m, n), b: (m,) -> (..., m)
    """
    _check_linear(x, W, b)
    m, n = W.shape

    product = (x.reshape(-1, n) @ W.T).reshape(*x.shape[:-1], m)  # (..., m)
    return np.add(product, b, out=product if product.dtype == b.dtype else None)


def _check_linear(x, W, b):
    x_shape = getattr(x, "shape", ())
    W_shape = getattr(W, "shape", ())
    b_shape = getattr(b, "shape", ())
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {W_shape}, expected (m, n)")
    m, n = W_shape
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {x_shape}, expected (..., {n}): n is from W")
    if b_shape != (m,):
        raise ValueError(f"b has shape {b_shape}, expected ({m},): m is from W")
