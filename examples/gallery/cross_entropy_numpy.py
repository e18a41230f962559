import numpy as np


def cross_entropy(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    r"""\mathcal{L} = -\frac{1}{N} \sum_{n=1}^N \log \frac{\exp(x_{n, y_n})}{\sum_{c=1}^C \exp(x_{n,
    c})}

    x: (..., N, C), y: (..., N) -> (...)
    """
    _check_cross_entropy(x, y)
    return -_gather(_log_softmax(x, axis=-1), y).mean(axis=-1)


def _check_cross_entropy(x, y):
    x_shape = getattr(x, "shape", ())
    y_shape = getattr(y, "shape", ())
    if len(x_shape) < 2:
        raise ValueError(f"x has shape {x_shape}, expected (..., N, C)")
    N = x_shape[-2]
    if not y_shape or y_shape[-1] != N:
        raise ValueError(f"y has shape {y_shape}, expected (..., {N}): N is from x")
    _match_batches(x=x_shape[:-2], y=y_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _gather(array, index):
    """One element of the last axis for each index. The other axes broadcast."""
    shape = np.broadcast_shapes(array.shape[:-1], index.shape)
    array = np.broadcast_to(array, (*shape, array.shape[-1]))
    return np.take_along_axis(array, np.broadcast_to(index, shape)[..., None], axis=-1)[..., 0]


def _log_softmax(x, axis):
    top = x.max(axis, keepdims=True)
    result = np.subtract(x, top, dtype=np.result_type(x, 1.0))
    total = np.exp(result, out=result).sum(axis, keepdims=True)
    np.subtract(x, top, out=result)
    result -= np.log(total)
    return result
