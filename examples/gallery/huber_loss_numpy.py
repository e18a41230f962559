import numpy as np


def huber_loss(x: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    r"""L = \begin{cases}
    \frac{1}{2} (x - y)^2 & |x - y| \le \delta \\
    \delta (|x - y| - \frac{1}{2} \delta) & \text{otherwise}
    \end{cases}

    x: (...), y: (...) -> (...)
    """
    x_minus_y = x - y
    abs_x_minus_y = np.abs(x_minus_y)
    product = delta * (abs_x_minus_y - 0.5 * delta)
    return np.where(abs_x_minus_y <= delta, 0.5 * x_minus_y**2, product)
