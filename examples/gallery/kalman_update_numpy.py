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
    P, R, x, z, H = _floats(P, R, x, z, H)
    _check("P: (..., n, n); R: (..., m, m); x: (..., n); z: (..., m); H: (m, n)", P, R, x, z, H)
    n = H.shape[1]
    dtype = np.result_type(P, R, x, z, H)

    S = H @ P @ H.T + R  # (..., m, m)
    K = _solve(S.swapaxes(-1, -2), H @ P.swapaxes(-1, -2)).swapaxes(-1, -2)  # (..., n, m)
    x_prime = x + _matvec(K, z - x @ H.T)  # (..., n)
    P_prime = (np.eye(n, dtype=dtype) - K @ H) @ P  # (..., n, n)
    return Result(x_prime, P_prime)


def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    extra = right.ndim - matrix.ndim
    if extra > 0:  # Axes that the matrix lacks become columns, which one factorisation serves.
        front, back = tuple(range(extra)), tuple(range(-extra, 0))
        columns = np.moveaxis(right, front, back)
        tail = columns.shape[-extra - 1 :]
        solved = _solve(matrix, columns.reshape(*columns.shape[: -extra - 1], math.prod(tail)))
        return np.moveaxis(solved.reshape(*solved.shape[:-1], *tail), back, front)
    leading = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return np.linalg.solve(matrix, np.broadcast_to(right, (*leading, *right.shape[-2:])))


def _matvec(A, x):
    """`A @ x` for stacks of matrices and of vectors, whose leading axes broadcast."""
    return x @ A.T if A.ndim == 2 else (A @ x[..., None])[..., 0]


_passed = set()  # the calls of _check that need no second look


def _check(shapes, /, *arrays, derived=(), required=(), **sizes):
    """Raise ValueError unless the arrays have these shapes. `...` is any axes that broadcast."""
    found = ()
    for array in arrays:
        found += (getattr(array, "shape", ()),)
    rules = (*sizes.values(), *derived, *required) if sizes or derived or required else ()
    try:
        call = hash((shapes, found, rules))
    except TypeError:  # a size is symbolic
        call = None
    if call and call in _passed:
        return
    entries = []
    for entry, shape in zip(shapes.split("; ") if shapes else (), found, strict=True):
        name, text = entry.split(": ")
        axes = [size for size in text[1:-1].rstrip(",").split(", ") if size not in ("", "...")]
        batch = max(len(shape) - len(axes), 0) if "..." in text else 0
        entries.append((name, text, axes, tuple(shape[:batch]), tuple(shape[batch:])))
    origins = {size: [f"{size} is an argument"] for size in sizes}
    for name, text, axes, batch, own in sorted(entries, key=lambda entry: "..." in entry[1]):
        for axis, size in enumerate(axes):
            if size not in sizes and not size.isdigit():
                if len(own) != len(axes):
                    raise ValueError(f"{name} has shape {batch + own}, expected {text}")
                sizes[size], origins[size] = own[axis], [f"{size} is from {name}"]
    for label, rule in dict(derived).items():
        size, parts = label.partition(" = ")[0].partition(" is ")[0], rule.__code__.co_varnames
        sizes[size] = rule(*[sizes[part] for part in parts])
        origins[size] = [label] if size != label else [origins[part][0] for part in parts]
    for message, rule in dict(required).items():
        if not rule(*[sizes[part] for part in rule.__code__.co_varnames]):
            values = ", ".join(f"{part} = {sizes[part]}" for part in rule.__code__.co_varnames)
            raise ValueError(f"{message} ({values})" if values else message)
    for name, text, axes, batch, own in entries:
        wanted = tuple([int(size) if size.isdigit() else sizes[size] for size in axes])
        if own != wanted:
            shown = str((..., *wanted) if "..." in text else wanted).replace("Ellipsis", "...")
            mine = [[f"{size} is from {name}"] for size in axes if axes.count(size) == 1]
            notes = {n: 0 for s in axes if origins.get(s) not in mine for n in origins.get(s, ())}
            reason = ", ".join(notes) or ("as declared" if axes else "a scalar")
            raise ValueError(f"{name} has shape {batch + own}, expected {shown}: {reason}")
    owners = {}
    for name, _, _, batch, _ in entries:
        for axis in [axis for axis in range(-len(batch), 0) if batch[axis] != 1]:
            other, theirs = owners.setdefault(axis, (name, batch))
            if batch[axis] != theirs[axis]:
                raise ValueError(f"{name} has batch axes {batch}, which clash with {other}'s {theirs}")
    if call and len(_passed) < 10_000:
        _passed.add(call)


def _floats(*values):
    """The values, with lists made arrays, and arrays of integers or booleans made floats."""
    for value in values:
        if type(value) is not float and (type(value) is not np.ndarray or value.dtype.kind != "f"):
            values = [np.asarray(v) if isinstance(v, (list, tuple, bool, np.matrix)) else v for v in values]
            kinds = [getattr(getattr(v, "dtype", None), "kind", "O") for v in values]
            dtypes = [v.real.dtype for v, kind in zip(values, kinds, strict=True) if kind in "biufc"]
            dtype = np.result_type(*dtypes) if "f" in kinds or "c" in kinds else float
            values = [v.astype(dtype) if k in "biu" else v for v, k in zip(values, kinds, strict=True)]
            break
    return values if len(values) > 1 else values[0]
