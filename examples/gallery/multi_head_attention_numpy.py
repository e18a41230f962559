import math

import numpy as np


def multi_head_attention(
    X: np.ndarray, W_O: np.ndarray, W_Q: np.ndarray, W_K: np.ndarray, W_V: np.ndarray
) -> np.ndarray:
    r"""\mathrm{MultiHead}(X) = \mathrm{Concat}(\mathrm{head}_1, \ldots, \mathrm{head}_h) W^O \\
    \mathrm{head}_i = \mathrm{Attention}(X W_i^Q, X W_i^K, X W_i^V) \\
    \mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{\sqrt{d_k}}\right) V

    X: (..., n, m), W_O: (p * h, q), W_Q: (h, m, d_k), W_K: (h, m, d_k), W_V: (h, m, p)
    -> (..., n, q)
    """
    X, W_O, W_Q, W_K, W_V = _floats(X, W_O, W_Q, W_K, W_V)
    _check(
        "X: (..., n, m); W_O: (p * h, q); W_Q: (h, m, d_k); W_K: (h, m, d_k); W_V: (h, m, p)", X,
        W_O, W_Q, W_K, W_V, derived={"p * h": lambda p, h: p * h},
    )
    h = W_Q.shape[0]
    d_k = W_Q.shape[2]
    p = W_V.shape[2]

    product = X[..., None, :, :] @ W_Q @ (X[..., None, :, :] @ W_K).swapaxes(-1, -2)  # (..., h, n, n)
    head = _softmax(product / math.sqrt(d_k), axis=-1) @ (X[..., None, :, :] @ W_V)  # (..., h, n, p)
    term = np.moveaxis(head, -2, -3)  # (..., n, h, p)
    return term.reshape(*term.shape[:-2], h * p) @ W_O


def _softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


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
