import math

import torch


def gaussian_log_density(x: torch.Tensor, mu: torch.Tensor, Sigma: torch.Tensor) -> torch.Tensor:
    r"""\log p(x) = -\frac{1}{2} \left((x - \mu)^\top \Sigma^{-1} (x - \mu)
    + \log \det \Sigma + d \log 2\pi\right), \quad \Sigma \in \mathbb{R}^{d \times d}

    x: (..., d), mu: (..., d), Sigma: (..., d, d) -> (...)
    """
    _check_gaussian_log_density(x, mu, Sigma)
    d = x.shape[-1]

    x_minus_mu = x - mu  # (..., d)
    product = (_solve(Sigma.mT, x_minus_mu[..., None])[..., 0] * x_minus_mu).sum(dim=-1)  # (...)
    return -0.5 * (product + torch.logdet(Sigma) + d * math.log(2 * math.pi))


def _check_gaussian_log_density(x, mu, Sigma):
    x_shape = getattr(x, "shape", ())
    mu_shape = getattr(mu, "shape", ())
    Sigma_shape = getattr(Sigma, "shape", ())
    if len(x_shape) < 1:
        raise ValueError(f"x has shape {tuple(x_shape)}, expected (..., d)")
    d = x_shape[-1]
    if not mu_shape or mu_shape[-1] != d:
        raise ValueError(f"mu has shape {tuple(mu_shape)}, expected (..., {d}): d is from x")
    if Sigma_shape[-2:] != (d, d):
        raise ValueError(
            f"Sigma has shape {tuple(Sigma_shape)}, expected (..., {d}, {d}): d is from x"
        )
    _match_batches(x=x_shape[:-1], mu=mu_shape[:-1], Sigma=Sigma_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _solve(matrix, right):
    """Solve `matrix @ x = right` for stacks of matrices, whose leading axes broadcast."""
    if matrix.ndim == 2:  # One factorisation serves the whole stack.
        columns = right.swapaxes(0, -2)
        solved = torch.linalg.solve(matrix, columns.reshape(len(matrix), math.prod(columns.shape[1:])))
        return solved.reshape(columns.shape).swapaxes(0, -2)
    leading = torch.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    return torch.linalg.solve(matrix, torch.broadcast_to(right, (*leading, *right.shape[-2:])))
