from typing import NamedTuple

import torch


class Result(NamedTuple):
    m_t: torch.Tensor
    v_t: torch.Tensor
    theta_t: torch.Tensor


def adam(
    m_tm1: torch.Tensor,
    g_t: torch.Tensor,
    v_tm1: torch.Tensor,
    theta_tm1: torch.Tensor,
    beta_1: float,
    beta_2: float,
    t: float,
    alpha: float,
    epsilon: float,
) -> Result:
    r"""m_t = \beta_1 m_{t-1} + (1 - \beta_1) g_t \\
    v_t = \beta_2 v_{t-1} + (1 - \beta_2) g_t^2 \\
    \hat{m}_t = m_t / (1 - \beta_1^t), \quad \hat{v}_t = v_t / (1 - \beta_2^t) \\
    \theta_t = \theta_{t-1} - \alpha \hat{m}_t / (\sqrt{\hat{v}_t} + \epsilon)

    m_tm1: (...), g_t: (...), v_tm1: (...), theta_tm1: (...)
    -> m_t: (...), v_t: (...), theta_t: (...)
    """
    m_tm1, g_t, v_tm1, theta_tm1, beta_1, beta_2, t, alpha, epsilon = _floats(
        m_tm1, g_t, v_tm1, theta_tm1, beta_1, beta_2, t, alpha, epsilon
    )
    g_t = _tensor(g_t, m_tm1, v_tm1, theta_tm1)

    m_t = beta_1 * m_tm1 + (1 - beta_1) * g_t
    v_t = beta_2 * v_tm1 + (1 - beta_2) * g_t**2
    m_hat_t = m_t / (1 - beta_1**t)
    v_hat_t = v_t / (1 - beta_2**t)
    theta_t = theta_tm1 - alpha * m_hat_t / (torch.sqrt(v_hat_t) + epsilon)
    return Result(m_t, v_t, theta_t)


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
