import math
from typing import NamedTuple

import numpy as np


class Result(NamedTuple):
    x_prime: np.ndarray
    P_prime: np.ndarray


def kalman_update(
    P: np.ndarray, R: np.ndarray, x: np.ndarray, z: np.ndarray, H: np.ndarray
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
    dtype = np.result_type(P, R, x, z, H, 1.0)

    S = _Rows(H @ P) @ H.T + R  # (..., m, m)
    K = _solve(S.swapaxes(-1, -2), H @ P.swapaxes(-1, -2)).swapaxes(-1, -2)  # (..., n, m)
    x_prime = x + _matvec(K, z - _Rows(x) @ H.T)  # (..., n)
    P_prime = (np.eye(n, dtype=dtype) - _Rows(K) @ H) @ P  # (..., n, n)
    return Result(x_prime, P_prime)


def _check_kalman_update(P, R, x, z, H):
    P_shape = getattr(P, "shape", ())
    R_shape = getattr(R, "shape", ())
    x_shape = getattr(x, "shape", ())
    z_shape = getattr(z, "shape", ())
    H_shape = getattr(H, "shape", ())
    if len(H_shape) != 2:
        raise ValueError(f"H has shape {H_shape}, expected (m, n)")
    m, n = H_shape
    if P_shape[-2:] != (n, n):
        raise ValueError(f"P has shape {P_shape}, expected (..., {n}, {n}): n is from H")
    if R_shape[-2:] != (m, m):
        raise ValueError(f"R has shape {R_shape}, expected (..., {m}, {m}): m is from H")
    if not x_shape or x_shape[-1] != n:
        raise ValueError(f"x has shape {x_shape}, expected (..., {n}): n is from H")
    if not z_shape or z_shape[-1] != m:
        raise ValueError(f"z has shape {z_shape}, expected (..., {m}): m is from H")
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
        solved = np.linalg.solve(matrix, columns.reshape(len(matrix), math.prod(columns.shape[1:])))
        return solved.reshape(columns.shape).swapaxes(0, -2)
    leading = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return np.linalg.solve(matrix, np.broadcast_to(right, (*leading, *right.shape[-2:])))


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])
