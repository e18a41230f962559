import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def convolution(X: np.ndarray, W: np.ndarray) -> np.ndarray:
    r"""Y_{ij} = \sum_a \sum_b W_{ab} X_{i+a, j+b}

    X: (..., n, m), W: (p, q) -> (..., n + 1 - p, m + 1 - q)
    """
    X, W = _floats(X, W)
    _check(
        "X: (..., n, m); W: (p, q)", X, W,
        required={
            "an array is too short for its shifts: need 1 <= n + 1 - p":
            lambda n, p: n + 1 - p >= 1,
            "an array is too short for its shifts: need 1 <= m + 1 - q":
            lambda m, q: m + 1 - q >= 1,
        },
    )
    p, q = W.shape

    windows = sliding_window_view(X, (p, q), axis=(-2, -1))  # (..., n + 1 - p, m + 1 - q, p, q)
    return np.einsum("pq,...nmpq->...nm", W, windows, optimize=True)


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
