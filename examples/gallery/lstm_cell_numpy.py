from typing import NamedTuple

import numpy as np
import scipy.special


class Result(NamedTuple):
    c_t: np.ndarray
    h_t: np.ndarray


def lstm_cell(
    x_t: np.ndarray,
    h_tm1: np.ndarray,
    c_tm1: np.ndarray,
    W_i: np.ndarray,
    U_i: np.ndarray,
    b_i: np.ndarray,
    W_f: np.ndarray,
    U_f: np.ndarray,
    b_f: np.ndarray,
    W_g: np.ndarray,
    U_g: np.ndarray,
    b_g: np.ndarray,
    W_o: np.ndarray,
    U_o: np.ndarray,
    b_o: np.ndarray,
) -> Result:
    r"""i_t = \sigma(W_i x_t + U_i h_{t-1} + b_i) \\
    f_t = \sigma(W_f x_t + U_f h_{t-1} + b_f) \\
    g_t = \tanh(W_g x_t + U_g h_{t-1} + b_g) \\
    o_t = \sigma(W_o x_t + U_o h_{t-1} + b_o) \\
    c_t = f_t \odot c_{t-1} + i_t \odot g_t \\
    h_t = o_t \odot \tanh(c_t)

    x_t: (..., n), h_tm1: (..., m), c_tm1: (..., m), W_i: (m, n), U_i: (m, m), b_i: (m,),
    W_f: (m, n), U_f: (m, m), b_f: (m,), W_g: (m, n), U_g: (m, m), b_g: (m,), W_o: (m, n),
    U_o: (m, m), b_o: (m,)
    -> c_t: (..., m), h_t: (..., m)
    """
    x_t, h_tm1, c_tm1, W_i, U_i, b_i, W_f, U_f, b_f, W_g, U_g, b_g, W_o, U_o, b_o = _floats(
        x_t, h_tm1, c_tm1, W_i, U_i, b_i, W_f, U_f, b_f, W_g, U_g, b_g, W_o, U_o, b_o
    )
    _check(
        "x_t: (..., n); h_tm1: (..., m); c_tm1: (..., m); W_i: (m, n); U_i: (m, m); b_i: (m,); "
        "W_f: (m, n); U_f: (m, m); b_f: (m,); W_g: (m, n); U_g: (m, m); b_g: (m,); W_o: (m, n); "
        "U_o: (m, m); b_o: (m,)",
        x_t, h_tm1, c_tm1, W_i, U_i, b_i, W_f, U_f, b_f, W_g, U_g, b_g, W_o, U_o, b_o,
    )

    i_t = scipy.special.expit(x_t @ W_i.T + h_tm1 @ U_i.T + b_i)  # (..., m)
    f_t = scipy.special.expit(x_t @ W_f.T + h_tm1 @ U_f.T + b_f)  # (..., m)
    g_t = np.tanh(x_t @ W_g.T + h_tm1 @ U_g.T + b_g)  # (..., m)
    o_t = scipy.special.expit(x_t @ W_o.T + h_tm1 @ U_o.T + b_o)  # (..., m)
    c_t = f_t * c_tm1 + i_t * g_t  # (..., m)
    h_t = o_t * np.tanh(c_t)  # (..., m)
    return Result(c_t, h_t)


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
