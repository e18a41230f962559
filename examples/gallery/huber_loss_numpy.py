import numpy as np


def huber_loss(x: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    r"""L = \begin{cases}
    \frac{1}{2} (x - y)^2 & |x - y| \le \delta \\
    \delta (|x - y| - \frac{1}{2} \delta) & \text{otherwise}
    \end{cases}

    x: (...), y: (...) -> (...)
    """
    x, y, delta = _floats(x, y, delta)
    _refuse_complex(delta)

    x_minus_y = x - y
    abs_x_minus_y = np.abs(x_minus_y)
    product = delta * (abs_x_minus_y - 0.5 * delta)
    return np.where(abs_x_minus_y <= delta, 0.5 * x_minus_y**2, product)


def _refuse_complex(*values):
    for value in values:
        if np.iscomplexobj(value):
            raise ValueError(r"a value is complex, but was read as real: declare it in \mathbb{C}")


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
