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
    x_shape = getattr(x, "shape", ())
    gamma_shape = getattr(gamma, "shape", ())
    beta_shape = getattr(beta, "shape", ())
    if len(gamma_shape) != 1:
        raise ValueError(f"gamma has shape {gamma_shape}, expected (d,)")
    d = gamma_shape[0]
    if not x_shape or x_shape[-1] != d:
        raise ValueError(f"x has shape {x_shape}, expected (..., {d}): d is from gamma")
    if beta_shape != (d,):
        raise ValueError(f"beta has shape {beta_shape}, expected ({d},): d is from gamma")
