import numpy as np


def vae_kl(mu: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    r"""D = \frac{1}{2} \sum_{j=1}^J (\mu_j^2 + \sigma_j^2 - 1 - \log \sigma_j^2)

    mu: (..., J), sigma: (..., J) -> (...)
    """
    _check_vae_kl(mu, sigma)
    sigma_sq = sigma**2  # (..., J)
    return 0.5 * (mu**2 + sigma_sq - 1 - np.log(sigma_sq)).sum(axis=-1)


def _check_vae_kl(mu, sigma):
    mu_shape = getattr(mu, "shape", ())
    sigma_shape = getattr(sigma, "shape", ())
    if len(mu_shape) < 1:
        raise ValueError(f"mu has shape {mu_shape}, expected (..., J)")
    J = mu_shape[-1]
    if not sigma_shape or sigma_shape[-1] != J:
        raise ValueError(f"sigma has shape {sigma_shape}, expected (..., {J}): J is from mu")
    _match_batches(mu=mu_shape[:-1], sigma=sigma_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")
