import torch
import torch.nn.functional as F


def linear(x: torch.Tensor, W: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    r"""y = W x + b, \quad W \in \mathbb{R}^{m \times n}

    x: (..., n), W: (m, n), b: (m,) -> (..., m)
    """
    _check_linear(x, W, b)
    return F.linear(x, W, b)


def _check_linear(x, W, b):
    x_shape = getattr(x, "shape", ())
    W_shape = getattr(W, "shape", ())
    b_shape = getattr(b, "shape", ())
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {tuple(W_shape)}, expected (m, n)")
    m, n = W_shape
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., {n}): n is from W")
    if b_shape != (m,):
        raise ValueError(f"b has shape {tuple(b_shape)}, expected ({m},): m is from W")
