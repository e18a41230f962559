"""Each kernel on its core axes alone, written from its definition, for the interpreter."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import scipy.linalg
import scipy.special
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def _softmax(x: Array) -> Any:
    return np.exp(_log_softmax(x))


def _log_softmax(x: Array) -> Any:
    return x - scipy.special.logsumexp(x) if x.size else x


def _layer_norm(x: Array, epsilon: Array, weight: Any = 1, bias: Any = 0) -> Any:
    return (x - x.mean()) / np.sqrt(x.var() + epsilon) * weight + bias


def _vector_norm(x: Array, order: Array) -> Any:
    if order == 0:
        return np.count_nonzero(x)
    return np.abs(x).max(initial=0) if order == np.inf else (np.abs(x) ** order).sum() ** (1 / order)


def _symmetric_power(matrix: Array, power: Array) -> Any:
    values, vectors = np.linalg.eigh(matrix)
    return vectors @ np.diag(values**power) @ vectors.T


def _attention(queries: Array, keys: Array, values: Array, scale: Array, mask: Array | None = None) -> Any:
    scores = queries @ keys.T * scale
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    return np.reshape([_softmax(row) for row in scores], scores.shape) @ values


def _causal_attention(queries: Array, keys: Array, values: Array, scale: Array) -> Any:
    return _attention(queries, keys, values, scale, np.tri(len(queries), len(keys), dtype=bool))


def _windows(x: Array, stride: Array, dilation: Array, width: Array) -> Array:
    """Splits the last axis into places and offsets."""
    starts = np.arange(0, x.shape[-1] - int(dilation) * (int(width) - 1), int(stride))
    return x[..., starts[:, None] + int(dilation) * np.arange(int(width))]


def _patches(x: Array, widths: Any, strides: Any, dilations: Any) -> Array:
    """The last axes of x, one for each width, become all their places and then all their offsets."""
    first = x.ndim - len(widths)
    for count, steps in enumerate(zip(strides, dilations, widths, strict=True)):
        x = np.moveaxis(_windows(np.moveaxis(x, first + count, -1), *steps), -2, first + count)
    return x


def _convolution(x: Array, weight: Array, *steps: Array) -> Any:
    rank = x.ndim - 1
    patches = _patches(x, weight.shape[2:], steps[:rank], steps[rank:])
    return np.tensordot(weight, patches, (range(1, rank + 2), [0, *range(rank + 1, 2 * rank + 1)]))


def _pool(reduction: Callable[..., Any]) -> Callable[..., Any]:
    def pool(x: Array, *steps: Array) -> Any:
        patches = _patches(x, steps[: x.ndim], steps[x.ndim :], [1] * x.ndim)
        return reduction(patches, axis=tuple(range(x.ndim, 2 * x.ndim)))

    return pool


LITERAL_KERNELS: dict[str, Callable[..., Any]] = {
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "cumsum": np.cumsum,
    "cumprod": np.cumprod,
    "layer_norm": _layer_norm,
    "kth_largest": lambda x, k: np.sort(x)[-int(k)],
    "vector_norm": _vector_norm,
    "matrix_norm": lambda matrix, order: np.linalg.norm(matrix, float(order)),
    "frobenius_norm": lambda x: np.sqrt((x**2).sum()),
    "nuclear_norm": lambda matrix: scipy.linalg.svdvals(matrix).sum(),
    "trace": np.trace,
    "diag": np.diag,
    "determinant": np.linalg.det,
    "inverse": np.linalg.inv,
    "pseudo_inverse": np.linalg.pinv,
    "matrix_power": lambda matrix, power: np.linalg.matrix_power(matrix, int(power)),
    "symmetric_power": _symmetric_power,
    "principal_power": lambda matrix, power: scipy.linalg.fractional_matrix_power(matrix, float(power)).real,
    "matrix_exp": scipy.linalg.expm,
    "ordered_product": lambda stack: reduce(np.matmul, stack, np.eye(stack.shape[-1])),
    "concatenate": lambda *parts: np.concatenate(parts),
    "stack": lambda *parts: np.stack(np.broadcast_arrays(*parts), axis=-1),
    "flatten": np.ravel,
    "cummax": np.maximum.accumulate,
    "cummin": np.minimum.accumulate,
    "logcumsumexp": lambda x: [scipy.special.logsumexp(x[: end + 1]) for end in range(len(x))],
    "solve": lambda matrix, right: np.linalg.inv(matrix) @ right,
    "log_determinant": lambda matrix: np.log(np.linalg.det(matrix)),
    "log_abs_determinant": lambda matrix: np.log(abs(np.linalg.det(matrix))),
    "choose": lambda condition, first, second: first if condition else second,
    "windows": _windows,
    "affine_layer_norm": _layer_norm,
    "attention": _attention,
    "causal_attention": _causal_attention,
    "convolution": _convolution,
    "average_pool": _pool(np.mean),
    "max_pool": _pool(np.max),
}
