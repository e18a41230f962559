from typing import NamedTuple

import torch
import torch.nn.functional as F


class Result(NamedTuple):
    c_t: torch.Tensor
    h_t: torch.Tensor


def lstm_cell(
    x_t: torch.Tensor,
    h_tm1: torch.Tensor,
    c_tm1: torch.Tensor,
    W_i: torch.Tensor,
    U_i: torch.Tensor,
    b_i: torch.Tensor,
    W_f: torch.Tensor,
    U_f: torch.Tensor,
    b_f: torch.Tensor,
    W_g: torch.Tensor,
    U_g: torch.Tensor,
    b_g: torch.Tensor,
    W_o: torch.Tensor,
    U_o: torch.Tensor,
    b_o: torch.Tensor,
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

    i_t = torch.sigmoid(x_t @ W_i.T + F.linear(h_tm1, U_i, b_i))  # (..., m)
    f_t = torch.sigmoid(x_t @ W_f.T + F.linear(h_tm1, U_f, b_f))  # (..., m)
    g_t = torch.tanh(x_t @ W_g.T + F.linear(h_tm1, U_g, b_g))  # (..., m)
    o_t = torch.sigmoid(x_t @ W_o.T + F.linear(h_tm1, U_o, b_o))  # (..., m)
    c_t = f_t * c_tm1 + i_t * g_t  # (..., m)
    h_t = o_t * torch.tanh(c_t)  # (..., m)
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
        raise ValueError(f"W_i has shape {tuple(W_i_shape)}, expected (m, n)")
    m, n = W_i_shape
    if not x_t_shape or x_t_shape[-1] != n:
        raise ValueError(f"x_t has shape {tuple(x_t_shape)}, expected (..., {n}): n is from W_i")
    if not h_tm1_shape or h_tm1_shape[-1] != m:
        raise ValueError(
            f"h_tm1 has shape {tuple(h_tm1_shape)}, expected (..., {m}): m is from W_i"
        )
    if not c_tm1_shape or c_tm1_shape[-1] != m:
        raise ValueError(
            f"c_tm1 has shape {tuple(c_tm1_shape)}, expected (..., {m}): m is from W_i"
        )
    if U_i_shape != (m, m):
        raise ValueError(f"U_i has shape {tuple(U_i_shape)}, expected ({m}, {m}): m is from W_i")
    if b_i_shape != (m,):
        raise ValueError(f"b_i has shape {tuple(b_i_shape)}, expected ({m},): m is from W_i")
    if W_f_shape != (m, n):
        raise ValueError(
            f"W_f has shape {tuple(W_f_shape)}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_f_shape != (m, m):
        raise ValueError(f"U_f has shape {tuple(U_f_shape)}, expected ({m}, {m}): m is from W_i")
    if b_f_shape != (m,):
        raise ValueError(f"b_f has shape {tuple(b_f_shape)}, expected ({m},): m is from W_i")
    if W_g_shape != (m, n):
        raise ValueError(
            f"W_g has shape {tuple(W_g_shape)}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_g_shape != (m, m):
        raise ValueError(f"U_g has shape {tuple(U_g_shape)}, expected ({m}, {m}): m is from W_i")
    if b_g_shape != (m,):
        raise ValueError(f"b_g has shape {tuple(b_g_shape)}, expected ({m},): m is from W_i")
    if W_o_shape != (m, n):
        raise ValueError(
            f"W_o has shape {tuple(W_o_shape)}, expected ({m}, {n}): m is from W_i, n is from W_i"
        )
    if U_o_shape != (m, m):
        raise ValueError(f"U_o has shape {tuple(U_o_shape)}, expected ({m}, {m}): m is from W_i")
    if b_o_shape != (m,):
        raise ValueError(f"b_o has shape {tuple(b_o_shape)}, expected ({m},): m is from W_i")
    _match_batches(x_t=x_t_shape[:-1], h_tm1=h_tm1_shape[:-1], c_tm1=c_tm1_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")
