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
    q = getattr(q, "shape", ())
    k = getattr(k, "shape", ())
    tau = getattr(tau, "shape", ())
    if len(q) < 2:
        raise ValueError(f"q has shape {tuple(q)}, expected (..., N, n)")
    N, n = q[-2:]
    if k[-2:] != (N, n):
        raise ValueError(
            f"k has shape {tuple(k)}, expected (..., {N}, {n}): N is from q, n is from q"
        )
    if tau != ():
        raise ValueError(f"tau has shape {tuple(tau)}, expected (): a scalar")
    _match_batches(q=q[:-2], k=k[:-2])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")
