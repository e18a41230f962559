import torch
import torch.nn.functional as F


def swiglu(
    x: torch.Tensor, W_3: torch.Tensor, W_1: torch.Tensor, W_2: torch.Tensor
) -> torch.Tensor:
    r"""\mathrm{SwiGLU}(x) = W_3 (\mathrm{SiLU}(W_1 x) \odot (W_2 x))

    x: (..., n), W_3: (m, p), W_1: (p, n), W_2: (p, n) -> (..., m)
    """
    _check_swiglu(x, W_3, W_1, W_2)
    return (F.silu(x @ W_1.T) * (x @ W_2.T)) @ W_3.T


def _check_swiglu(x, W_3, W_1, W_2):
    x_shape = getattr(x, "shape", ())
    W_3_shape = getattr(W_3, "shape", ())
    W_1_shape = getattr(W_1, "shape", ())
    W_2_shape = getattr(W_2, "shape", ())
    if len(W_3_shape) != 2:
        raise ValueError(f"W_3 has shape {tuple(W_3_shape)}, expected (m, p)")
    if len(W_1_shape) != 2:
        raise ValueError(f"W_1 has shape {tuple(W_1_shape)}, expected (p, n)")
    p = W_3_shape[1]
    n = W_1_shape[1]
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., {n}): n is from W_1")
    if W_1_shape != (p, n):
        raise ValueError(f"W_1 has shape {tuple(W_1_shape)}, expected ({p}, {n}): p is from W_3")
    if W_2_shape != (p, n):
        raise ValueError(
            f"W_2 has shape {tuple(W_2_shape)}, expected ({p}, {n}): p is from W_3, n is from W_1"
        )
