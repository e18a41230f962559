import math

import torch
import torch.nn.functional as F


def multi_head_attention(
    X: torch.Tensor, W_O: torch.Tensor, W_Q: torch.Tensor, W_K: torch.Tensor, W_V: torch.Tensor
) -> torch.Tensor:
    r"""\mathrm{MultiHead}(X) = \mathrm{Concat}(\mathrm{head}_1, \ldots, \mathrm{head}_h) W^O \\
    \mathrm{head}_i = \mathrm{Attention}(X W_i^Q, X W_i^K, X W_i^V) \\
    \mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    X: (..., n, m), W_O: (p * h, q), W_Q: (h, m, d_k), W_K: (h, m, d_k), W_V: (h, m, p)
    -> (..., n, q)
    """
    _check_multi_head_attention(X, W_O, W_Q, W_K, W_V)

    query = torch.einsum("...nm,hmd->...hnd", X, W_Q)  # (..., h, n, d_k)
    key = torch.einsum("...nm,hmd->...hnd", X, W_K)  # (..., h, n, d_k)
    value = torch.einsum("...nm,hmp->...hnp", X, W_V)  # (..., h, n, p)
    head = _attention(query, key, value)  # (..., h, n, p)
    return head.movedim(-2, -3).flatten(-2) @ W_O


def _check_multi_head_attention(X, W_O, W_Q, W_K, W_V):
    X_shape = getattr(X, "shape", ())
    W_O_shape = getattr(W_O, "shape", ())
    W_Q_shape = getattr(W_Q, "shape", ())
    W_K_shape = getattr(W_K, "shape", ())
    W_V_shape = getattr(W_V, "shape", ())
    if len(X_shape) < 2:
        raise ValueError(f"X has shape {tuple(X_shape)}, expected (..., n, m)")
    if len(W_O_shape) != 2:
        raise ValueError(f"W_O has shape {tuple(W_O_shape)}, expected (p * h, q)")
    if len(W_Q_shape) != 3:
        raise ValueError(f"W_Q has shape {tuple(W_Q_shape)}, expected (h, m, d_k)")
    if len(W_V_shape) != 3:
        raise ValueError(f"W_V has shape {tuple(W_V_shape)}, expected (h, m, p)")
    h, m, d_k = W_Q_shape
    q = W_O_shape[1]
    p = W_V_shape[2]
    n = X_shape[-2]
    if X_shape[-2:] != (n, m):
        raise ValueError(f"X has shape {tuple(X_shape)}, expected (..., {n}, {m}): m is from W_Q")
    if W_O_shape != (p * h, q):
        raise ValueError(
            f"W_O has shape {tuple(W_O_shape)}, expected ({p * h}, {q}): "
            "p is from W_V, h is from W_Q"
        )
    if W_K_shape != (h, m, d_k):
        raise ValueError(
            f"W_K has shape {tuple(W_K_shape)}, expected ({h}, {m}, {d_k}): "
            "h is from W_Q, m is from W_Q, d_k is from W_Q"
        )
    if W_V_shape != (h, m, p):
        raise ValueError(
            f"W_V has shape {tuple(W_V_shape)}, expected ({h}, {m}, {p}): "
            "h is from W_Q, m is from W_Q"
        )


def _attention(query, key, value, mask=None, **options):
    """Scaled dot-product attention. The fused kernel wants four axes, the first two alike throughout."""
    parts = [query, key, value] if mask is None or mask.ndim <= 2 else [query, key, value, mask]
    leading = torch.broadcast_shapes(*[part.shape[:-2] for part in parts])
    pair = (math.prod(leading[:-1]), math.prod(leading[-1:]))
    parts = [part.expand(*leading, -1, -1).reshape(*pair, *part.shape[-2:]) for part in parts]
    mask = parts[3] if len(parts) == 4 else mask
    if mask is not None and mask.dtype != torch.bool:
        mask = mask.to(query.dtype)
    result = F.scaled_dot_product_attention(*parts[:3], attn_mask=mask, **options)
    return result.reshape(*leading, *result.shape[-2:])
