import torch


def huber_loss(x: torch.Tensor, y: torch.Tensor, delta: float) -> torch.Tensor:
    r"""L = \begin{cases}
    \frac{1}{2} (x - y)^2 & |x - y| \le \delta \\
    \delta (|x - y| - \frac{1}{2} \delta) & \text{otherwise}
    \end{cases}

    x: (...), y: (...) -> (...)
    """
    x = _tensor(x, y)

    x_minus_y = x - y
    abs_x_minus_y = torch.abs(x_minus_y)
    product = delta * (abs_x_minus_y - 0.5 * delta)
    return torch.where(abs_x_minus_y <= delta, 0.5 * x_minus_y**2, product)


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
