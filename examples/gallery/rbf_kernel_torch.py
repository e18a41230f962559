import torch


def rbf_kernel(x: torch.Tensor, ell: float) -> torch.Tensor:
    r"""K_{ij} = \exp\left(-\frac{\|\mathbf{x}_i - \mathbf{x}_j\|^2}{2 \ell^2}\right)

    x: (..., n, m) -> (..., n, n)
    """
    _check_rbf_kernel(x, ell)
    return torch.exp(-((x[..., None, :] - x[..., None, :, :]) ** 2).sum(dim=-1) / (2 * ell**2))


def _check_rbf_kernel(x, ell):
    x_shape = getattr(x, "shape", ())
    ell_shape = getattr(ell, "shape", ())
    if len(x_shape) < 2:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., n, m)")
    if ell_shape != ():
        raise ValueError(f"ell has shape {tuple(ell_shape)}, expected (): a scalar")
