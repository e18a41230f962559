import numpy as np


def layer_norm(x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, epsilon: float) -> np.ndarray:
    r"""\mathrm{LN}(x) = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta \\
    \mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2

    x: (..., d), gamma: (d,), beta: (d,) -> (..., d)
    """
    _check_layer_norm(x, gamma, beta)

    mu = x.mean(axis=-1, keepdims=True)  # (..., 1)
    x_minus_mu = x - mu  # (..., d)
    sigma_sq = (x_minus_mu**2).mean(axis=-1, keepdims=True)  # (..., 1)
    return gamma * x_minus_mu / np.sqrt(sigma_sq + epsilon) + beta


def _check_layer_norm(x, gamma, beta):
    x = getattr(x, "shape", ())
    gamma = getattr(gamma, "shape", ())
    beta = getattr(beta, "shape", ())
    if len(gamma) != 1:
        raise ValueError(f"gamma has shape {gamma}, expected (d,)")
    d = gamma[0]
    if not x or x[-1] != d:
        raise ValueError(f"x has shape {x}, expected (..., {d}): d is from gamma")
    if beta != (d,):
        raise ValueError(f"beta has shape {beta}, expected ({d},): d is from gamma")
