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


def _roots_of_unity(count: int) -> Any:
    return np.exp(2j * np.pi * np.outer(range(count), range(count)) / count)


def _layer_norm(x: Array, epsilon: Array, weight: Any = 1, bias: Any = 0) -> Any:
    return (x - x.mean()) / np.sqrt(x.var() + epsilon) * weight + bias


def _rms_norm(x: Array, epsilon: Array, weight: Any = 1) -> Any:
    return x / np.sqrt((x**2).mean() + epsilon) * weight


def _batch_norm(x: Array, epsilon: Array, *affine: Array) -> Any:
    channels = [_layer_norm(x[:, c], epsilon, *(part[c] for part in affine)) for c in range(x.shape[1])]
    return np.stack(channels, axis=1)


def _decays(factors: Array, count: int) -> Array:
    """Element [i, j] is factors[j + 1] ... factors[i] where j <= i, and 0 elsewhere."""
    rows = [
        [factors[j + 1 : i + 1].prod() if j <= i else 0 for j in range(count)] for i in range(len(factors))
    ]
    return np.reshape(rows, (len(factors), count))


def _causal_product(queries: Array, keys: Array, values: Array, factors: Array | None = None) -> Any:
    weights = _decays(np.ones(len(queries)) if factors is None else factors, len(keys))
    return (queries @ keys.T * weights) @ values


def _linear_scan(x: Array, factors: Array, state: Array, backwards: Array) -> Array:
    states = np.zeros(len(x), np.result_type(x, factors, state, float))
    for t in range(len(x))[:: -1 if backwards else 1]:
        states[t] = state = factors[t] * state + x[t]
    return states


def _shifted(x: Array, steps: Array, fill: Array, length: Array) -> Array:
    return np.array([x[i] if 0 <= i < len(x) else fill for i in range(-int(steps), int(length - steps))])


def _convolved(x: Array, y: Array, length: Array) -> Array:
    terms = ([a * y[i - j] for j, a in enumerate(x) if 0 <= i - j < len(y)] for i in range(int(length)))
    return np.array([sum(row, 0.0) for row in terms])


def _distances(x: Array, y: Array, order: Array) -> Any:
    return np.reshape([[_vector_norm(a - b, order) for b in y] for a in x], (len(x), len(y)))


def _vector_norm(x: Array, order: Array) -> Any:
    if order == 0:
        return np.count_nonzero(x)
    return np.abs(x).max(initial=0) if order == np.inf else (np.abs(x) ** order).sum() ** (1 / order)


def _hermitian_part(matrix: Array) -> Any:
    """What is defined for symmetric matrices then has a symmetric gradient, as in the libraries."""
    return (matrix + matrix.conj().T) / 2


def _symmetric_power(matrix: Array, power: Array) -> Any:
    values, vectors = np.linalg.eigh(_hermitian_part(matrix))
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


def _depthwise_convolution(x: Array, weight: Array, *steps: Array) -> Any:
    channels = zip(x, weight, strict=True)
    return np.concatenate([_convolution(one[None], own[None, None], *steps) for one, own in channels])


def _pool(reduction: Callable[..., Any]) -> Callable[..., Any]:
    def pool(x: Array, *steps: Array) -> Any:
        patches = _patches(x, steps[: x.ndim], steps[x.ndim :], [1] * x.ndim)
        return reduction(patches, axis=tuple(range(x.ndim, 2 * x.ndim)))

    return pool


def _scatter(values: Array, positions: Array, length: Array) -> Any:
    places = np.arange(int(length))
    return [values[places[positions.astype(int)] == place].sum() for place in places]


def gradient(function: Callable[[Array], Any], x: Array, leading: int = 0) -> Array:
    """By central differences of the fourth order. The result has the function's axes, then those of x.

    The `leading` axes of x are samples, which the function has too.
    """
    x, slopes = np.asarray(x * 1.0), []
    for point in np.ndindex(x.shape[leading:]):
        element: tuple[Any, ...] = (..., *point)
        step = np.zeros(x.shape)
        step[element] = size = 2.0**-11 * np.where(x[element] == 0, 1, np.maximum(abs(x[element]), 1e-3))
        far, near = (np.subtract(function(x + n * step), function(x - n * step)) for n in (2, 1))
        slopes.append((8 * near - far) / (12 * size.reshape(size.shape + (1,) * (near.ndim - leading))))
    shape = np.shape(slopes[0] if slopes else function(x))
    return np.moveaxis(np.reshape(slopes, (len(slopes), *shape)), 0, -1).reshape(shape + x.shape[leading:])


def _slope(name: str, *numbers: int) -> Callable[..., Any]:
    """The gradient of a kernel by its matrix, with weights for a result that is a matrix too."""

    def slope(matrix: Array, weights: Any = 1, *others: Array) -> Any:
        return gradient(lambda x: (weights * LITERAL_KERNELS[name](x, *others, *numbers)).sum(), matrix)

    return slope


def _by_exponent(name: str) -> Callable[..., Any]:
    return lambda matrix, power: gradient(lambda x: LITERAL_KERNELS[name](matrix, x), power)


LITERAL_KERNELS: dict[str, Callable[..., Any]] = {
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "cumsum": np.cumsum,
    "cumprod": np.cumprod,
    "layer_norm": _layer_norm,
    "layer_norm_slope": _slope("layer_norm"),
    "kth_largest": lambda x, k: np.sort(x)[-int(k)],
    "kth_smallest": lambda x, k: np.sort(x)[int(k) - 1],
    "largest": lambda x, k: np.sort(x)[::-1][: int(k)],
    "smallest": lambda x, k: np.sort(x)[: int(k)],
    "sort": np.sort,
    "argsort": lambda x: np.argsort(x, kind="stable"),
    "quantile": lambda x, level: np.quantile(x, level) if 0 <= level <= 1 else np.nan,
    "vector_norm": _vector_norm,
    "matrix_norm": lambda matrix, order: np.linalg.norm(matrix, float(order)),
    "frobenius_norm": lambda x: np.sqrt((abs(x) ** 2).sum()),
    "nuclear_norm": lambda matrix: scipy.linalg.svdvals(matrix).sum(),
    "trace": np.trace,
    "diag": np.diag,
    "determinant": np.linalg.det,
    "inverse": np.linalg.inv,
    "cholesky": lambda matrix: np.linalg.cholesky(_hermitian_part(matrix)),
    "pseudo_inverse": np.linalg.pinv,
    "matrix_power": lambda matrix, power: np.linalg.matrix_power(matrix, int(power)),
    "symmetric_power": _symmetric_power,
    "principal_power": lambda matrix, power: scipy.linalg.fractional_matrix_power(matrix, float(power)).real,
    "matrix_exp": scipy.linalg.expm,
    "ordered_product": lambda stack: reduce(np.matmul, stack, np.eye(stack.shape[-1])),
    "concatenate": lambda *parts: np.concatenate(parts),
    "stack": lambda *parts: np.stack(np.broadcast_arrays(*parts), axis=-1),
    "flatten": np.ravel,
    "fourier": lambda x: _roots_of_unity(len(x)).conj() @ x,
    "inverse_fourier": lambda x: _roots_of_unity(len(x)) @ x / len(x),
    "cummax": np.maximum.accumulate,
    "cummin": np.minimum.accumulate,
    "logcumsumexp": lambda x: [scipy.special.logsumexp(x[: end + 1]) for end in range(len(x))],
    "solve": lambda matrix, right: np.linalg.inv(matrix) @ right,
    "log_determinant": lambda matrix: np.log(np.linalg.det(matrix)),
    "log_abs_determinant": lambda matrix: np.log(abs(np.linalg.det(matrix))),
    "choose": lambda condition, first, second: first if condition else second,
    "windows": _windows,
    "shifted": _shifted,
    "convolved": _convolved,
    "recurrence": lambda x, factors: _decays(factors, len(x)) @ x,
    "linear_scan": _linear_scan,
    "causal_product": _causal_product,
    "squared_distances": lambda x, y: ((x[:, None] - y) ** 2).sum(-1),
    "weighted_distances": lambda x, y, weights: (weights * (x[:, None] - y) ** 2).sum(-1),
    "difference_products": lambda x, y, u, v: ((x[:, None] - y) * (u[:, None] - v)).sum(-1),
    "peak": lambda x: np.nan_to_num(x.max(initial=-np.inf), posinf=0, neginf=0),
    "weighted_logsumexp": lambda x, weights: np.log((weights * np.exp(x)).sum()),
    "weighted_softmax": lambda x, weights: np.exp(x) / (weights * np.exp(x)).sum(),
    "tiled": lambda value, position: value,
    "scatter": _scatter,
    "nuclear_norm_slope": _slope("nuclear_norm"),
    "spectral_norm_slope": _slope("matrix_norm", 2),
    **{f"{name}_slope": _slope(name) for name in ("symmetric_power", "principal_power")},
    **{f"{name}_by_exponent": _by_exponent(name) for name in ("symmetric_power", "principal_power")},
    "rms_norm": _rms_norm,
    "batch_norm": _batch_norm,
    "cross_entropy": lambda scores, label: -_log_softmax(scores)[int(label)],
    "distances": _distances,
    "depthwise_convolution": _depthwise_convolution,
    "attention": _attention,
    "causal_attention": _causal_attention,
    "convolution": _convolution,
    "average_pool": _pool(np.mean),
    "max_pool": _pool(np.max),
}
