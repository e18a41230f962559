import numpy as np


def huber_loss(x: np.ndarray, y: np.ndarray, delta: float) -> np.ndarray:
    r"""L = \begin{cases}
    \frac{1}{2} (x - y)^2 & |x - y| \le \delta \\
    \delta (|x - y| - \frac{1}{2} \delta) & \text{otherwise}
    \end{cases}

    x: (...), y: (...) -> (...)
    """
    product = delta * (np.abs(x - y) - 0.5 * delta)
    return np.where(np.abs(x - y) <= delta, 0.5 * (x - y) ** 2, product)
