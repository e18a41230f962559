import torch


def ppo_objective(r: torch.Tensor, A: torch.Tensor, epsilon: float) -> torch.Tensor:
    r"""L = \frac{1}{T} \sum_{t=1}^T \min(r_t A_t, \mathrm{clip}(r_t, 1 - \epsilon, 1 + \epsilon)
    A_t)

    r: (..., T), A: (..., T) -> (...)
    """
    _check_ppo_objective(r, A, epsilon)
    return torch.minimum(r * A, torch.clamp(r, 1 - epsilon, 1 + epsilon) * A).mean(dim=-1)


def _check_ppo_objective(r, A, epsilon):
    r_shape = getattr(r, "shape", ())
    A_shape = getattr(A, "shape", ())
    epsilon_shape = getattr(epsilon, "shape", ())
    if len(r_shape) < 1:
        raise ValueError(f"r has shape {tuple(r_shape)}, expected (..., T)")
    T = r_shape[-1]
    if not A_shape or A_shape[-1] != T:
        raise ValueError(f"A has shape {tuple(A_shape)}, expected (..., {T}): T is from r")
    if epsilon_shape != ():
        raise ValueError(f"epsilon has shape {tuple(epsilon_shape)}, expected (): a scalar")
    _match_batches(r=r_shape[:-1], A=A_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")
