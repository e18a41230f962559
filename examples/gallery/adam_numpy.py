from typing import NamedTuple

import numpy as np


class Result(NamedTuple):
    m_t: np.ndarray
    v_t: np.ndarray
    theta_t: np.ndarray


def adam(
    m_tm1: np.ndarray,
    g_t: np.ndarray,
    v_tm1: np.ndarray,
    theta_tm1: np.ndarray,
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
    dtype = np.result_type(m_tm1, g_t, v_tm1, theta_tm1, 1.0)
    g_t = np.asarray(g_t, dtype)

    m_t = beta_1 * m_tm1 + (1 - beta_1) * g_t
    v_t = beta_2 * v_tm1 + (1 - beta_2) * g_t**2
    m_hat_t = m_t / (1 - beta_1**t)
    v_hat_t = v_t / (1 - beta_2**t)
    theta_t = theta_tm1 - alpha * m_hat_t / (np.sqrt(v_hat_t) + epsilon)
    return Result(m_t, v_t, theta_t)
