import math

import torch


def ridge_regression(X: torch.Tensor, y: torch.Tensor, lambda_: float) -> torch.Tensor:
    r"""\mathbf{w} = (\mathbf{X}^\top \mathbf{X} + \lambda \mathbf{I})^{-1} \mathbf{X}^\top
    \mathbf{y}

    X: (..., n, m), y: (..., n) -> (..., m)
    """
    _check_ridge_regression(X, y, lambda_)
    m = X.shape[-1]
    like = _tensor(1.0, X, y)

    term = torch.eye(m, dtype=like.dtype, device=X.device)  # (m, m)
    return _solve(X.mT @ X + lambda_ * term, _vecmat(y, X)[..., None])[..., 0]


def _check_ridge_regression(X, y, lambda_):
    X_shape = getattr(X, "shape", ())
    y_shape = getattr(y, "shape", ())
    lambda__shape = getattr(lambda_, "shape", ())
    if len(X_shape) < 2:
        raise ValueError(f"X has shape {tuple(X_shape)}, expected (..., n, m)")
    n = X_shape[-2]
    if not y_shape or y_shape[-1] != n:
        raise ValueError(f"y has shape {tuple(y_shape)}, expected (..., {n}): n is from X")
    if lambda__shape != ():
        raise ValueError(f"lambda_ has shape {tuple(lambda__shape)}, expected (): a scalar")
    _match_batches(X=X_shape[:-2], y=y_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _vecmat(x, A):
    """`x @ A` for stacks of vectors and of matrices, whose leading axes broadcast."""
    return x @ A if A.ndim == 2 else (x[..., None, :] @ A)[..., 0, :]


def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    if matrix.ndim == 2:  # One factorisation serves the whole stack.
        columns = right.swapaxes(0, -2)
        solved = torch.linalg.solve(matrix, columns.reshape(len(matrix), math.prod(columns.shape[1:])))
        return solved.reshape(columns.shape).swapaxes(0, -2)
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
