import torch


def huber_loss(x: torch.Tensor, y: torch.Tensor, delta: float) -> torch.Tensor:
    r"""L = \begin{cases}
    \frac{1}{2} (x - y)^2 & |x - y| \le \delta \\
    \delta (|x - y| - \frac{1}{2} \delta) & \text{otherwise}
    \end{cases}

    x: (...), y: (...) -> (...)
    """
    x, y, delta = _floats(x, y, delta)
    _refuse_complex(delta)
    x = _tensor(x, y)

    x_minus_y = x - y
    abs_x_minus_y = torch.abs(x_minus_y)
    product = delta * (abs_x_minus_y - 0.5 * delta)
    return torch.where(abs_x_minus_y <= delta, 0.5 * x_minus_y**2, product)


def _floats(*values, like=None):
    """The values, with arrays of integers or booleans made tensors of floats."""
    for value in values:
        if not getattr(getattr(value, "dtype", None), "is_floating_point", type(value) is float):
            if any(isinstance(v, (list, tuple)) for v in values):
                raise TypeError("an argument is a list: make it a tensor, with torch.tensor or torch.stack")
            values = [_tensor(v, like, *values) if hasattr(type(v), "__array__") else v for v in values]
            break
    return values if len(values) > 1 else values[0]


def _tensor(value, *others):
    """`value` as a tensor of floats. Anything else takes the dtype and device of `others`."""
    if torch.is_tensor(value) and (value.is_floating_point() or value.is_complex()):
        return value
    tensors = sorted([v for v in (value, *others) if torch.is_tensor(v)], key=lambda v: v.ndim == 0)
    dtype = [*[v.real.dtype for v in tensors if v.is_floating_point() or v.is_complex()], torch.float64][0]
    if "complex" in str(getattr(value, "dtype", type(value))):
        dtype = torch.promote_types(dtype, torch.complex64)
    device = tensors[0].device if tensors else None
    if hasattr(value, "shape") or isinstance(value, (list, tuple)):
        return torch.as_tensor(value, dtype=dtype, device=device)
    return torch.full((), value, dtype=dtype, device=device)


def _refuse_complex(*values):
    for value in values:
        if value.is_complex() if torch.is_tensor(value) else isinstance(value, complex):
            raise ValueError(r"a value is complex, but was read as real: declare it in \mathbb{C}")
