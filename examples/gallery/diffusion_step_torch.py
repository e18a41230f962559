from collections.abc import Callable

import torch


def diffusion_step(
    x_t: torch.Tensor,
    z: torch.Tensor,
    alpha_t: float,
    alpha_bar_t: float,
    epsilon_theta: Callable[..., torch.Tensor],
    t: float,
    sigma_t: float,
) -> torch.Tensor:
    r"""\mathbf{x}_{t-1} = \frac{1}{\sqrt{\alpha_t}} \left(\mathbf{x}_t
    - \frac{1 - \alpha_t}{\sqrt{1 - \bar\alpha_t}} \boldsymbol\epsilon_\theta(\mathbf{x}_t,
    t)\right)
    + \sigma_t \mathbf{z}

    x_t: (..., n), z: (..., n) -> (..., n)
    """
    _check_diffusion_step(x_t, z, alpha_t, alpha_bar_t, t, sigma_t)
    n = x_t.shape[-1]
    epsilon_theta = _returning(epsilon_theta, "epsilon_theta", n)
    alpha_t = _tensor(alpha_t, x_t, z)
    alpha_bar_t = _tensor(alpha_bar_t, x_t, z)

    product = (1 - alpha_t) / torch.sqrt(1 - alpha_bar_t) * epsilon_theta(x_t, t)  # (..., n)
    return 1 / torch.sqrt(alpha_t) * (x_t - product) + sigma_t * z


def _check_diffusion_step(x_t, z, alpha_t, alpha_bar_t, t, sigma_t):
    x_t_shape = getattr(x_t, "shape", ())
    z_shape = getattr(z, "shape", ())
    alpha_t_shape = getattr(alpha_t, "shape", ())
    alpha_bar_t_shape = getattr(alpha_bar_t, "shape", ())
    t_shape = getattr(t, "shape", ())
    sigma_t_shape = getattr(sigma_t, "shape", ())
    if len(x_t_shape) < 1:
        raise ValueError(f"x_t has shape {tuple(x_t_shape)}, expected (..., n)")
    n = x_t_shape[-1]
    if not z_shape or z_shape[-1] != n:
        raise ValueError(f"z has shape {tuple(z_shape)}, expected (..., {n}): n is from x_t")
    if alpha_t_shape != ():
        raise ValueError(f"alpha_t has shape {tuple(alpha_t_shape)}, expected (): a scalar")
    if alpha_bar_t_shape != ():
        raise ValueError(f"alpha_bar_t has shape {tuple(alpha_bar_t_shape)}, expected (): a scalar")
    if t_shape != ():
        raise ValueError(f"t has shape {tuple(t_shape)}, expected (): a scalar")
    if sigma_t_shape != ():
        raise ValueError(f"sigma_t has shape {tuple(sigma_t_shape)}, expected (): a scalar")
    _match_batches(x_t=x_t_shape[:-1], z=z_shape[:-1])


def _match_batches(**batches):
    owners = {}
    for name, batch in batches.items():
        for axis in range(-len(batch), 0):
            other = name if batch[axis] == 1 else owners.setdefault(axis, name)
            if batch[axis] != batches[other][axis]:
                ours, theirs = tuple(batch), tuple(batches[other])
                raise ValueError(f"{name} has batch axes {ours}, which clash with {other}'s {theirs}")


def _returning(function, name, *sizes):
    """The function, with a check that its result's last axes have these sizes."""

    def checked(*arguments):
        result = function(*arguments)
        shape = tuple(getattr(result, "shape", ()))
        if shape[-len(sizes) :] != sizes:
            raise ValueError(f"{name} returned shape {shape}, expected one that ends in {sizes}")
        return result

    return checked


def _tensor(value, *others):
    """`value` as a tensor. A Python number takes the dtype and device of `others`."""
    if torch.is_tensor(value):
        return value
    tensors = [other for other in others if torch.is_tensor(other)]
    dtypes = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    device = tensors[0].device if tensors else None
    return torch.full((), value, dtype=dtypes[0] if dtypes else torch.float64, device=device)
