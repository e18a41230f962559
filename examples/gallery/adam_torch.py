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
    g_t = _tensor(g_t, m_tm1, v_tm1, theta_tm1)

    m_t = beta_1 * m_tm1 + (1 - beta_1) * g_t
    v_t = beta_2 * v_tm1 + (1 - beta_2) * g_t**2
    m_hat_t = m_t / (1 - beta_1**t)
    v_hat_t = v_t / (1 - beta_2**t)
    theta_t = theta_tm1 - alpha * m_hat_t / (torch.sqrt(v_hat_t) + epsilon)
    return Result(m_t, v_t, theta_t)


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
