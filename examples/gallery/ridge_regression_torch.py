import torch


def ridge_regression(X: torch.Tensor, y: torch.Tensor, lambda_: float) -> torch.Tensor:
    r"""\mathbf{w} = (\mathbf{X}^\top \mathbf{X} + \lambda \mathbf{I})^{-1} \mathbf{X}^\top
    \mathbf{y}

    X: (..., n, m), y: (..., n) -> (..., m)
    """
    _check_ridge_regression(X, y, lambda_)
    m = X.shape[-1]
    like = _tensor(1.0, X, y)

    total = X.mT @ X + lambda_ * torch.eye(m, dtype=like.dtype, device=X.device)  # (..., m, m)
    return _solve(total, (y[..., None, :] @ X)[..., 0, :][..., None])[..., 0]


def _check_ridge_regression(X, y, lambda_):
    X, y, lambda_ = [tuple(getattr(array, "shape", ())) for array in (X, y, lambda_)]
    if len(X) < 2:
        raise ValueError(f"X has shape {X}, expected (..., n, m)")
    n = X[-2]
    if y[-1:] != (n,):
        raise ValueError(f"y has shape {y}, expected (..., {n}): n is from X")
    if lambda_ != ():
        raise ValueError(f"lambda_ has shape {lambda_}, expected (): a scalar")
    _match_batches(X=X[:-2], y=y[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                raise ValueError(
                    f"{name} has batch axes {batch}, which do not broadcast with {other}'s {batches[other]}"
                )


def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    if matrix.ndim == 2:  # One factorisation serves the whole stack.
        columns = torch.moveaxis(right, -2, 0)
        solved = torch.linalg.solve(matrix, columns.reshape(len(matrix), -1))
        return torch.moveaxis(solved.reshape(columns.shape), 0, -2)
    leading = torch.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return torch.linalg.solve(matrix, torch.broadcast_to(right, (*leading, *right.shape[-2:])))


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
