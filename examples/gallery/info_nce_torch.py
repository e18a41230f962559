import torch


def info_nce(q: torch.Tensor, k: torch.Tensor, tau: float) -> torch.Tensor:
    r"""\mathcal{L} = -\frac{1}{N} \sum_{i=1}^N \log \frac{\exp(\mathbf{q}_i^\top \mathbf{k}_i /
    \tau)}
    {\sum_{j=1}^N \exp(\mathbf{q}_i^\top \mathbf{k}_j / \tau)}

    q: (..., N, n), k: (..., N, n) -> (...)
    """
    _check_info_nce(q, k, tau)
    return -torch.log_softmax(q @ k.mT / tau, dim=-1).diagonal(dim1=-2, dim2=-1).mean(dim=-1)


def _check_info_nce(q, k, tau):
    q_shape = getattr(q, "shape", ())
    k_shape = getattr(k, "shape", ())
    tau_shape = getattr(tau, "shape", ())
    if len(q_shape) < 2:
        raise ValueError(f"q has shape {tuple(q_shape)}, expected (..., N, n)")
    N, n = q_shape[-2:]
    if k_shape[-2:] != (N, n):
        raise ValueError(
            f"k has shape {tuple(k_shape)}, expected (..., {N}, {n}): N is from q, n is from q"
        )
    if tau_shape != ():
        raise ValueError(f"tau has shape {tuple(tau_shape)}, expected (): a scalar")
    _match_batches(q=q_shape[:-2], k=k_shape[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")
