import math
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
    _check_lstm_cell(x_t, h_tm1, c_tm1, W_i, U_i, b_i, W_f, U_f, b_f, W_g, U_g, b_g, W_o, U_o, b_o)

    i_t = scipy.special.expit(_Rows(x_t) @ W_i.T + _Rows(h_tm1) @ U_i.T + b_i)  # (..., m)
    f_t = scipy.special.expit(_Rows(x_t) @ W_f.T + _Rows(h_tm1) @ U_f.T + b_f)  # (..., m)
    g_t = np.tanh(_Rows(x_t) @ W_g.T + _Rows(h_tm1) @ U_g.T + b_g)  # (..., m)
    o_t = scipy.special.expit(_Rows(x_t) @ W_o.T + _Rows(h_tm1) @ U_o.T + b_o)  # (..., m)
    c_t = f_t * c_tm1 + i_t * g_t  # (..., m)
    h_t = o_t * np.tanh(c_t)  # (..., m)
    return Result(c_t, h_t)


def _check_lstm_cell(x_t, h_tm1, c_tm1, W_i, U_i, b_i, W_f, U_f, b_f, W_g, U_g, b_g, W_o, U_o, b_o):
    x_t_shape = getattr(x_t, "shape", ())
    h_tm1_shape = getattr(h_tm1, "shape", ())
    c_tm1_shape = getattr(c_tm1, "shape", ())
    W_i_shape = getattr(W_i, "shape", ())
    U_i_shape = getattr(U_i, "shape", ())
    b_i_shape = getattr(b_i, "shape", ())
    W_f_shape = getattr(W_f, "shape", ())
    U_f_shape = getattr(U_f, "shape", ())
    b_f_shape = getattr(b_f, "shape", ())
    W_g_shape = getattr(W_g, "shape", ())
    U_g_shape = getattr(U_g, "shape", ())
    b_g_shape = getattr(b_g, "shape", ())
    W_o_shape = getattr(W_o, "shape", ())
    U_o_shape = getattr(U_o, "shape", ())
    b_o_shape = getattr(b_o, "shape", ())
    if len(W_i_shape) != 2:
        raise ValueError(f"W_i has shape {W_i_shape}, expected (m, n)")
    m, n = W_i_shape
    if not x_t_shape or x_t_shape[-1] != n:
        raise ValueError(f"x_t has shape {x_t_shape}, expected (..., {n}): n is from W_i")
    if not h_tm1_shape or h_tm1_shape[-1] != m:
        raise ValueError(f"h_tm1 has shape {h_tm1_shape}, expected (..., {m}): m is from W_i")
    if not c_tm1_shape or c_tm1_shape[-1] != m:
        raise ValueError(f"c_tm1 has shape {c_tm1_shape}, expected (..., {m}): m is from W_i")
    if U_i_shape != (m, m):
        raise ValueError(f"U_i has shape {U_i_shape}, expected ({m}, {m}): m is from W_i")
    if b_i_shape != (m,):
        raise ValueError(f"b_i has shape {b_i_shape}, expected ({m},): m is from W_i")
    if W_f_shape != (m, n):
        raise ValueError(
            f"W_f has shape {W_f_shape}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_f_shape != (m, m):
        raise ValueError(f"U_f has shape {U_f_shape}, expected ({m}, {m}): m is from W_i")
    if b_f_shape != (m,):
        raise ValueError(f"b_f has shape {b_f_shape}, expected ({m},): m is from W_i")
    if W_g_shape != (m, n):
        raise ValueError(
            f"W_g has shape {W_g_shape}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_g_shape != (m, m):
        raise ValueError(f"U_g has shape {U_g_shape}, expected ({m}, {m}): m is from W_i")
    if b_g_shape != (m,):
        raise ValueError(f"b_g has shape {b_g_shape}, expected ({m},): m is from W_i")
    if W_o_shape != (m, n):
        raise ValueError(
            f"W_o has shape {W_o_shape}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_o_shape != (m, m):
        raise ValueError(f"U_o has shape {U_o_shape}, expected ({m}, {m}): m is from W_i")
    if b_o_shape != (m,):
        raise ValueError(f"b_o has shape {b_o_shape}, expected ({m},): m is from W_i")
    _match_batches(x_t=x_t_shape[:-1], h_tm1=h_tm1_shape[:-1], c_tm1=c_tm1_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


class _Rows:
    """`_Rows(x) @ W` is `x @ W` as one product, where NumPy would make one for each leading index."""

    def __init__(self, x):
        self.x = x

    def __matmul__(self, matrix):
        *leading, size = self.x.shape
        return (self.x.reshape(math.prod(leading), size) @ matrix).reshape(*leading, matrix.shape[1])
