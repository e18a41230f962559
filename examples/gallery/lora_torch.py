import torch


def lora(
    x: torch.Tensor, W_0: torch.Tensor, B: torch.Tensor, A: torch.Tensor, alpha: float
) -> torch.Tensor:
    r"""h = W_0 x + \frac{\alpha}{r} B A x, \quad
    W_0 \in \mathbb{R}^{d \times k}, B \in \mathbb{R}^{d \times r}, A \in \mathbb{R}^{r \times
    k}

    x: (..., k), W_0: (d, k), B: (d, r), A: (r, k) -> (..., d)
    """
    _check_lora(x, W_0, B, A, alpha)
    r = B.shape[1]

    return x @ W_0.T + x @ A.T @ (alpha / r * B).T


def _check_lora(x, W_0, B, A, alpha):
    x, W_0, B, A, alpha = [getattr(array, "shape", ()) for array in (x, W_0, B, A, alpha)]
    if len(W_0) != 2:
        raise ValueError(f"W_0 has shape {tuple(W_0)}, expected (d, k)")
    if len(B) != 2:
        raise ValueError(f"B has shape {tuple(B)}, expected (d, r)")
    d, k = W_0
    r = B[1]
    if not x or x[-1] != k:
        raise ValueError(f"x has shape {tuple(x)}, expected (..., {k}): k is from W_0")
    if B != (d, r):
        raise ValueError(f"B has shape {tuple(B)}, expected ({d}, {r}): d is from W_0")
    if A != (r, k):
        raise ValueError(f"A has shape {tuple(A)}, expected ({r}, {k}): r is from B, k is from W_0")
    if alpha != ():
        raise ValueError(f"alpha has shape {tuple(alpha)}, expected (): a scalar")
