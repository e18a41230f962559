import torch
import torch.nn.functional as F


def linear(x: torch.Tensor, W: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    r"""y = W x + b, \quad W \in \mathbb{R}^{m \times n}

    x: (..., n), W: (m, n), b: (m,) -> (..., m)
    """
    _check_linear(x, W, b)
    return F.linear(x, W, b)


def _check_linear(x, W, b):
    x = getattr(x, "shape", ())
    W = getattr(W, "shape", ())
    b = getattr(b, "shape", ())
    if len(W) != 2:
        raise ValueError(f"W has shape {tuple(W)}, expected (m, n)")
    m, n = W
    if not x or x[-1] != n:
        raise ValueError(f"x has shape {tuple(x)}, expected (..., {n}): n is from W")
    if b != (m,):
        raise ValueError(f"b has shape {tuple(b)}, expected ({m},): m is from W")
