import math

import torch
import torch.nn.functional as F


def attention(Q: torch.Tensor, K: torch.Tensor, V: torch.Tensor) -> torch.Tensor:
    r"""\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    Q: (..., n, d_k), K: (..., m, d_k), V: (..., m, p) -> (..., n, p)
    """
    _check_attention(Q, K, V)
    return _attention(Q, K, V)


def _check_attention(Q, K, V):
    Q_shape = getattr(Q, "shape", ())
    K_shape = getattr(K, "shape", ())
    V_shape = getattr(V, "shape", ())
    if len(Q_shape) < 2:
        raise ValueError(f"Q has shape {tuple(Q_shape)}, expected (..., n, d_k)")
    if len(K_shape) < 2:
        raise ValueError(f"K has shape {tuple(K_shape)}, expected (..., m, d_k)")
    if len(V_shape) < 2:
        raise ValueError(f"V has shape {tuple(V_shape)}, expected (..., m, p)")
    d_k = Q_shape[-1]
    m = K_shape[-2]
    p = V_shape[-1]
    if K_shape[-2:] != (m, d_k):
        raise ValueError(f"K has shape {tuple(K_shape)}, expected (..., {m}, {d_k}): d_k is from Q")
    if V_shape[-2:] != (m, p):
        raise ValueError(f"V has shape {tuple(V_shape)}, expected (..., {m}, {p}): m is from K")
    _match_batches(Q=Q_shape[:-2], K=K_shape[:-2], V=V_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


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
