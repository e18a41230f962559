import torch


def rbf_kernel(x: torch.Tensor, ell: float) -> torch.Tensor:
    r"""K_{ij} = \exp\left(-\frac{\|\mathbf{x}_i - \mathbf{x}_j\|^2}{2 \ell^2}\right)

    x: (..., n, m) -> (..., n, n)
    """
    _check_rbf_kernel(x, ell)
    return torch.exp(-((x[..., None, :] - x[..., None, :, :]) ** 2).sum(dim=-1) / (2 * ell**2))


def _check_rbf_kernel(x, ell):
    x = getattr(x, "shape", ())
    ell = getattr(ell, "shape", ())
    if len(x) < 2:
        raise ValueError(f"x has shape {tuple(x)}, expected (..., n, m)")
    if ell != ():
        raise ValueError(f"ell has shape {tuple(ell)}, expected (): a scalar")
