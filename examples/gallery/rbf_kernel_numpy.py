import numpy as np


def rbf_kernel(x: np.ndarray, ell: np.ndarray) -> np.ndarray:
    r"""K_{ij} = \exp\left(-\frac{\|\mathbf{x}_i - \mathbf{x}_j\|^2}{2 \ell^2}\right)

    x: (..., n, m), ell: (...) -> (..., n, n)
    """
    _check_rbf_kernel(x, ell)
    dtype = np.result_type(x, ell, 1.0)
    ell = np.asarray(ell, dtype)

    return np.exp(
        -((x[..., None, :] - x[..., None, :, :]) ** 2).sum(axis=-1) / (2 * ell**2)[..., None, None]
    )


def _check_rbf_kernel(x, ell):
    x, ell = [getattr(array, "shape", ()) for array in (x, ell)]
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
