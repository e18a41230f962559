import math

import numpy as np


def attention(Q: np.ndarray, K: np.ndarray, V: np.ndarray) -> np.ndarray:
    r"""\mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    Q: (..., n, d_k), K: (..., m, d_k), V: (..., m, p) -> (..., n, p)
    """
    _check_attention(Q, K, V)
    d_k = Q.shape[-1]

    return _softmax(Q @ K.swapaxes(-1, -2) / math.sqrt(d_k), axis=-1) @ V


def _check_attention(Q, K, V):
    Q_shape = getattr(Q, "shape", ())
    K_shape = getattr(K, "shape", ())
    V_shape = getattr(V, "shape", ())
    if len(Q_shape) < 2:
        raise ValueError(f"Q has shape {Q_shape}, expected (..., n, d_k)")
    if len(K_shape) < 2:
        raise ValueError(f"K has shape {K_shape}, expected (..., m, d_k)")
    if len(V_shape) < 2:
        raise ValueError(f"V has shape {V_shape}, expected (..., m, p)")
    d_k = Q_shape[-1]
    m = K_shape[-2]
    p = V_shape[-1]
    if K_shape[-2:] != (m, d_k):
        raise ValueError(f"K has shape {K_shape}, expected (..., {m}, {d_k}): d_k is from Q")
    if V_shape[-2:] != (m, p):
        raise ValueError(f"V has shape {V_shape}, expected (..., {m}, {p}): m is from K")
    _match_batches(Q=Q_shape[:-2], K=K_shape[:-2], V=V_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _softmax(x, axis):
    weights = np.subtract(x, x.max(axis, keepdims=True), dtype=np.result_type(x, 1.0))
    np.exp(weights, out=weights)
    weights /= weights.sum(axis, keepdims=True)
    return weights
