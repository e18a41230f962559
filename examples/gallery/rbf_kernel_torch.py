import torch


def rbf_kernel(x: torch.Tensor, ell: torch.Tensor) -> torch.Tensor:
    r"""K_{ij} = \exp\left(-\frac{\|\mathbf{x}_i - \mathbf{x}_j\|^2}{2 \ell^2}\right)

    x: (..., n, m), ell: (...) -> (..., n, n)
    """
    _check_rbf_kernel(x, ell)
    ell = _tensor(ell, x)

    power = ((x[..., None, :] - x[..., None, :, :]) ** 2).sum(dim=-1)  # (..., n, n)
    return torch.exp(-power / (2 * ell**2)[..., None, None])


def _check_rbf_kernel(x, ell):
    x, ell = [tuple(getattr(array, "shape", ())) for array in (x, ell)]
    if len(x) < 2:
        raise ValueError(f"x has shape {x}, expected (..., n, m)")
    _match_batches(x=x[:-2], ell=ell)


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                raise ValueError(
                    f"{name} has batch axes {batch}, which do not broadcast with {other}'s {batches[other]}"
                )


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
