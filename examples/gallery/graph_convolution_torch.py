import torch


def graph_convolution(A: torch.Tensor, X: torch.Tensor, W: torch.Tensor) -> torch.Tensor:
    r"""\tilde{A} = A + I, \quad d_i = \sum_j \tilde{A}_{ij}, \quad
    S_{ij} = \frac{\tilde{A}_{ij}}{\sqrt{d_i d_j}} \\
    Z = \mathrm{ReLU}(S X W)

    A: (..., n, n), X: (..., n, m), W: (m, p) -> (..., n, p)
    """
    _check_graph_convolution(A, X, W)
    m, p = W.shape
    n = A.shape[-2]
    like = _tensor(1.0, A, X, W)

    A_tilde = A + torch.eye(n, dtype=like.dtype, device=A.device)  # (..., n, n)
    d = A_tilde.sum(dim=-1)  # (..., n)
    S = A_tilde / torch.sqrt(d[..., None] * d[..., None, :])  # (..., n, n)
    return torch.relu(S @ (X @ W) if p < m else S @ X @ W)


def _check_graph_convolution(A, X, W):
    A_shape = getattr(A, "shape", ())
    X_shape = getattr(X, "shape", ())
    W_shape = getattr(W, "shape", ())
    if len(A_shape) < 2:
        raise ValueError(f"A has shape {tuple(A_shape)}, expected (..., n, n)")
    if len(W_shape) != 2:
        raise ValueError(f"W has shape {tuple(W_shape)}, expected (m, p)")
    m = W_shape[0]
    n = A_shape[-2]
    if A_shape[-2:] != (n, n):
        raise ValueError(f"A has shape {tuple(A_shape)}, expected (..., {n}, {n}): n is from A")
    if X_shape[-2:] != (n, m):
        raise ValueError(
            f"X has shape {tuple(X_shape)}, expected (..., {n}, {m}): n is from A, m is from W"
        )
    _match_batches(A=A_shape[:-2], X=X_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
