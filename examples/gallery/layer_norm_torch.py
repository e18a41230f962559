import torch
import torch.nn.functional as F


def layer_norm(
    x: torch.Tensor, gamma: torch.Tensor, beta: torch.Tensor, epsilon: float
) -> torch.Tensor:
    r"""\mathrm{LN}(x) = \gamma \odot \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta \\
    \mu = \frac{1}{d} \sum_{i=1}^d x_i, \quad \sigma^2 = \frac{1}{d} \sum_{i=1}^d (x_i - \mu)^2

    x: (..., d), gamma: (d,), beta: (d,) -> (..., d)
    """
    _check_layer_norm(x, gamma, beta)
    return F.layer_norm(x, gamma.shape, gamma, beta, eps=epsilon)


def _check_layer_norm(x, gamma, beta):
    x_shape = getattr(x, "shape", ())
    gamma_shape = getattr(gamma, "shape", ())
    beta_shape = getattr(beta, "shape", ())
    if len(gamma_shape) != 1:
        raise ValueError(f"gamma has shape {tuple(gamma_shape)}, expected (d,)")
    d = gamma_shape[0]
    if not x_shape or x_shape[-1] != d:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., {d}): d is from gamma")
    if beta_shape != (d,):
        raise ValueError(f"beta has shape {tuple(beta_shape)}, expected ({d},): d is from gamma")
