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
    m_tm1, g_t, v_tm1, theta_tm1, beta_1, beta_2, t, alpha, epsilon = _floats(
        m_tm1, g_t, v_tm1, theta_tm1, beta_1, beta_2, t, alpha, epsilon
    )
    dtype = np.result_type(m_tm1, g_t, v_tm1, theta_tm1, 1.0)
    g_t = np.asarray(g_t, dtype)

    m_t = beta_1 * m_tm1 + (1 - beta_1) * g_t
    v_t = beta_2 * v_tm1 + (1 - beta_2) * g_t**2
    m_hat_t = m_t / (1 - beta_1**t)
    v_hat_t = v_t / (1 - beta_2**t)
    theta_t = theta_tm1 - alpha * m_hat_t / (np.sqrt(v_hat_t) + epsilon)
    return Result(m_t, v_t, theta_t)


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
