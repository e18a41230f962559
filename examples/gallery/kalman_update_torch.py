import math
from typing import NamedTuple

import torch


class Result(NamedTuple):
    x_prime: torch.Tensor
    P_prime: torch.Tensor


def kalman_update(
    P: torch.Tensor, R: torch.Tensor, x: torch.Tensor, z: torch.Tensor, H: torch.Tensor
) -> Result:
    r"""S = H P H^\top + R \\
    K = P H^\top S^{-1} \\
    x' = x + K (z - H x) \\
    P' = (I - K H) P

    P: (..., n, n), R: (..., m, m), x: (..., n), z: (..., m), H: (m, n)
    -> x_prime: (..., n), P_prime: (..., n, n)
    """
    _check_kalman_update(P, R, x, z, H)
    n = H.shape[1]
    like = _tensor(1.0, P, R, x, z, H)

    S = H @ P @ H.T + R  # (..., m, m)
    K = _solve(S.mT, H @ P.mT).mT  # (..., n, m)
    x_prime = x + _matvec(K, z - x @ H.T)  # (..., n)
    P_prime = (torch.eye(n, dtype=like.dtype, device=P.device) - K @ H) @ P  # (..., n, n)
    return Result(x_prime, P_prime)


def _check_kalman_update(P, R, x, z, H):
    P_shape = getattr(P, "shape", ())
    R_shape = getattr(R, "shape", ())
    x_shape = getattr(x, "shape", ())
    z_shape = getattr(z, "shape", ())
    H_shape = getattr(H, "shape", ())
    if len(H_shape) != 2:
        raise ValueError(f"H has shape {tuple(H_shape)}, expected (m, n)")
    m, n = H_shape
    if P_shape[-2:] != (n, n):
        raise ValueError(f"P has shape {tuple(P_shape)}, expected (..., {n}, {n}): n is from H")
    if R_shape[-2:] != (m, m):
        raise ValueError(f"R has shape {tuple(R_shape)}, expected (..., {m}, {m}): m is from H")
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., {n}): n is from H")
    if not z_shape or z_shape[-1] != m:
        raise ValueError(f"z has shape {tuple(z_shape)}, expected (..., {m}): m is from H")
    _match_batches(P=P_shape[:-2], R=R_shape[:-2], x=x_shape[:-1], z=z_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _matvec(A, x):
    """`A @ x` for stacks of matrices and of vectors, whose leading axes broadcast."""
    return x @ A.T if A.ndim == 2 else (A @ x[..., None])[..., 0]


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
