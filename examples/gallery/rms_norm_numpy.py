import numpy as np


def rms_norm(x: np.ndarray, gamma: np.ndarray, epsilon: float) -> np.ndarray:
    r"""y = \gamma \odot \frac{x}{\sqrt{\frac{1}{d} \sum_{i=1}^d x_i^2 + \epsilon}}

    x: (..., d), gamma: (d,) -> (..., d)
    """
    _check_rms_norm(x, gamma)
    return gamma * x / np.sqrt((x**2).mean(axis=-1, keepdims=True) + epsilon)


def _check_rms_norm(x, gamma):
    x_shape = getattr(x, "shape", ())
    gamma_shape = getattr(gamma, "shape", ())
    if len(gamma_shape) != 1:
        raise ValueError(f"gamma has shape {gamma_shape}, expected (d,)")
    d = gamma_shape[0]
    if not x_shape or x_shape[-1] != d:
        raise ValueError(f"x has shape {x_shape}, expected (..., {d}): d is from gamma")
